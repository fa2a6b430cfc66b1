#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# With --isolate on every function of Lua or SQLite, the median error is under 5% for those that
# are not recursive and take over 2,000 instructions.  It prints their number, how many are not
# within 5%, the median and the worst.  The truth is as in calibration/real-bounds.sh.
# needs: pmu once long
# packages: liblua5.4-0 liblua5.4-0-dbg libsqlite3-0
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"

for language in lua:liblua5.4.so.0 sqlite:libsqlite3.so.0; do
	library=/usr/lib/aarch64-linux-gnu/${language#*:}
	language=${language%:*}
	run probestat stat --isolate --json -o r.json -e instructions:u,instructions:uk,task-clock \
		-x "$library" '*' -- "$PROGRAMS/interpret" "$language" "$library"
	is "$language: exit status" "$status" 0
	note "$language: $(echo "$out" | wc -l) runs"
	for event in task-clock instructions:uk; do
		jq --arg event $event '[.probes[] | select(.measured > 0) | .events["instructions:u"] as $truth |
			select($truth.mean > 2000 and $truth.sum == $truth.total) |
			[(.events[$event].mean / $truth.mean - 1 | fabs), .name, .measured, $truth.mean,
				.events[$event].mean, .events[$event].error]] | sort' r.json >errors.json
		note "$language, $event: $(jq -c '[length, (map(select(.[0] >= 0.05)) | length),
			.[length / 2 | floor][0], .[-1]]' errors.json)"
		json_is "$language: $event of the median large function is within 5%" errors.json \
			'length > 20 and .[length / 2 | floor][0] < 0.05' true
	done
done
finish
