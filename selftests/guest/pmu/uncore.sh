#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A PMU with several boxes in each of two sockets. Box N counts N + 1 for an operation.
# needs: x86_64 stock cpus4 per-arch
# modules: probestat_test_pmu

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/test-pmu.sh"

# get_counts ARGUMENT...: prints the calls of leaf, their least and greatest value, and the total.
# A hit adds nothing to these events, and --raw shortens the calibration.
get_counts() {
	run probestat stat --raw --json "$@"
	echo "$err" | jq -c '[(.probes[0] | .measured, (.events[] | .min, .max)), .events[].total]'
}

load_test_pmu hybrid=N
is 'an alias is summed over three boxes, and counted once in each socket' \
	"$(get_counts -e requests leaf -- "$operations" leaf:1 leaf:3)" '[200,6000,6000,1200000]'
is 'a box can be counted alone' \
	"$(get_counts -e uncore_test_memory_1/requests/ leaf -- "$operations" leaf:0)" \
	'[100,2000,2000,200000]'
is '-C counts the socket of a CPU that is not in cpumask, and no other' \
	"$(get_counts -C 1 -e requests leaf -- "$operations" leaf:1 leaf:3)" '[100,6000,6000,600000]'
is '-C counts each socket of its CPUs once' \
	"$(get_counts -C 1-3 -e requests leaf -- "$operations" leaf:1 leaf:3)" \
	'[200,6000,6000,1200000]'
refuses 'a modifier that the uncore PMU cannot apply' 'cannot tell user mode from the kernel' \
	probestat stat -e requests:u leaf -- "$operations"

load_test_pmu hybrid=N box_count=12
is 'a PMU name without its number is summed over twelve boxes' \
	"$(get_counts -e test_memory/event=1/ leaf -- "$operations" leaf:1 leaf:3)" \
	'[200,78000,78000,15600000]'
finish
