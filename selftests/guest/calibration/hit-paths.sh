#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The cost of a hit is removed on each of the handler's paths: with a software count that has
# changed, with keys, with a filter, and at tail calls. A nanosecond is an instruction here.
# needs: icount x86_64|arm64 stock per-arch
. "$(dirname "$0")/../../harness/tap.sh"

# check_medians PROBE_PATTERN EXPECTED TOLERANCE: both clocks of the matching probes.
check_medians() {
	medians="[.probes[] | select(.name | test(\"$1\")) |
		.events[\"task-clock\", \"duration_time\"].p50]"
	note "$options, $1: $(jq -c "$medians" r.json)"
	json_is "$options: the median time of $1 is within $3 ns of $2" r.json \
		"$medians | length > 0 and all(. - $2 | fabs <= $3)" true
}

# Sites differ from the calibration's by up to 6% of a hit, which is 100 ns or more. A read or a
# filter whose cost stayed in would add 400. The functions contain 1, 2 and 9 hits.
for options in '--by tid' '--by caller' '--if key==1' '--by key' '--tree'; do
	# shellcheck disable=SC2086
	run probestat stat --json -o r.json -e task-clock,page-faults,context-switches,duration_time \
		$options 'run_*' touch_page -- "$PROGRAMS/hit-paths"
	is "$options: exit status" "$status" 0
	check_medians leaf 1000 100
	check_medians jump 1000 120
	check_medians outer 4000 540
	json_is "$options: only touch_page has a page fault" r.json \
		'[.probes[] | select(.events["page-faults"].p50 > 0) | [.name, .events["page-faults"].sum]]' \
		'[["touch_page",100]]'
done

# With no count that changes, every call takes the same path. The entry of run_direct_jump also
# begins its tail call, and the return of finish_call ends it.
options='-e task-clock,duration_time'
# shellcheck disable=SC2086
run probestat stat --json -o r.json $options run_direct_jump -- "$PROGRAMS/hit-paths"
check_medians jump 1000 120

# A thread caches every return address that has a uprobe, however many there are. A miss adds 270,
# and the fastest call has none.
# shellcheck disable=SC2086
run probestat stat --json -o r.json $options jump_if_enabled -- "$PROGRAMS/many-callers"
json_is 'a tail call with 128 callers has a median time within 200 ns of its minimum' r.json \
	'.probes[0].events["task-clock"] | .p50 - .min < 200' true
json_is 'a tail call with 128 callers has a median time within its error bound of 1000' r.json \
	'.probes[0].events["task-clock"] | (.p50 - 1000 | fabs) <= .error' true
finish
