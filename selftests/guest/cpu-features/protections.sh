#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Pointer authentication, BTI and MTE are on, and a probed program faults as it does unprobed.
# needs: modern
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

program=$PROGRAMS/protections

# check_outcome MODE EXPECTED PROBE...: the program prints EXPECTED, and each PROBE is hit.
check_outcome() {
	local mode="$1" expected="$2"

	shift 2
	is "$mode, unprobed" "$("$program" "$mode")" "$expected"
	run probestat stat --json -o r.json -e instructions:u "$@" -- "$program" "$mode"
	is "$mode, with probes at $*" "$out, $(jq 'all(.probes[]; .hits > 0)' r.json)" \
		"$expected, true"
}

check_outcome forged-return SIGSEGV forge_return forge_return+20
check_outcome call-add 'SIGILL at the target' call_pointer+8
check_outcome jump-ret 'SIGILL at the target' jump_by_x16+8
check_outcome call-add 'SIGILL at the target' unpadded_add+0
check_outcome call-rev 'SIGILL at the target' unpadded_rev+0 call_pointer+8
check_outcome jump-ret 'SIGILL at the target' unpadded_ret+0
check_outcome call-jump-pad 'SIGILL at the target' jump_pad+0
check_outcome load 'SEGV_MTESERR at the target' load_word+4
check_outcome store 'SEGV_MTESERR at the target' store_word+4
check_outcome async-store SEGV_MTEAERR store_word+4

run_stat 'valid branches' 0 -e instructions:u call_pointer call_pointer+8 'jump_by_*' '*_pad' \
	call_pad+0 jump_pad+0 signing_pad+0 'unpadded_*' -- "$program" valid-branches
is 'probed branches to landing pads do not fault' "$out" 'no fault'
check_row call_pointer '2, 7..8'
check_row jump_by_x16 '3, 5..6'
check_row jump_by_x0 '1, 4..4'
check_row signing_pad '2, 3..3'

for mode in variables async-variables; do
	is "$mode, unprobed" "$("$program" $mode)" 'no fault'
	run probestat trace --json -o t.json -e context-switches \
		'read_variables *number text:string' -- "$program" $mode
	is "$mode in tagged memory are read without a fault" "$(jq -c '[.vars[]]' t.json), $out" \
		'[42,"tagged"], no fault'
done

run probestat trace --json -o t.json -e context-switches -g touch_page -- "$program" tagged-stack
json_is 'trace -g unwinds a tagged stack' t.json '[.stack[:3][].function] | join(" ")' \
	'touch_page run_middle run_outer'
run probestat profile -g -e page-faults -c 1 --ring-size 16M --folded -o folded \
	-- "$program" tagged-stack
like 'profile -g unwinds a tagged stack' "$(cat folded)" 'run_outer;run_middle;touch_page 1$'
finish
