#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The options of stat and trace, and list events, on a machine without a PMU.
# needs: x86_64 once stock

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

program=$PROGRAMS/fifo-target
probestat plan -o plan -x "$program" work

run_stat() {
	run probestat stat --plan plan --json -o r.json "$@"
}

run_stat -- "$program" 5x3
json_is 'without a PMU the defaults are software events' r.json '.probes[0].events | keys' \
	'["context-switches","duration_time","page-faults","task-clock"]'
refuses 'a hardware event without a PMU, with its errno and the remedy' \
	"'cycles': ENOENT.*no hardware PMU.*task-clock" probestat stat --plan plan -e cycles -- "$program"
refuses '--debug shows the counter that fails' 'config +0x1 .*result -2 \(ENOENT\)' \
	probestat stat --plan plan --debug perf-event-open -e instructions -- "$program"

run_stat -e faults:u,software/config=2,name=terms/,type=1/config=2/name=numbers \
	-e exceptions:page_fault_user -- "$program" 5x3
json_is 'each spelling of an event counts it' r.json '.probes[0].events | map_values(.sum)' \
	'{"faults:u":15,"terms":15,"numbers":15,"exceptions:page_fault_user":15}'
run_stat -e page-faults --cpu-event page-faults --by cpu -- taskset 2 "$program" 5x3
json_is 'both kinds of counter in one session, by CPU' r.json \
	'.probes[0].groups | map([.key.cpu, (.events | map_values(.min))])' \
	'[[1,{"page-faults":3,"page-faults@cpu":3}]]'

run_stat --debug perf-event-open -e page-faults:u --cpu-event cpu-clock -- sh -c 'echo $$'
is '--debug shows the attributes and results, and nothing else' "$(echo "$err" | xargs)" \
	"$(xargs <<-END
		perf_event_attr for page-faults:u: type 1 config 0x2 pinned 1 exclude_kernel 1
		exclude_hv 1 pid $out cpu -1 result 0 (ok)
		perf_event_attr for cpu-clock: type 1 pinned 1
		pid -1 cpu 0 result 0 (ok) pid -1 cpu 1 result 0 (ok)
	END
	)"

run_stat -e page-faults --max-calls 10 -- "$program" 500x1
json_is '--max-calls stops at the limit' \
	r.json '.probes[0] | [.measured, .status]' '[10,"max_calls"]'
run_stat -e page-faults --direct-read -- "$program" 5x3 5x4
json_is '--direct-read is exact' r.json "$FAULTS | [.sum, .min, .max]" '[35,3,4]'
run_stat -e page-faults --by caller -- "$program" 5x3
json_is '--by caller names the line of the call' \
	r.json '.probes[0].groups | map([(.key.caller | test("page-faults.h:")), .hits])' \
	'[[true,5]]'
run probestat stat -e page-faults --by pages --max-groups 2 --json -o r.json work -- \
	"$program" 1x1 2x2 3x3 4x4
json_is '--max-groups leaves the rest in one row' r.json \
	'.probes[0].groups | map([.hits, .key.pages, .overflow]) | sort' \
	'[[1,1,null],[2,2,null],[7,null,true]]'

run probestat trace -e task-clock,page-faults --if 'page-faults > 2' --json -o t.json 'work pages' \
	-- "$program" 5x2 2x3 1x4
is 'trace filters on a counter' "$(jq -sc 'map([.vars.pages, .events["page-faults"]])' t.json)" \
	'[[3,3],[3,3],[4,4]]'
refuses 'a filter on an event that is not counted' "needs the event 'cycles'" \
	probestat trace --if 'cycles > 2' work -- "$program" 1x1
run sh -c "{ probestat trace --plan plan -e cs -o - -- $program 9000x1; echo \$? >status; } | true"
is 'a closed pipe is an error' "$(cat status)" 125

start_fifo_target
start_helper probestat trace --plan plan -e page-faults --json -o live.json -p "$target_pid"
request_calls 1x6
check 'a lone record shows while the trace runs' wait_until grep -q '"page-faults": *6' live.json
finish_helper INT

start_helper probestat stat --plan plan -e page-faults -I 50 --json -o intervals.json -p "$target_pid"
request_calls 3x2
wait_until sh -c 'jq -se "map(.probes[0].measured) | add == 3" intervals.json'
request_calls 4x5
finish_helper INT
is '-I gives each call to one interval' \
	"$(jq -sc "[length > 1, (map(.probes[0].measured) | add), (map($FAULTS.sum) | add)]" \
		intervals.json)" '[true,7,26]'
run probestat stat --plan plan -e page-faults -d 0.1 -p "$target_pid"
like '-d ends an attached session, whose report is on stdout' "$status $(echo "$out" | xargs)" \
	'^0 .*work'
stop_fifo_target
refuses 'no such process' \
	"no process or thread $target_pid" probestat stat --plan plan -p "$target_pid"
refuses 'a kernel thread' 'kernel thread' probestat stat --plan plan -p 2

run probestat list events faults sched:sched_sw
is 'list events has software events and tracepoints' \
	"$(echo "$out" | grep -cE '^(page-faults +software|sched:sched_switch +tracepoint)')" 2
run probestat list events hardware cache-misses
is 'list events has no hardware events without a PMU' \
	"$status $(echo "$out" | grep -c ' hardware$')" '0 0'
finish
