#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# An emulated branch that is not taken counts only on a PMU that counts such branches.  QEMU has no
# branch event, so sysfs is made to give its name to another.
# needs: pmu once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

pmu=$(echo /sys/bus/event_source/devices/armv8*)
mkdir events
mount -o bind events "$pmu/events"

# count_branches NAME EVENT_NUMBER
count_branches() {
	echo "event=$2" >events/br_retired
	run_stat "$1" 0 -e "${pmu##*/}/br_retired/u" run_branches run_branches+4 run_branches+8 \
		run_branches+12 -- "$PROGRAMS/unusual-steps"
}

# INST_RETIRED counts each branch.  Calibration restores the four instructions before the return,
# and the module adds the four branches.
count_branches 'an event that counts untaken branches' 0x08
check_row run_branches '5, 8..8'
# SW_INCR counts no branch that the CPU executes, and each branch of this function is emulated.
count_branches 'an event that does not count untaken branches' 0x00
check_row run_branches '5, 2..2'
umount "$pmu/events"
finish
