#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Summed variables, -M and --assert in a live session, against the values in summed-values.c.
# needs: once
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/summed-values
per_page='per_page=page-faults/(len/4096)'

# var_is NAME PROBE VARIABLE EXPECTED: its count, sum, min, p50, p99 and max in r.json.
var_is() {
	json_is "$1" r.json ".probes[] | select(.name == \"$2\") | .vars[\"$3\"] |
		[.count, .sum, .min, .p50, .p99, .max]" "$4"
}

run probestat stat -e page-faults --json -o r.json -M "$per_page" \
	-M 'per_size=calls/request->size' 'fill_buffer is_odd' fill_nothing \
	'negate_delta delta $retval' 'negate_delta%entry delta' read_request \
	'take_extremes largest smallest mixed' 'take_others state:s32' -- "$program"
is 'stat takes numeric variables' "$status" 0
var_is 'negative values are summed over exited threads' negate_delta delta '[100,-50,-50,-1,48,49]'
var_is '$retval is summed' negate_delta '$retval' '[100,50,-49,0,49,50]'
var_is 'a variable is summed at a point' negate_delta%entry delta '[100,-50,-50,-1,48,49]'
var_is 'the sum of a bool counts its true values' fill_buffer is_odd '[10,5,0,0,1,1]'
var_is 'an enum is summed with a cast' take_others state:s32 '[1,1,1,1,1,1]'
var_is 'a failed read is not a value' read_request 'request-\u003esize' '[7,28,1,4,7,7]'
json_is 'the deviation covers both signs' r.json \
	'.probes[2].vars.delta | [.mean, (.stddev * .stddev * 100 | round)]' '[-0.5,83325]'
json_is 'a variable of -M is fetched without being listed' r.json \
	'.probes[0].vars.len | [.sum, .min, .max]' '[225280,4096,40960]'
json_is 'a metric divides sums, and is null where a probe lacks its variable' r.json \
	'[.probes[0, 1].metrics.per_page]' '[1,null]'
json_is 'a metric of a variable with null values is null' r.json \
	'.probes[4].metrics | [has("per_size"), .per_size]' '[true,null]'

run probestat report --csv r.json
like 'an unsigned sum beyond 64 bits is unknown' "$out" \
	',largest,variable,,,,18446744073709551615,18446744073709551615,,'
like 'a signed sum beyond 64 bits is unknown' "$out" \
	',smallest,variable,,,,-9223372036854775808,-9223372036854775808,,'
like 'the extremes of a signed variable cancel exactly' "$out" \
	',mixed,variable,-1,,,-9223372036854775808,9223372036854775807,-0.5,'
like 'CSV counts the null values' "$out" ',10,7,3,null=3,request->size,variable,28,'
is 'every CSV record has the fields of the header' \
	"$(printf '%s\n' "$out" | awk -F, '{ print NF }' | sort -u | wc -l)" 1
probestat report --json -o again.json r.json
check 'a saved report keeps its variables and metrics' cmp r.json again.json

probestat stat -e page-faults --json -o r.json --by is_odd --if 'len > 4096' -M "$per_page" \
	-M 'size=n/calls' 'fill_buffer n=len' -- "$program"
json_is 'each group has the variables and metrics of its filtered calls' r.json \
	'.probes[0].groups | map([.key.is_odd, .vars.n.sum, .metrics.size, .metrics.per_page])' \
	'[[false,122880,24576,1],[true,98304,24576,1]]'
probestat stat -e page-faults --json -o r.json --by len -M "$per_page" fill_buffer -- "$program"
json_is 'a metric can name a key of --by' r.json '[.probes[0].groups[].metrics.per_page]' \
	'[1,1,1,1,1,1,1,1,1,1]'
probestat stat -e page-faults --json -o r.json --tree -M "$per_page" main fill_buffer -- "$program"
json_is 'a node of a tree has variables and metrics' r.json \
	'.tree[0].children[0] | [.vars.len.sum, .metrics.per_page]' '[225280,1]'
probestat stat -e page-faults --json -o r.json -I 10 'negate_delta delta' -- "$program"
is 'the intervals of a variable add up' \
	"$(jq -sc 'map(.probes[0].vars.delta) | [(map(.count) | add), (map(.sum) | add)]' r.json)" \
	'[100,-50]'

probestat plan -o plan -x "$program" 'fill_buffer len buffer'
probestat stat --plan plan -e page-faults --json -o r.json -M "$per_page" -- "$program"
json_is "a plan's integers are summed, and its pointers left to trace" r.json \
	'.probes[0] | [(.vars | keys), .metrics.per_page]' '[["len"],1]'

run probestat stat -e page-faults,task-clock -r 2 --json -o r.json \
	--assert 'fill_buffer: page-faults.p99 <= 10' --assert 'fill_*r: calls == 10' \
	--assert 'fill_buffer: page-faults.total * 4096 == len' \
	--assert 'fill_buffer: task-clock.max < 1000s' --assert 'handle_error: calls == 0' \
	fill_buffer handle_error -- "$program"
is 'budgets that hold for each run of -r give status 0' "$status" 0
is 'each budget has a TAP test on stdout' "$(printf '%s\n' "$out" | grep -c '^ok ')" 5
json_is 'the report is saved beside the TAP' r.json '.probes[0].hits' 20

run probestat stat -e page-faults --assert 'fill_buffer: page-faults.max <= 9' fill_buffer -- "$program"
like 'a budget that is exceeded by one fails' "$status $(echo "$out" | grep 'ok 1')" '^1 not ok 1 '
run probestat stat -e page-faults --assert 'fill_buffer: page-faults.max <= 10' fill_buffer -- "$program" 3
like 'a budget fails if the command fails' "$status $(echo "$out" | grep '^# 10')" '^1 .*command failed'
refuses 'a budget for an event that the machine does not count' 'context-switches.*add it to -e' \
	probestat stat -e page-faults --assert 'fill_buffer: context-switches.max <= 1' fill_buffer -- \
	sh -c 'touch launched'
check 'a mistake in a budget stops the launch' test ! -e launched
finish
