#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A session with as many groups as fit reports them all, although there is no memory for a copy of
# them, and its target lives.  programs/many-keys.c says what the calls are.
# needs: x86_64 stock once memory128
# shellcheck disable=SC2016,SC3045

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

# It stays 0, so calls decide the order.  Under memory pressure a call can take a page fault.
EVENT=alignment-faults
KEY_COUNT=20000
CALL_COUNT=20020
# The module's rows take about 15 MiB of this.
FREE_MIB=23

cp "$PROGRAMS/many-keys" .
probestat plan -o by-key.plan --by key -x many-keys acquire
probestat plan -o balance.plan -x many-keys 'acquire key' 'release key'
mkfifo requests replies report
./many-keys $(($(awk '/^MemAvailable/ { print $2 }' /proc/meminfo) / 1024 - FREE_MIB)) 1 \
	<requests >replies &
target=$!
exec 7>requests 8<replies

# make_calls KEY_COUNT
make_calls() {
	echo "$1" >&7
	read -r _ <&8
}

# The rows alone are more than 4 MiB as the module exports them.
exec_with_data_limit() {
	ulimit -d 4096
	exec "$@"
}

# Reads "KEY CALLS" lines in the report's order, and prints the first error, or else "complete".
verify_groups() {
	awk -v call_count=$CALL_COUNT '
		function fail(message) { if (!error) error = "line " NR ": " message ": " $0 }
		{ sum += $2 }
		overflow { fail("a group follows the overflow") }
		$1 == "overflow" { overflow = 1; next }
		$2 != 1 + ($1 % 1000 == 0) { fail("wrong count") }
		count++ && ($2 > calls || ($2 == calls && $1 <= key)) { fail("wrong order") }
		{ key = $1; calls = $2; if (key > last) last = key }
		END {
			if (count < 5000 || count != last + 1 || !overflow || sum != call_count)
				fail(count " groups up to key " last ", with " sum " calls")
			print error ? error : "complete"
		}'
}

# measure_all_keys FILTER OPTION...: the function FILTER reads the report and writes to ./result.
measure_all_keys() {
	local filter="$1" reader

	shift
	"$filter" <report >result 7>&- &
	reader=$!
	start_helper exec_with_data_limit probestat stat -e $EVENT -o report -p $target "$@"
	make_calls $KEY_COUNT
	finish_helper INT
	wait $reader
}

verify_text() {
	awk '{ gsub(/,|key=|[()]/, "") } /^  [0-9o]/ { print $1, $2 }' | verify_groups
}

verify_json() {
	tr '{' '\n' | awk '
		/^"key": [0-9]/ { print $2 + 0, $4 + 0 }
		/"overflow": true/ { print "overflow", $5 + 0 }' | verify_groups
}

verify_csv_intervals() {
	awk -F, '
		$7 == "group" { calls[$8] += $10; if ($8 > last) last = $8 }
		$7 == "overflow" { overflow += $10 }
		END {
			for (key = 0; key <= last; key += 1000) print key, calls[key]
			for (key = 0; key <= last; key++) if (key % 1000) print key, calls[key]
			print "overflow", overflow
		}' | verify_groups
}

# Odd keys are never released, and multiples of 1000 are acquired twice.
verify_balance() {
	awk '/^[0-9]+ .* [+]1$/ {
			expected = count++ ? key + 2 - (key % 1000 == 0 || key % 1000 == 999) : 0
			if ($1 != expected && $1 < 9000) error = "key " $1 " follows " key
			key = $1
		}
		/^Unbalanced/ { gsub(/,/, ""); total = $3 }
		END { print error ? error : (count > 4500 && count == total) ? "complete" : count }'
}

make_calls 1
id=$(exec_with_data_limit probestat start --plan by-key.plan -e $EVENT -p $target 7>&- 8<&-)
make_calls $KEY_COUNT
is 'debugfs adds up all groups, and every call is measured' \
	"$(awk 'NR == 2 { print $4, $5 }' "$DEBUGFS/$id/probes")" "$CALL_COUNT $CALL_COUNT"
is 'stop prints all groups as text' \
	"$( (exec_with_data_limit probestat stop "$id") | verify_text)" complete

measure_all_keys verify_json --plan by-key.plan --json
is 'stat prints all groups as JSON' "$status $(cat result)" '0 complete'
measure_all_keys verify_csv_intervals --plan by-key.plan --csv -I 300
is 'stat -I prints all groups as CSV' "$status $(cat result)" '0 complete'
measure_all_keys verify_balance --plan balance.plan --balance
is 'stat --balance prints all unbalanced values' "$status $(cat result)" '0 complete'

exec 7>&-
wait $target
is 'the target lives through every report' $? 0
finish
