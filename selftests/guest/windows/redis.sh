#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Pipelined GETs of Redis under --max-overhead, against the unprobed and the fully probed server.
# needs: pmu long
# packages: redis-server redis-tools

. "$(dirname "$0")/../../harness/tap.sh"

# run_requests COUNT [STAT_OPTION]...: prints the requests per second.
run_requests() {
	local count="$1" stat_pid=''

	shift
	if [ $# != 0 ]; then
		probestat stat --json -e instructions "$@" zmalloc call -p "$server_pid" &
		stat_pid=$!
		wait_until grep -qs zmalloc /sys/kernel/debug/probestat/*/probes
		sleep 1
	fi
	redis-benchmark -s redis.sock -t get -P 16 -c 4 -n "$count" --csv |
		awk -F'"' '$2 == "GET" { print int($4) }'
	[ "$stat_pid" ] && kill -TERM "$stat_pid" && wait "$stat_pid"
}

# get_mean FILE PROBE_INDEX: over all intervals.
get_mean() {
	jq -s "map(.probes[$2]) | (map(.events.instructions.sum) | add) / (map(.measured) | add)" "$1"
}

redis-server --port 0 --unixsocket "$PWD/redis.sock" --save '' >/dev/null &
server_pid=$!
wait_until test -S redis.sock
sleep 3
unprobed=$(run_requests 400000)
limited=$(run_requests 800000 -o limited.json -I 100 --max-overhead 2%)
full=$(run_requests 50000 -o full.json)
note "requests per second: $unprobed unprobed, $limited limited, $full fully probed"
check 'Redis keeps 97% of its throughput' test $((limited * 100)) -ge $((unprobed * 97))

for probe in 0 1; do
	name=$(jq -r ".probes[$probe].name" full.json)
	means="$(get_mean limited.json $probe) $(get_mean full.json $probe)"
	# Only Redis's work reaches the limit, so the busy intervals are those with a coverage.
	quarters=$(jq -cs "(map(.probes[0].coverage < 0.5 and (.probes[0] | has(\"coverage\"))) |
		[index(true), rindex(true) + 1]) as [\$first, \$last] | .[\$first:\$last] |
		[range(4) as \$i | .[(length * \$i / 4 | floor):(length * (\$i + 1) / 4 | floor)] |
		map(.probes[$probe].measured) | add]" limited.json)
	note "$name: limited and full means $means; calls by quarter $quarters"
	is "the mean of $name is within 5% of a fully probed run's" \
		"$(echo "$means" | awk '{ print ($1 > 0.95 * $2 && $1 < 1.05 * $2) }')" 1
	is "every quarter of the run has calls of $name" "$(echo "$quarters" | jq 'all(. > 0)')" true
done
redis-cli -s redis.sock shutdown
finish
