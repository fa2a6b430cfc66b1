#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every function of a C and a C++ program at -O2, against the calls that the source makes at -O0.
# source-counts/expect.c says on what evidence a call counts as removed by the compiler.
# needs: x86_64 stock once
. "$(dirname "$0")/../../harness/tap.sh"

for build in c-gcc c-clang c++-gcc c++-clang; do
	program=$PROGRAMS/source-counts-$build

	run probestat stat --json -o r.json -e page-faults '*' -- "$program"
	is "$build: status and output are those at -O0" "$status $out" "0 $(cat "$program.output")"
	probestat list functions --json -x "$program" |
		jq -r '.[] | [.name, .line, .address, .inlined] | @tsv' >listed
	jq -r '.probes[] | [.name, .hits, if .status == "refused" then .status else .approximate end,
		.hits - .measured] | @tsv' r.json >rows
	awk -f "$PROGRAMS/source-counts.awk" "$program.expected" listed rows >result

	is "$build: each inlined function is found in the source" "$(grep ^unknown result)" ''
	is "$build: each call is measured" "$(grep ^unmeasured result)" ''
	is "$build: no unmarked row differs, but for removed calls" "$(grep ^wrong result)" ''

	is "$build: no unmarked row says that an inlined function never ran, if it did" \
		"$(grep ^idle result)" ''

	read -r _ ran unmarked equal inlined inlined_unmarked <<-END
		$(grep ^totals result)
	END
	note "$build: $ran functions ran; $equal of $unmarked unmarked rows equal -O0 \
($((100 * equal / unmarked))%); $inlined_unmarked of $inlined inlined functions are unmarked \
($((100 * inlined_unmarked / inlined))%)"
	check "$build: at least 200 inlined functions ran" test "$inlined" -ge 200
	check "$build: at least 80% of the inlined functions are unmarked" \
		test $((100 * inlined_unmarked)) -ge $((80 * inlined))
done
finish
