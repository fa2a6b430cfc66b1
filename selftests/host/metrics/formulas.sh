#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# -M and --assert on a saved report with known sums, and the errors that come before a run.
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"

# Each call of parse has 5,000 instructions, except that those of "spread" range from 4,000 to 6,000.
jq -n '
def summary(value; error): {sum: (200 * value), self: (100 * value), total: (200 * value),
	min: value, max: value, mean: value, stddev: 0, p50: value, p99: value, error: error,
	self_error: (200 * error), total_error: (200 * error), call_error: error, hist: []};
def row(name): {name: name, hits: 200, measured: 200,
	events: {instructions: summary(5000; 0), cycles: summary(2500; 0), "cycles:k": summary(0; 0),
		"branch-misses": summary(10; 0), "task-clock": summary(2000; 100)},
	vars: {len: {count: 200, sum: 400000, min: 2000, max: 2000, p50: 2000, p99: 2000,
		mean: 2000, stddev: 0}}};
{format: 1, exit_status: 0, events: {"task-clock": {unit: "ns", noise_floor: 100}}, probes: [
	row("parse"),
	row("ns::Box::put(int)"),
	(row("spread") | .events.instructions += {min: 4000, max: 6000, p99: 5056}),
	(row("tiny") | .events["task-clock"] = summary(50; 100)),
	(row("nulls") | .vars.len.count = 199),
	(row("no_len") | del(.vars)),
	(row("unwound") | .hits = 250 | .unmeasured = {unwound: 50}),
	(row("stopped") | .status = "max_calls"),
	(row("inlined") | .approximate = true),
	row("odd # SKIP"),
	{name: "idle", hits: 0, measured: 0},
	{name: "refused", status: "refused", reason: "a reason", hits: 0, measured: 0}]}' >r.json

# metric_is PROBE EXPRESSION EXPECTED
metric_is() {
	probestat report --json -o m.json -M "m=$2" r.json
	json_is "the metric $2 of $1 is $3" m.json ".probes[] | select(.name == \"$1\") | .metrics.m" "$3"
}

metric_is parse 'instructions/len' 2.5
metric_is parse 'instructions-cycles-cycles:k' 500000
metric_is parse '1000*branch-misses/instructions' 2
metric_is parse ' 1 + 2 * (calls - 190) / -4 - 0.5' -4.5
metric_is parse 'instructions.self / len.mean + len.p99' 2250
metric_is parse 'task-clock / calls / 1us' 2
json_is "a metric's error bound follows from its event's" m.json \
	'.probes[0].metric_errors.m * 1000 | round' 100
metric_is parse 'ipc * 2' 4
metric_is parse 'instructions / cycles:k' null
metric_is parse 'cycles:k / calls' 0
metric_is parse 'task-clock.mean - 1950' null
metric_is tiny 'task-clock / calls + 1000' null
metric_is tiny 'calls / task-clock' null
metric_is nulls 'instructions / len' null
metric_is no_len 'instructions / len' null
metric_is unwound 'instructions / calls' 5000
metric_is unwound 'calls' 250
metric_is idle 'instructions' null
json_is 'predefined metrics are in JSON' m.json '.probes[0].metrics | [.ipc, .["branch-misses_pki"]]' '[2,2]'

run probestat report -M per_byte=instructions/len -M 'ipc=cycles/instructions' -M 'zero=1/cycles:k' r.json
like 'the table has a line for a metric' "$out" '^ +per_byte +2\.50$'
like 'a definition replaces a predefined metric' "$out" '^ +ipc +0\.50$'
like 'the table says why a metric has no value' "$out" '^ +zero +- +division by zero$'
like 'the table counts the null values of a variable' "$out" '^ +len +2,000 .* 1 null$'
run probestat report -M 'excess=task-clock.mean - 1500' r.json
like 'the table shows a large error bound of a metric' "$out" '^ +excess +500 ±20%$'
run probestat report --csv -M ipc r.json
like 'a predefined metric that -M names has a CSV record' "$out" '^parse,.*,ipc,metric,,,,,,2\.0,'
probestat report --json -o m.json -M a=instructions/len -M b=cycles/len -M c=b/2 r.json
probestat report --json -o selected.json -e instructions m.json
json_is '-e keeps only the metrics of its events' selected.json '.probes[0].metrics' '{"a":2.5}'

# assertion_gives ASSERTION ok|REGEX: REGEX matches the comment of a test that fails.
assertion_gives() {
	run probestat report --assert "$1" "${3:-r.json}"
	out="$status $(printf %s "$out" | tr '\n' '|')"
	if [ "$2" = ok ]; then
		like "$1 passes" "$out" '^0 TAP version 13\|1\.\.1\|.*\|ok 1 '
	else
		like "$1 fails: $2" "$out" "^1 TAP version 13\\|.*$2[^|]*\\|not ok "
	fi
}

