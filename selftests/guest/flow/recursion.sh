#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Recursion counts once in a total, also among the lines of a function.
# needs: once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

program=$PROGRAMS/flow-recursion
totals='[.probes[].events["page-faults"].total // 0]'

run_stat '--lines of a recursive function' 0 -e page-faults --lines descend -- "$program"
json_is 'a recursive function and its lines have the totals in the source' r.json \
	"$totals | map(select(. > 0))" '[15,5,10]'

run_stat '--lines of a function inlined in itself' 0 -e page-faults --lines count_leaves \
	-- "$program"
json_is 'the lines of a function inlined in itself add up to its total' r.json \
	"$totals | [.[0], (.[1:] | add)]" '[25,25]'

run_stat 'a filter on a counter' 0 -e page-faults --if 'page-faults >= 12' descend -- "$program"
json_is 'calls that a filter rejects stay in the self and total of their callers' r.json \
	'.probes[0] | [.measured, (.events["page-faults"] | .sum, .self, .total)]' '[2,27,15,15]'
finish
