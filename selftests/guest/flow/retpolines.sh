#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Computed gotos and chains of tail calls that go through retpolines.
# needs: x86_64 stock once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

# In each of 20 rounds the chain is run_first, run_first, run_second, run_first, run_first,
# run_second and run_halt. Those calls take 8, 7, 6, 4, 3, 2 and 0 page faults.
for build in flow-retpolines flow-retpolines-inline flow-retpolines-clang; do
	for probes in 'run_* interpret_* touch_page' '*'; do
		set -f
		# shellcheck disable=SC2086
		check_same_output "$build, $probes" 0 -e page-faults $probes -- "$PROGRAMS/$build"
		set +f
		check_row run_first '80, 3..8, 440'
		check_row run_second '40, 2..6, 160'
		check_row run_halt '20, 0..0'
		check_row interpret_in_leaf '20, 3..3'
		check_row interpret_in_frame '20, 7..7'
		check_row touch_page '120, 1..1'
	done
done
finish
