#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The count of filtered hits, --max-groups with several threads, and intervals while threads run.
# programs/many-keys.c says what the calls are.
# needs: once
# shellcheck disable=SC2016,SC2119

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

# run_stat OPTION...: 3 threads each call acquire() with the keys 0, 0 and 1 to 9.
run_stat() {
	echo 10 | probestat stat -e page-faults --json -o r.json "$@" acquire -- \
		"$PROGRAMS/many-keys" 1 3 >/dev/null
}

run_stat --if 'key > 99'
json_is 'an early filter that rejects every hit counts them' r.json \
	'.probes[0] | [.status, .hits, .filtered]' '["armed",0,33]'
like 'a saved report shows the filtered hits' \
	"$(probestat report r.json)" '^acquire +0 +33 filtered$'
run_stat --if '$retval > 8' --by key
json_is 'a late filter counts the hits that it rejects' r.json \
	'.probes[0] | [.hits, .filtered, [.groups[].key.key]]' '[6,27,[8,9]]'

run_stat --by key --max-groups 4
json_is '--max-groups counts a key once, however many threads hit it' r.json \
	'.probes[0].groups | map([.key.key, .hits]) | sort' '[[null,18],[0,6],[1,3],[2,3],[3,3]]'

mkfifo requests replies
"$PROGRAMS/many-keys" 1 3 <requests >replies &
target=$!
exec 7>requests 8<replies

# make_calls KEY_COUNT
make_calls() {
	echo "$1" >&7
	read -r _ <&8
}

make_calls 0
start_helper probestat stat -e page-faults --by key --if 'key < 20' -I 200 --json -o intervals.json \
	acquire -p $target
make_calls 30
check 'the first calls reach an interval' \
	wait_until awk -F '"filtered": ' '{ sum += $2 } END { exit sum != 30 }' intervals.json
make_calls 25
is 'debugfs has the hits and the filtered hits of all intervals' \
	"$(awk 'NR == 2 { print $4, $5, $14 }' "$DEBUGFS"/*/probes)" '126 126 45'
exec 7>&-
finish_helper
jq -s 'map(.probes[0])' intervals.json >rows.json
json_is 'intervals count each hit and each filtered hit once' rows.json \
	'[(map(.measured) | add), (map(.filtered) | add)]' '[126,45]'
json_is "each interval's groups add up to its row" rows.json \
	'all(.measured == ([.groups[].measured] | add // 0))' true
json_is 'every interval with a measured call has its extremes' rows.json \
	'map(select(.measured > 0).events["page-faults"] | .min != null and .max != null) | unique' '[true]'
finish
