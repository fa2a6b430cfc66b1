#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Inlined bodies, lines and ranges, from each compiler and level.
# needs: x86_64|pmu once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

get_marked_line() {
	grep -n "/\\* $1 \\*/" "$PROGRAMS/flow-lines.txt" | cut -d : -f 1
}

unrolled=flow-lines.c:$(get_marked_line unrolled)
split=flow-lines.c:$(get_marked_line split)
macro=flow-lines.c:$(get_marked_line macro)
sometimes=flow-lines.c:$(get_marked_line sometimes)
range=flow-lines.c:$(get_marked_line from)..$(get_marked_line to)
lap=flow-lines.c:$(get_marked_line from)..$(get_marked_line from)

for build in flow-lines flow-lines-O0 flow-lines-O3 flow-lines-gcc12 flow-lines-clang; do
	run_stat $build 0 -e page-faults mix spins finds wraps ends_inlined \
		"$unrolled" "$split" "$macro" "$sometimes" "$range" "$lap" \
		loops_at_entry%entry tail_returns%return mix%entry mix%return spins%entry \
		-- "$PROGRAMS/$build"
	check_row mix '24, 1..3, 48, 48'
	check_row spins '12, 3..3'
	check_row finds '4, 3..3'
	check_row wraps '12, 5..7, 72, 48'
	check_row ends_inlined '12, 12..14, 156, 84'
	check_row "$unrolled" 20
	check_row "$split" 20
	check_row "$macro" 20
	check_row "$sometimes" 15
	check_row "$range" '15 +5 left, 3..3'
	check_row "$lap" '19 +1 left, 2..3, 53'
	check_row loops_at_entry%entry 5
	check_row tail_returns%return 5
	check_row mix%entry 24
	check_row mix%return 24
	check_row spins%entry 12
done
finish
