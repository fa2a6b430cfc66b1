#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The truth is within each error bound. It is the program's own timing, unprobed.
# needs: icount x86_64|arm64 stock per-arch
. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/nested
times=$("$program")
leaves_ns=${times% *} body_ns=${times#* }

# event_is NAME PROBE FILTER: FILTER holds for $event of PROBE in r.json.
event_is() {
	json_is "$event: $1" r.json ".probes[] | select(.name == \"$2\") | .events[\"$event\"] | $3" true
}

events='task-clock duration_time'
[ "$(uname -m)" != aarch64 ] || events="$events instructions:uk"
for event in $events; do
	run probestat stat --json -o r.json -e "$event" run_long_body call_leaves run_leaf -- "$program"
	note "$event: true $times; $(jq -c '[.probes[].events[] | [.mean, .error]]' r.json)"
	event_is 'a lone probe of 10,000 instructions is within its bound' run_long_body \
		"(.min - $body_ns | fabs) <= .call_error and .under_noise_floor == null"
	[ "$event" = duration_time ] ||
		event_is 'a lone probe of 10,000 instructions has a bound under 3%' run_long_body \
			'.error > 0 and .error < 300'
	event_is 'a mean with 600 nested hits is within its bound' call_leaves \
		"(.mean - $leaves_ns | fabs) <= .error"
	event_is 'a mean that nested hits hide is marked' call_leaves '.under_noise_floor'
	event_is 'self is not above total, and has a narrower bound' call_leaves \
		'.self <= .total and .self_error < 0.6 * .total_error'
	event_is 'a function of a few instructions is only an upper limit' run_leaf \
		'.under_noise_floor and .self <= .total'
done

run probestat report r.json
like 'the table gives an upper limit' "$(echo "$out" | grep '^call_leaves')" '^call_leaves +10 +[^ ]+ +<'
like 'the table names the option that measures the caller' "$out" 'call_leaves.*--isolate'
like 'the table says how much time the probes added' "$out" 'The probes added [0-9.]+ ms'

# The program times call_leaves() with its hits, which are 602 of the 6,020.
for options in '-e page-faults' '-e task-clock --raw' '-e task-clock --by tid'; do
	# shellcheck disable=SC2086
	run probestat stat --json -o r.json $options call_leaves run_leaf -- "$program"
	note "$options: $(jq .overhead_ns r.json), true $((10 * (${out% *} - leaves_ns)))"
	json_is "$options: overhead_ns is within 10% of the time that the program lost" r.json \
		".overhead_ns / (10 * (${out% *} - $leaves_ns)) | . > 0.9 and . < 1.1" true
done

run probestat stat --json -o r.json -e page-faults,off-cpu,context-switches call_leaves run_leaf -- "$program"
json_is 'page-faults is exact, and the scheduler is not' r.json '[.events[].exact]' '[true,false,false]'
json_is 'an exact event has no error' r.json '[.probes[].events["page-faults"].error] | unique' '[0]'
json_is 'a call that is not switched out has no off-CPU time' r.json '[.probes[].events["off-cpu"].p50] | min' 0
finish
