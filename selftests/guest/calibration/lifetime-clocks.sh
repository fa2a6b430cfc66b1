#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The whole run's duration_time and off-cpu cover the same time as its task-clock.
# needs: icount x86_64|arm64 stock
. "$(dirname "$0")/../../harness/tap.sh"

# The target has real-time priority on one CPU, so it never waits, and the module's workers do.
measure_run() {
	run taskset 1 "$PROGRAMS/realtime" probestat stat --raw --json -o r.json \
		-e duration_time,off-cpu,task-clock populate_memory -- "$PROGRAMS/teardown" "$@"
	jq -c '.events | map_values(.total)' r.json | sed 's/^/# /'
}

measure_run
json_is 'the duration_time of a process that outruns the worker is at least its task-clock' r.json \
	'.events | .["task-clock"].total > 0 and .duration_time.total + 10000 >= .["task-clock"].total' true

# Freeing 16,384 pages takes over 100 instructions each, and so over 1.6 ms of this clock.
measure_run populate
json_is 'off-cpu leaves out the teardown of the address space' r.json \
	'.events["off-cpu"].total < 1e6' true
json_is 'task-clock and off-cpu add up to the duration_time of a run' r.json \
	'.events | .duration_time.total - .["task-clock"].total - .["off-cpu"].total | fabs < 10000' true
finish
