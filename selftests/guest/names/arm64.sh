#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Copies and IFUNCs on arm64, and the exact instructions of ranges, lines and inlined bodies.
# needs: pmu once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"
. "$TESTS/harness/names.sh"

for build in '' -O3 -gcc12 -clang; do
	check_copies copies$build -- "$PROGRAMS/copies$build"
done

run_stat libc 0 -e page-faults -x libc strlen memcpy -- "$PROGRAMS/copies-caller"
json_is "calls of libc's IFUNCs are measured" \
	r.json '[.probes[].measured | . >= 500 and . < 600]' '[true,true]'

run_stat counted 0 -e instructions padded nested counted:3..5 -- "$PROGRAMS/counted"
check_row padded '20, 7..7'
check_row nested '10, 10..10, 100, 30'
check_row counted:3..5 '10, 12..12'

run_stat lines 0 -e instructions --lines counted -- "$PROGRAMS/counted"
json_is '--lines has the exact instructions of each line' \
	r.json '.probes | map(select(.name != "counted")) | sort_by(.line) |
	map([.hits, .events.instructions.min, .events.instructions.max])' \
	'[[10,2,2],[10,7,7],[10,5,5],[10,10,10],[10,1,1]]'
finish
