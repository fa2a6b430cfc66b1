#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Assembly of known length reports exactly that many instructions, at every call.
# needs: pmu
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

program=$PROGRAMS/flow-shapes
event=instructions:u

check_shapes $event

check_same_output 'substitute sites' 0 -e $event signs_8..signs_8+24 literal_3+0..literal_3+8 \
	loops_to_entry_21%entry -- "$program"
check_row signs_8..signs_8+24 '5, 6..6'
check_row literal_3+0..literal_3+8 '5, 2..2'
check_row loops_to_entry_21%entry 5
finish
