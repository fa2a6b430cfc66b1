#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Hardware events in each spelling, on a PMU that counts exactly.
# needs: pmu once

. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/known-lengths
pmu=$(basename /sys/bus/event_source/devices/armv8*)
probestat plan -o plan -x "$program" length_x3

run_stat() {
	run probestat stat --plan plan --json -o r.json "$@" -- "$program"
}

run_stat -e "instructions,r8,inst_retired,$pmu/event=0x8,name=z/,type=0/config=1/name=y"
json_is 'every spelling of instructions is exact' r.json \
	'.probes[0].events | [length, (map(.min, .max) | unique)]' '[5,[30]]'
run_stat -e instructions:uk --raw
json_is '--raw leaves the cost in' r.json '.probes[0].events["instructions:uk"].min > 1000' true
run_stat
json_is 'the defaults are the hardware events that this PMU has' r.json \
	'.probes[0] | [.measured, .events.instructions.max, (.events | has("cycles"), has("task-clock"))]' \
	'[3,30,true,false]'
refuses 'more events than the PMU has counters' 'ENOSPC.*does not fit' \
	probestat stat --plan plan -e "$(seq 9 | sed 's|.*|r8/name=n&/|' | paste -sd,)" -- "$program"
refuses 'an event that this PMU lacks' "'ref-cycles'.*does not have it" \
	probestat stat --plan plan -e ref-cycles -- "$program"
refuses 'precision where nothing is sampled' 'modifier p is only for annotate and record; drop it' \
	probestat stat --plan plan -e instructions:p -- "$program"

run probestat list events hardware
like 'list events has what the PMU counts' "$out" '^instructions +hardware'
is 'list events omits what the PMU lacks' "$(echo "$out" | grep -c ref-cycles)" 0
run probestat doctor
like 'doctor names the PMU' "$out" "^ok +PMU +$pmu counts cycles, instructions"
finish
