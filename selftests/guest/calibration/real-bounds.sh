#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# With every function of Lua or SQLite probed, the true mean is within the error bound. The kernel
# does no work in these runs and a nanosecond is an instruction, so the truth for each event is the
# exact count of user-mode instructions. The unprobed program's own timing confirms that count.
# needs: pmu once long
# packages: liblua5.4-0 liblua5.4-0-dbg libsqlite3-0
. "$(dirname "$0")/../../harness/tap.sh"

# check_library LANGUAGE LIBRARY FUNCTION: the program times its call of FUNCTION.
check_library() {
	library=/usr/lib/aarch64-linux-gnu/$2
	# The least of several runs, since an interrupt or a kernel thread can lengthen one.
	unprobed_ns=$(for _ in 1 2 3 4 5 6 7 8; do
		sleep 1
		"$PROGRAMS/interpret" "$1" "$library"
	done | sort -n | head -n 1)
	run probestat stat --json -o r.json -e instructions:u,instructions:uk,task-clock \
		-x "$library" '*' -- "$PROGRAMS/interpret" "$1" "$library"
	is "$1: exit status" "$status" 0
	jq "[.probes[] | select(.measured > 0)]" r.json >rows.json
	note "$1: $(jq length rows.json) rows; $3 takes $unprobed_ns ns unprobed" \
		"$(jq -c ".[] | select(.name == \"$3\") | .events | map_values([.max, .call_error])" rows.json)" \
		"$(jq -c '[.overhead_ns, .events]' r.json)"
	json_is "$1: the exact count of $3 is within 3% of its unprobed time" rows.json \
		".[] | select(.name == \"$3\") | .events[\"instructions:u\"].max / $unprobed_ns |
			. > 0.97 and . < 1.03" true

	for event in task-clock instructions:uk; do
		for statistic in mean:error self:self_error total:total_error max:call_error; do
			jq "map(.events | (.[\"$event\"].${statistic%:*} - .[\"instructions:u\"].${statistic%:*}) /
				.[\"$event\"].${statistic#*:}) | sort" rows.json >ratios.json
			note "$1, $event, $statistic: $(jq -r '"\(map(select(fabs <= 1)) | length) of \(length) within; " +
				"error / bound at 5%, 50%, 95%: \([.[(0.05, 0.5, 0.95) * length | floor] * 100 | round / 100])"' ratios.json)"
			# An interrupt in a hit can set the maximum, so that figure is only printed.
			[ "$statistic" != max:call_error ] || continue
			json_is "$1: the true ${statistic%:*} of $event is within its bound in 95% of the rows" \
				ratios.json 'length > 200 and (map(select(fabs <= 1)) | length) >= 0.95 * length' true
		done
	done
}

check_library lua liblua5.4.so.0 lua_pcallk
check_library sqlite libsqlite3.so.0 sqlite3_exec
finish
