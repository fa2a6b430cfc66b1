#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Spans, lines, callers and variables in a function whose CFA is a DWARF expression.
# needs: x86_64 once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"
. "$TESTS/guest/vars/lib/trace.sh"

get_marked_line() {
	echo "realigned-stack.c:$(grep -n "/\\* $1 \\*/" "$PROGRAMS/realigned-stack.txt" | cut -d : -f 1)"
}

first=$(get_marked_line first)
second=$(get_marked_line second)

for program in realigned-stack realigned-stack-O0; do
	run_stat $program 0 -e page-faults use_realigned touch_inlined "$first..${second#*:}" \
		-- "$PROGRAMS/$program"
	check_row use_realigned '3, 4..15'
	check_row touch_inlined '3, 2..4, 9'
	check_row "$first..${second#*:}" '3, 2..2'

	run_stat "$program --lines" 0 -e page-faults --lines use_realigned -- "$PROGRAMS/$program"
	check_row "$first" '3, 2..2'
	check_row "$second" '3, 2..4, 9'
	json_is "$program --lines: every line is measured" r.json \
		'[.probes[] | select(.status == "refused" or .hits != .measured) | .name]' '[]'

	run_stat "$program --by caller" 0 -e page-faults --by caller "$first" -- "$PROGRAMS/$program"
	json_is "$program: the return address is found from the CFA" r.json \
		'[.probes[0].groups[] | "\(.key.caller | split(" ")[0])=\(.hits)"] | sort | join(" ")' \
		'main=1 use_realigned=2'

	run_trace $program 'use_realigned depth seventh' "$first depth aligned seventh" \
		'touch_inlined pages' -- "$PROGRAMS/$program"
	is "$program: parameters at the entry" "$(get_values use_realigned)" '0 72,1 71,2 70'
	is "$program: variables at a line" "$(get_values "$first")" '2 20 70,1 10 71,0 0 72'
	is "$program: an inlined function's parameter" "$(get_values touch_inlined)" 3,2,1
done
finish
