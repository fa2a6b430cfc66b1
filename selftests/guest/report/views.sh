#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Each form of a report, from a program whose page faults are known.
# needs: once stock
. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/known-faults

probestat stat --json -o r.json -e page-faults --by caller step touch fill unused -- "$program"
run probestat report --hist r.json
like 'the table has calls, mean, p50, p99, total and self' \
	"$out" '^step +10 +page-faults +5 +5 +5 +5 +50 +0 +[0-9.]+%$'
like 'the table has a row for a caller' \
	"$out" '^  caller=step known-faults.c:[0-9]+ +10 +page-faults +2 +2 +2 +2 +20 +20 '
like 'the table has a function that never ran' "$out" '^unused +0$'
like '--hist prints a histogram' "$out" '^ +2 +\.\. +3 +10 +#+$'
is '--folded prints each caller and callee' "$(probestat report --folded r.json)" 'main;touch 10
step;touch 20
step;fill 30'
is 'a saved report is saved the same again' "$(probestat report --json r.json)" "$(cat r.json)"

run probestat stat -e page-faults --balance 'get id' 'put id' -- "$program"
like '--balance names the value that is never put' "$err" '^7 +1 +0 +\+1$'
like '--balance names the caller of the unbalanced value' "$err" '^ +1 +step known-faults.c:[0-9]+$'
like '--balance finds exactly one unbalanced value' "$err" '^Unbalanced values: 1 of 10\.$'

run probestat stat -e page-faults --lines fill -- "$program"
like '--lines shows a line with one fault' "$err" '^ +10 +10 +33.3% +21\b'
like '--lines shows a line with two faults' "$err" '^ +10 +20 +66.7% +22\b'

# Between the two runs, an interval begins and ends.
# shellcheck disable=SC2016
probestat stat --json -o i.json -I 100 -e page-faults -x "$program" fill -- sh -c '"$0"
	count_reports() { cat i.json 2>/dev/null | wc -l; }
	enough=$(($(count_reports) + 3))
	while [ "$(count_reports)" -lt $enough ]; do sleep 0.1; done
	"$0"' "$program"
is 'intervals add up, and a quiet one is empty' "$(jq -sc 'map(.probes[0]) |
	[(map(.events["page-faults"].sum) | add), (map(.hits) | add, min)]' i.json)" '[60,20,0]'

probestat trace --chrome -o t.json -e page-faults 'touch pages' -- "$program"
json_is '--chrome has an event for each call' t.json \
	'[.traceEvents[] | select(.ph == "X" and .args.vars.pages == .args.events["page-faults"])] | length' 20
finish
