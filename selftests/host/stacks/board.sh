#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A board follows the frame pointers of a stripped program, and the host symbolises its report.
# needs: cross
# shellcheck disable=SC2016,SC2154
. "$(dirname "$0")/../../harness/tap.sh"

built=$PROGRAMS_arm64/slow-calls-board
mkdir share
cp "$built-stripped" program
probestat plan -o plan -x "$built" 'touch name:string' inner_inlined jump_twice
cat >on-board <<'END'
probestat stat --plan plan -e page-faults --slowest 6 -g --by caller --json \
	-o $GUEST/share/r.json -- ./program paths
END
check 'the board runs' "$SOURCE/selftests/vm/run" --kernel arm64-6.1 --icount --board \
	--share share --copy plan --copy program --copy on-board -- sh on-board || finish

json_is 'the board keeps the slowest calls' share/r.json \
	'[.probes[0].slowest[] | [.events["page-faults"], .vars[]]]' \
	'[[30,"sparse"],[20,"sorted"],[10,"deep"],[5,"direct"],[3,"tail"],[0,"empty"]]'
json_is 'the board says that it followed frame pointers' share/r.json \
	'[.probes[].slowest[].frame_pointers] | unique' '[true]'
json_is "the board's frames have a build-id and no function" share/r.json \
	'[.probes[].slowest[].stack[] | [.function, (.build_id | length)]] | unique' '[[null,40]]'

paths='[.probes[].slowest[] | select(.events["page-faults"] | . == 5 or . == 3) |
	[.stack[] | select(.file == "slow-calls.c").function] | join(" ")]'
expected=$(jq -nc '["touch inner_inlined outer_inlined serve run_paths main", "touch run_paths main",
	"inner_inlined outer_inlined serve run_paths main", "jump_twice run_paths main"]')
callers='[.probes[:2][].groups[] | [(.key.caller | sub(":[0-9]+$"; "")), .hits]] | sort'
expected_callers=$(jq -nc '[["inner_inlined slow-calls.c", 4], ["jump_to_touch slow-calls.c", 1],
	["outer_inlined slow-calls.c", 4], ["skip_pages slow-calls.c", 1]]')

probestat report --json -x "$built" share/r.json >named.json
json_is 'report -x symbolises the stacks' named.json "$paths" "$expected"
json_is 'report -x symbolises the callers' named.json "$callers" "$expected_callers"
line=$(grep -n 'serve(5, "direct")' "$SOURCE/selftests/guest/stacks/programs/slow-calls.c")
run probestat report -x "$built" share/r.json
like 'a caller has the line of its call' "$out" "^ +run_paths slow-calls.c:${line%%:*}\$"
like 'the text says that frame pointers were followed' "$out" '^ +\(by frame pointers'

path=$(jq -r '.probes[0].slowest[0].stack[0].binary' share/r.json)
install -D "$built" "root$path"
run probestat report --json --sysroot root -o rooted.json share/r.json
check 'report --sysroot gives the same as -x' cmp named.json rooted.json
like 'a file that the sysroot lacks is named' "$err" 'root has no .*libc.so.6 with build-id'

install "$PROGRAMS_arm64/slow-calls" "root$path"
run probestat report --json --sysroot root -o other.json share/r.json
check 'another build in the sysroot changes nothing' cmp share/r.json other.json
refuses 'report -x with another build' 'give the build that was measured' \
	probestat report -x "$PROGRAMS_arm64/slow-calls" share/r.json
finish
