#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Kernel functions on the test PMU's core types, some of which lack an event.
# needs: x86_64 stock cpus4 per-arch
# modules: probestat_test_pmu

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/test-pmu.sh"

outcome='[.measured, .unmeasured, (.events[] | .min, .max)]'

# shellcheck disable=SC2119
load_test_pmu

# A medium core, CPU 2, has no event "stalls".  The command goes from CPU 0 to 0, 3, 2 and 1.
run taskset -c 0 probestat stat --json -o r.json -e stalls \
	--kernel perform_operations __x64_sys_sched_setaffinity -- \
	"$operations" leaf:0 leaf:3 leaf:2 leaf:1
json_is 'a kernel call is measured on each core type that has its event' r.json \
	".probes[0] | $outcome" '[300,{"multiplexed":100},1000,1000]'
json_is 'a kernel call that migrates is measured if both core types have its event' r.json \
	".probes[1] | $outcome" '[2,{"multiplexed":2},0,0]'

# Only the steps "faults" call munmap() after the start.
run taskset -c 0 probestat stat --raw --json -o r.json -e test_little/operations/ tour \
	--kernel __x64_sys_munmap -- "$operations" faults:0 faults:3 tour:303 tour:33
json_is "a kernel call is measured only on the core type of its event's PMU" r.json \
	'.probes[1] | [.measured, .unmeasured.multiplexed >= 100]' '[100,true]'
json_is 'beside kernel functions, a user span that leaves that core type is unmeasured' r.json \
	'.probes[0] | [.measured, .unmeasured]' '[1,{"multiplexed":1}]'
finish
