#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Calls that switch between fibres have the same result wherever the stacks are.
# needs: x86_64|arm64 stock
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

for order in above below; do
	run_stat "second stack $order" 0 -e page-faults run_outer run_inner run_inlined \
		run_tail_call end_earlier end_later run_suspended jump_if_requested call_after_jump \
		-- "$PROGRAMS/flow-fibres" $order
	check_row run_inner '20, 2..2'
	check_row run_outer '5, 3..3, 15, 5'
	check_row run_inlined '5, 6..6, 30, 20'
	check_row run_tail_call '5, 6..6, 30, 20'
	check_row end_earlier '5, 0..0'
	check_row end_later '0 +5 unwound'
	check_row run_suspended '5, 3..3, 15, 5'
	check_row jump_if_requested '100 +100 unwound, 1..1'
	check_row call_after_jump '100, 1..1, 100, 0'
done

# One probe at a time, so that no other probe's hit drops the stale span.
for name in migrate_in_call migrate_in_tail_call migrate_inlined; do
	run_stat "$name" 0 -e page-faults $name -- "$PROGRAMS/flow-fibre-migration"
	is "$name: calls that end in another thread are unmeasured" \
		"$(jq -c '.probes[0] | [.hits, .measured]' r.json)" '[10,0]'
done
run_stat 'migrating fibre' 0 -e page-faults touch_two_pages -- "$PROGRAMS/flow-fibre-migration"
check_row touch_two_pages '10, 2..2'
finish
