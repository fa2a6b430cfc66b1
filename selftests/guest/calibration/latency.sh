#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# duration_time and off-cpu see a sleep and a migration. The program's own clock is the truth.
# needs: per-arch
. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/latency

# Without --icount a calibration depends on the host's load, so these are the raw values.
run probestat stat --raw --json -o r.json -e wall-clock,off-cpu,task-clock serve_request -- "$program"
inner_ns=${out% *} outer_ns=${out#* }
json_is 'a call that migrates is measured' r.json '.probes[0].measured' 10
json_is "the maximum of wall-clock is between the program's times inside and around the call" r.json \
	".probes[0].events[\"wall-clock\"] | $inner_ns >= 50e6 and .max >= $inner_ns and
		([.hist[] | select(.[0] <= $outer_ns and .[1] >= 0.9 * $inner_ns)] | length > 0)" true
json_is 'off-cpu has the sleep, and not more than the wall-clock time' r.json \
	'.probes[0].events | .["off-cpu"].max > 0 and .["off-cpu"].max <= .["wall-clock"].max and
		.["off-cpu"].sum + .["task-clock"].sum >= 50e6' true
json_is 'the whole run has the wall-clock time of its one thread' r.json \
	".events[\"wall-clock\"] | .total + .total_error >= $outer_ns and .unit == \"ns\" and (.exact | not)" true

run probestat stat --json -o r.json serve_request -- "$program"
json_is 'duration_time is the last default event' r.json '.events | keys_unsorted[-1]' duration_time

run probestat trace --json -o t.json -e duration_time --if 'duration_time > 45ms' \
	'serve_request is_slow' -- "$program"
is 'trace --if with a unit keeps the slow call' \
	"$(jq -s 'map(select(.vars.is_slow == 1 and .events.duration_time > 45e6)) | length' t.json)" 1

probestat plan -o slow.plan -x "$program" --if 'duration_time > 45ms' serve_request 2>/dev/null
run probestat stat --json -o r.json --plan slow.plan -- "$program"
json_is 'a plan filters by duration_time' r.json \
	'.probes[0] | .hits + .filtered == 10 and .events.duration_time.min > 45e6' true

refuses 'duration_time for a CPU' 'time of a thread' \
	probestat stat --cpu-event duration_time serve_request -- "$program"
refuses 'off-cpu with a modifier' 'no modifier' probestat stat -e off-cpu:u serve_request -- "$program"
refuses 'samples of off-cpu' 'can be sampled' probestat record -o s -e off-cpu -- "$program"
finish
