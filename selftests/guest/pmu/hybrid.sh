#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Three core types that differ in their events, their counters and the cost of a hit.
# needs: x86_64 stock cpus4 per-arch
# modules: probestat_test_pmu

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/test-pmu.sh"

# measure ARGUMENT...: the helper starts on a big core, and writes r.json.
measure() {
	rm -f r.json
	run taskset -c 0 probestat stat --json -o r.json "$@"
}

# get_outcome EVENT: a filter for the first probe's hits and values, and the total's validity.
get_outcome() {
	echo "[(.probes[0] | .measured, .unmeasured, (.events[\"$1\"] | .min, .max)),
		.events[\"$1\"].total != null]"
}

load_test_pmu

measure -e operations,cycles leaf outer empty tour -- "$operations" \
	leaf:0 leaf:2 leaf:3 outer:0 outer:2 outer:3 tour:03
json_is 'the cost of a hit is removed on each core type' r.json \
	'[.probes[0,1,2] | [.name, .measured, (.events.operations | .min, .max)]]' \
	'[["leaf",300,1000,1000],["outer",3,10000,10000],["empty",3000,0,0]]'
json_is 'noisy cycles are within their bound on all core types' r.json \
	'[.probes[0,1].events.cycles] | [(.[0].mean - 10000 / 3 | fabs) <= .[0].error,
		(.[1].mean - 100000 / 3 | fabs) <= .[1].error]' '[true,true]'
json_is 'a span that changes its core type is within its bound' r.json \
	'.probes[3].events.operations | (.mean - 2000 | fabs) <= .error' true

measure -e test_little/operations/ --cpu-event test_little/operations,name=per-cpu/ \
	-x "$operations" leaf -- \
	sh -c "grep Cpus_allowed_list /proc/self/status && exec $operations leaf:3 leaf:0"
json_is 'events of one core type are calibrated and counted there' r.json \
	'.probes[0] | [.hits, .measured, (.events[] | .min, .max)]' '[200,100,1000,1000,1000,1000]'
like 'calibration does not change the affinity of the command' "$out" '[[:space:]]0$'

refuses 'events that fit on a big core but not on a little one' \
	"cannot count 'operations'.*does not fit on the PMU" \
	taskset -c 0 probestat stat -e cycles,instructions,cache-misses,branch-misses,operations leaf -- "$operations"
measure --raw -C 0,1 -e cycles,instructions,cache-misses,branch-misses,operations leaf -- \
	"$operations" leaf:0
json_is 'events need to fit only on the core types of -C' r.json \
	'.probes[0] | [.measured, (.events | length)]' '[100,5]'

set_test_pmu counter_counts 6,6,2
measure --raw leaf -- "$operations" leaf:3
json_is 'the default events are those that fit on every core type' r.json \
	'[(.events | keys_unsorted), .probes[0].measured]' \
	'[["cycles","instructions","duration_time"],100]'

# A medium core has no event "stalls".
measure -e stalls tour -- "$operations" tour:03 tour:30 tour:01
json_is 'a span on the core types that have its event is measured' r.json \
	"$(get_outcome stalls)" '[3,{},2000,2000,true]'
for option in '' --direct-read; do
	measure $option -e stalls tour -- "$operations" tour:020 tour:023 tour:320 tour:30
	json_is "a span that visits a core type without its event is unmeasured${option:+ with $option}" \
		r.json "$(get_outcome stalls)" '[1,{"multiplexed":3},2000,2000,false]'
done

# A little core has no event for it.
for old_arm in 0 1; do
	load_test_pmu old_arm=$old_arm
	measure -e L1-dcache-load-misses leaf -- "$operations" leaf:0 leaf:2 leaf:3
	json_is "a cache event is counted on the core types that have it, with old_arm=$old_arm" \
		r.json "$(get_outcome L1-dcache-load-misses)" '[200,{"multiplexed":100},1000,1000,false]'
done
refuses 'events that no core type has together' 'no core type counts all the events' \
	probestat stat --raw -e test_big/operations/,test_little/operations/ leaf -- "$operations"
refuses 'a cache event that no core type has' 'LLC-stores.*does not have it' \
	probestat stat -e LLC-stores leaf -- "$operations"
finish
