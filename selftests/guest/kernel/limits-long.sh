#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --max-calls, --max-overhead, -a and diff, with a function of a stock kernel.
# needs: stock x86_64 once long

. "$(dirname "$0")/../../harness/tap.sh"

cp "$PROGRAMS/kernel-calls" prog
stat_json() {
	rm -f r.json
	probestat stat --json -o r.json "$@"
}

stat_json --max-calls 7 -e page-faults --kernel read_zero -- ./prog
json_is '--max-calls stops a kernel function' r.json '.probes[0] | [.measured, .status]' \
	'[7,"max_calls"]'
stat_json --max-overhead 1% -e page-faults --kernel read_zero -- ./prog read 30000
json_is '--max-overhead measures some of the calls of a kernel function' r.json \
	'.probes[0] | [.measured > 0, .hits < 90000, .coverage < 1]' '[true,true,true]'

stat_json -a -e page-faults --kernel read_zero -- ./prog
mv r.json old.json
json_is '-a counts the calls of a kernel function' old.json '.probes[0].hits' 30
stat_json -e page-faults --kernel read_zero -- ./prog read 20
run probestat diff --compare calls --fail-above 10% old.json r.json
like 'diff fails on more calls of a kernel function' "$status $(echo "$out" | grep read_zero)" '^1 .*read_zero'
finish
