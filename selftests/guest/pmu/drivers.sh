#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What real PMUs and their drivers do: overcounts, fractional costs, buffers and refusals.
# needs: x86_64 stock cpus4 per-arch
# modules: probestat_test_pmu

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/test-pmu.sh"

load_test_pmu hybrid=N box_count=0

# The module adds the return instruction of a call to "instructions".
run probestat stat --json -o r.json -e instructions,cache-misses,branch-misses \
	leaf outer empty touch_pages -- "$operations" leaf:0 outer:0 faults:0
json_is 'no counter of an x86 PMU is exact' r.json '[.events[].exact]' '[false,false,false]'
json_is 'the instructions that traps add are removed, within the bound' r.json \
	'.probes[0].events.instructions | [.min, (.mean - 1001 | fabs) <= .error]' '[1001,true]'
json_is 'the instructions that page faults add stay, as they do unprobed' r.json \
	'.probes[3].events.instructions | [.min, (.mean - 1006 | fabs) <= .error]' '[1006,true]'
# 2,000 nested hits cause 571 misses, which a cost rounded to 0 would leave in.
json_is 'a cost of 2/7 of a miss for a hit is removed' r.json \
	'.probes[1].events["cache-misses"] | [(.mean - 10000 | fabs), .error] |
		[.[0] < 571 / 2, .[0] <= .[1]]' '[true,true]'

jq '.probes[0].events["branch-misses"] |= (.sum += 100 | .self += 100 | .total += 100 | .mean += 1)' \
	r.json >more.json
run probestat diff --fail-above 0% -e branch-misses r.json more.json
like 'diff gives no verdict on one run of misses, to which a hit adds none' "$out" \
	'^ok [0-9]+ leaf: branch-misses # SKIP too few runs'

run probestat record -o samples -e operations:p -c 1000 -- "$operations" leaf:0 leaf:3
like 'a PMU that can buffer precise samples delivers each' "$err" ' 200 samples .* 0 lost'

for value in 1 0; do
	set_test_pmu exclude_guest $value
	run probestat stat --json -o r.json -e operations leaf -- "$operations" leaf:0 leaf:3
	json_is "a PMU that takes only exclude_guest=$value is counted" r.json \
		'[.probes[0] | .measured, .events.operations.sum]' '[200,200000]'
	rm r.json
done
refuses 'the modifier H on a PMU that refuses exclude_guest' 'cannot tell guests from the host' \
	probestat stat -e operations:H leaf -- "$operations"

set_test_pmu filters_modes N
refuses 'user mode on a PMU that cannot filter modes' 'give the modifier :ukh' \
	probestat stat -e operations leaf -- "$operations"
finish