assertion_gives 'parse: instructions.p99 <= 5000' ok
assertion_gives 'parse: instructions.p99 < 5000' false
assertion_gives 'parse:instructions.mean==5000' ok
assertion_gives 'parse: instructions.max != 5000' false
assertion_gives 'parse: 2.5 >= instructions / len' ok
assertion_gives 'parse: ipc > 2' false
assertion_gives 'ns::Box::put: cycles:k.max <= 0' ok
assertion_gives 'pa*: task-clock.mean <= 2.1us' ok
assertion_gives 'parse: task-clock.mean <= 2.05us' undecided
assertion_gives 'parse: task-clock.total <= 410us' undecided
assertion_gives 'parse: task-clock.mean == 2us' undecided
assertion_gives 'parse: task-clock.mean <= 1.8us' false
assertion_gives 'tiny: task-clock.mean <= 1ms' ok
assertion_gives 'spread: instructions.p99 <= 5119' ok
assertion_gives 'spread: instructions.p99 <= 5100' '4992 to 5119.*undecided'
assertion_gives 'nulls: len.max <= 2000' 'null in some'
assertion_gives 'n[os]*: len.max <= 2000' 'no value in this probe'
assertion_gives 'parse: 1 / cycles:k <= 1' 'division by zero'
assertion_gives 'unwound: instructions.mean <= 5000' ok
assertion_gives 'unwound: calls == 250' ok
assertion_gives 'unwound: instructions.total <= 1e9' 'not measured'
assertion_gives 'stopped: calls <= 1000' 'not armed for every call'
assertion_gives 'inlined: calls == 200' approximate
assertion_gives 'idle: instructions.max <= 5000' 'no call was measured'
assertion_gives 'idle: calls <= 5' 'no call was measured'
assertion_gives 'idle: calls == 0' ok
assertion_gives 'refused: calls == 0' 'refused: a reason'
jq '.exit_status = 134' r.json >aborted.json
assertion_gives 'parse: instructions.max <= 5001' 'command failed' aborted.json
run probestat report --assert 'odd*: calls == 0' r.json
like "a probe's name is not a TAP directive" "$out" '^not ok 1 odd \\x23 SKIP: calls == 0$'

check_refused() {
	local message="$1"

	shift
	refuses "$*" "$message" probestat "$@"
}

check_refused 'takes NAME=EXPR.*ipc' report -M instructions/len r.json
check_refused 'already names an event' report -M cycles=1 r.json
check_refused "expected an operator or '\\)'" report -M 'm=(1+2' r.json
check_refused "'page-faults' is not among the events" report -M m=page-faults/len r.json
check_refused 'spelt as it is in -e' report -M m=instructions:k/len r.json
check_refused 'report has no such variable' report -M m=instructions/size r.json
check_refused 'expected one of sum, mean' report --assert 'parse: instructions.p95 <= 1' r.json
check_refused 'drop the .p99' report --assert 'parse: ipc.p99 <= 1' r.json
check_refused 'expected one of <=' report --assert 'parse: instructions.p99 = 1' r.json
check_refused 'a time in ns, us, ms or s' report --assert 'parse: task-clock.max <= 1min' r.json
check_refused 'a count with a time' report --assert 'parse: instructions.max <= 1ms' r.json
check_refused 'two constants' report --assert 'parse: 1 <= 2' r.json
check_refused 'takes .PROBE: ' report --assert 'calls <= 2' r.json
check_refused 'did you mean parse' report --assert 'prase: calls <= 2' r.json
check_refused 'give the report a file' report --json --assert 'parse: calls <= 2' r.json

cp "$PROGRAMS/summed-values" program
check_refused "'name:string'.* a string" stat -n -x ./program 'take_others name:string'
check_refused "'name'.* an address" stat -n -x ./program 'take_others name'
check_refused "'state'.* an enum" stat -n -x ./program 'take_others state'
check_refused "'.weight'.* floating-point" stat -n -x ./program -M 'm=calls / *weight' take_others
check_refused "'size' in fill_buffer" stat --assert 'fill_buffer: size.max < 1' fill_buffer -- ./program
check_refused "no probe is called 'parse'" stat --assert 'parse: calls < 1' fill_buffer -- ./program
check_refused 'drop -I' stat -I 100 --assert 'fill_buffer: calls < 1' fill_buffer -- ./program
check 'a member with the name of a statistic takes a second one' \
	probestat stat -n -x ./program -M 'm=(*request).max.sum / request->max' read_request
probestat plan -o plan -x ./program fill_buffer
check_refused 'list it after its probe' stat --plan plan -M m=len/calls -- ./program
finish
