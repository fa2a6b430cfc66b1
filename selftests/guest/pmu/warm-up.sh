#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Calibration ignores the first hits, which cost more on a CPU that is leaving an idle state.
# needs: x86_64 stock cpus4 per-arch
# modules: probestat_test_pmu

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/test-pmu.sh"

# By this clock a millisecond of warm-up has over 4,000 traps. Without it, the slow ones would be
# more than half of those that calibration samples.
load_test_pmu hybrid=N slow_traps=3000
run env LD_PRELOAD="$PROGRAMS/step-clock.so" \
	probestat stat --json -o r.json -e operations outer empty -- "$operations" outer:0
json_is 'a span with nested hits is exact although the first traps cost double' r.json \
	'[.probes[].events.operations.sum]' '[10000,0]'
is 'all slow traps have occurred' "$(cat /sys/module/probestat_test_pmu/parameters/slow_traps)" 0
finish
