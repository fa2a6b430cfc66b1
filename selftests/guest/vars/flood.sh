#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Records from four threads arrive whole and in order, and with a stalled reader none goes
# uncounted.  HITS is the number for each thread: 250000 makes a million.
# needs: once cpus4

. "$(dirname "$0")/../../harness/tap.sh"

hits=${HITS:-5000}
trace_flood() {
	probestat trace --csv -o - -e page-faults "$@" 'hit%entry thread sequence check' -- \
		"$PROGRAMS/flood" "$hits"
}

# Prints how many records were delivered, lost, damaged and out of order.
count_records() {
	awk -F, 'NR == 1 { next }
		$7 { lost += $7; next }
		{ delivered++ }
		NF != 11 || $11 != 4 * $10 + $9 || ($9 in tid && tid[$9] != $3) { damaged++ }
		$9 in tid && ($10 <= sequence[$9] || $1 < time[$9]) { reordered++ }
		{ tid[$9] = $3; sequence[$9] = $10; time[$9] = $1 }
		END { print delivered + 0, lost + 0, damaged + 0, reordered + 0 }'
}

trace_flood >records
is 'all records arrive, whole and in order' "$(count_records <records)" "$((4 * hits)) 0 0 0"

# The reader starts only once the target has finished, which shows that nothing blocked that.
rm -f flooded records
trace_flood --ring-size 65536 | {
	until [ -e flooded ]; do
		sleep 0.1
	done
	count_records
} >counts
read -r delivered lost damaged reordered <counts
note "$delivered delivered, $lost lost"
check 'a stalled reader loses records' test "$lost" -gt 0
is 'delivered and lost records add up to the hits' $((delivered + lost)) $((4 * hits))
is 'records that reach a stalled reader are whole and in order' "$damaged $reordered" '0 0'
finish
