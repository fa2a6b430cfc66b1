#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --slowest keeps the calls with the most page faults, and -g gives their stacks.
# needs: per-arch
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/slow-calls
costs='[.probes[0].slowest[].events["page-faults"]]'
# get_path PROBE VALUE: a filter for the program's own functions in the stack of that call.
get_path() {
	echo "[.probes[] | select(.name == \"$1\").slowest[] | select(.events[\"page-faults\"] == $2) |
		.stack[] | select(.file == \"slow-calls.c\").function] | join(\" \")"
}

run probestat stat -e page-faults,context-switches --json -o mixed.json --slowest 5 \
	'serve count name:string' run_mixed -- "$program" mixed
is 'stat --slowest succeeds' "$status" 0
json_is 'the slowest calls are kept, with their variables' mixed.json \
	'[.probes[0].slowest[] | [.events["page-faults"], .vars.count, .vars["name:string"]]]' \
	'[[31,31,"a\"b\u001b[2J"],[25,25,"even"],[19,19,"odd"],[10,10,"odd"],[10,10,"even"]]'
json_is 'of calls with one cost, the earliest are kept' mixed.json \
	'.probes[0].slowest | map(.time) | [.[1], .[3], .[4], .[0], .[2]] | . == sort' true
json_is 'a probe with fewer calls than N keeps them all' mixed.json \
	'.probes[1] | [.slowest[].events["page-faults"]] == [.events["page-faults"].sum]' true
json_is 'without -g a call has no stack' mixed.json '.probes[0].slowest[0] | has("stack")' false
run probestat report mixed.json
like 'the text escapes a string' "$out" '^#1 .* 31 .* count=31 name:string=a"b\\x1b\[2J$'

run probestat stat -e page-faults --json -o threads.json --slowest 6 -g touch -- "$program" threads
json_is 'the slowest calls are those of all threads' threads.json "$costs" '[53,52,51,50,43,42]'
json_is 'each slow call has its own thread' threads.json \
	'.probes[0].slowest | [(map(.tid) | unique | length), .[0].tid == .[4].tid,
	(map(.pid) | unique | length)]' '[4,true,1]'
json_is "a thread's stack is unwound" threads.json "$(get_path touch 53)" \
	'touch inner_inlined outer_inlined serve run_thread'

run probestat stat -e page-faults --json -o paths.json --slowest 9 -g \
	touch inner_inlined jump_twice run_paths -- "$program" paths
json_is 'copying stacks adds no page fault to a call' paths.json "$costs" '[30,20,10,5,3,0]'
json_is 'inlined frames are in the stack' paths.json "$(get_path touch 5)" \
	'touch inner_inlined outer_inlined serve run_paths main'
json_is 'the stack of an inlined function starts with it' paths.json "$(get_path inner_inlined 5)" \
	'inner_inlined outer_inlined serve run_paths main'
json_is 'the stack continues after pages that are not present' paths.json "$(get_path touch 30)" \
	'touch inner_inlined outer_inlined serve skip_pages run_paths main'
json_is 'the frames of tail calls are in the stack' paths.json "$(get_path touch 3)" \
	'touch jump_to_touch jump_twice run_paths main'
json_is 'the stack of a function that ends in a tail call starts with it' paths.json \
	"$(get_path jump_twice 3)" 'jump_twice run_paths main'
json_is 'each level of a recursion is in the stack' paths.json \
	"$(get_path touch 10) | [scan(\"recurse\")] | length" 21
# 32-bit Arm describes its C library's frames only in the debug package.
if [ "$(uname -m)" != armv7l ]; then
	json_is 'the stack continues through the C library' paths.json "$(get_path touch 20)" \
		'touch inner_inlined outer_inlined serve compare_elements run_paths main'
	json_is 'stacks that reach the outermost frame are not marked' paths.json \
		'[.probes[].slowest[] | .stack_truncated, .frame_pointers] | unique' '[null]'
fi
probestat report --json paths.json >again.json
check 'a saved report keeps its slowest calls' cmp paths.json again.json

run probestat stat -e page-faults --json -o if.json --slowest 2 -g --stack-size 1K \
	--if 'page-faults <= 10' touch -- "$program" paths
json_is 'calls that --if rejects are not kept' if.json "$costs" '[10,5]'
json_is 'a stack that exceeds --stack-size is marked' if.json \
	'.probes[0].slowest[0] | [.stack_truncated, .stack[-1].function]' '[true,"recurse"]'
run probestat report if.json
like 'the text marks a truncated stack' "$out" '^ +\(truncated\)$'

run probestat trace -e page-faults --json -o trace.json -g jump_indirectly touch%return \
	-- "$program" indirect
json_is 'trace -g has the stack of a point, and of a call that ends in its caller' trace.json \
	'[.stack[] | select(.file == "slow-calls.c").function]' \
	"$(printf '%s\n' '["touch","main"]' '["jump_indirectly","main"]')"
finish
