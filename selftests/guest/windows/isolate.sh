#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --isolate gives the time that the unprobed program measures for itself, and keeps the counts.
# needs: icount x86_64 stock once
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

program=$PROGRAMS/nested-longer
leaves_ns=$("$program" | cut -d ' ' -f 1)
caller='.probes[] | select(.name == "call_leaves")'
is_true_time=".events[\"task-clock\"].p50 / $leaves_ns | . > 0.95 and . < 1.05"

# run_isolated OPTION...: each run of the command appends a line to ./runs.
run_isolated() {
	rm -f runs
	run probestat stat --isolate --json -o r.json -e task-clock,page-faults -x "$program" \
		main call_leaves run_leaf run_long_body "$@" -- sh -c 'echo >>runs; "$0"; exit 3' "$program"
}

run_isolated
note "true $leaves_ns, measured $(jq -c "$caller"' | .events["task-clock"] | [.p50, .mean, .error]' r.json)"
is "--isolate exits with the command's status" "$status" 3
is 'three levels of nesting take a survey, three runs and one without probes' "$(wc -l <runs)" 5
json_is 'the counts are those of one run' r.json '[.probes[] | .hits, .measured] | sort' \
	'[1,1,10,10,10,10,6000,6000]'
json_is 'a command has no coverage under 1' r.json '[.probes[].coverage] | unique' '[null]'
json_is 'the time of a caller is within 5% of the truth' r.json "$caller | $is_true_time" true
json_is 'the self values of an exact event add up to the outermost total' r.json \
	'[.probes[].events["page-faults"]] | (map(.self) | add) == (map(.total) | max)' true
json_is "the whole run is not the sum of all runs, and main's share of it is under 1" r.json \
	'(.probes[] | select(.name == "main") | .events["task-clock"].total) <
		.events["task-clock"].total and .elapsed_ns < .overhead_ns * 4 and .tree == null' true

run_isolated -r 2 --by tid --tree
is '-r repeats all runs but the survey' "$(wc -l <runs)" 9
json_is '-r has the sum of each repetition' r.json "$caller"' | [.hits, (.events["task-clock"].runs | length)]' '[20,2]'
json_is 'groups are isolated too' r.json "[$caller | .groups[] | $is_true_time]" '[true,true]'
json_is 'the tree is that of the survey' r.json '[.tree[].hits]' '[1]'

rm runs
run probestat stat --isolate --json -o r.json -e task-clock -x "$program" call_leaves run_leaf -- \
	sh -c '[ ! -e runs ] || kill $PPID; touch runs; exec "$0"' "$program"
json_is 'a signal in a later run leaves the report of the survey' r.json '[.probes[].hits] | sort' '[10,6000]'
like 'a signal in a later run is explained' "$err" 'first measurement, with all probes armed'

sh -c 'while "$0"; do sleep 0.01; done >/dev/null' "$program" &
target=$!
run probestat stat --isolate --json -o r.json -e task-clock -x "$program" call_leaves run_leaf -d 0.4 -p $target
json_is 'on a running target, the time of a caller is within 5% of the truth' r.json \
	"$caller | .measured > 10 and ($is_true_time)" true
json_is 'on a running target, the two probes share the time' r.json \
	'[.probes[].coverage] | min > 0.1 and add <= 1' true
json_is 'on a running target, the self of a caller is not given' r.json \
	"$caller"' | .events["task-clock"].self' null

# count_hits: the hits of all probes of all sessions.
count_hits() {
	cat "$DEBUGFS"/*/probes | awk '$4 ~ /^[0-9]+$/ { sum += $4 } END { print sum + 0 }'
}

has_no_new_hits() {
	local before

	before=$(count_hits)
	sleep 0.2
	[ "$before" -gt 0 ] && [ "$(count_hits)" = "$before" ]
}

start_helper probestat stat --isolate -o r.txt -e task-clock -x "$program" call_leaves run_leaf -p $target
kill -STOP "$helper"
check 'the probes of a stopped helper are disabled' wait_until has_no_new_hits
kill -CONT "$helper"
finish_helper TERM
kill $target

refuses '--isolate with -I' 'in its turn' probestat stat --isolate -I 100 main -- "$program"
finish
