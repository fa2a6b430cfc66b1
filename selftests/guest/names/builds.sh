#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every copy of a function counts, and each call once, whatever made the binary.
# needs: x86_64 once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"
. "$TESTS/harness/names.sh"

for build in '' -O0 -O3 -Os -lto -openmp -gcc12 -clang -clang-O0 -clang-lto -split -dwz \
	-linked; do
	check_copies copies$build -- "$PROGRAMS/copies$build"
done
check_copies library -x libcopies -- "$PROGRAMS/copies-caller"

for build in merged merged-Os; do
	run_stat $build 0 -e page-faults shared shared%entry shared%return headed headed%entry \
		headed%return either either%entry -- "$PROGRAMS/$build"
	check_row shared '12, 1..3, 20'
	check_row headed '12, 1..1'
	check_row either '20, 0..1, 8'
	check_row either%entry 20
	for probe in shared%entry shared%return headed%entry headed%return; do
		check_row $probe 12
	done
done

# Without DWARF, an inlined call of guarded() shows only if it goes on to guarded.part.0.  That
# leaves 20 calls through pointers and 10 of the others.
run_stat headless 0 -e page-faults guarded guarded%entry guarded%return -- "$PROGRAMS/copies-g0"
for probe in guarded guarded%entry guarded%return; do
	check_row $probe 30
done
finish
