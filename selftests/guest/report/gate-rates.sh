#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# How often diff fails on task-clock, with 30 probes and -r 10, in real time. Reports are reused:
# each of 25 of the same code, and of 25 with a slower function, is compared with the last four
# reports of the same code.
# needs: long once stock
. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/thirty-loops
probestat plan -o plan -x "$program" 'loop*'

# measure FILE [NUMBER]
measure() {
	probestat stat -r 10 -e task-clock --plan plan --json -o "$1" -- "$program" "${2:-0}"
}

false_count=0
detected_count=0
for i in 1 2 3 4; do
	measure "old$i.json"
done
for i in $(seq 25); do
	number=$((10 + 7 * i % 30))
	measure slower.json $number
	measure same.json
	for old in old?.json; do
		if probestat diff --fail-above 2% "$old" slower.json |
			grep -q "^not ok .* loop$number:"; then
			detected_count=$((detected_count + 1))
		fi
		probestat diff --fail-above 2% "$old" same.json >tap || {
			false_count=$((false_count + 1))
			note "$(grep -B 1 '^not ok' tap | head -n 4)"
		}
	done
	mv same.json "old$((1 + (i - 1) % 4)).json"
done
note "of 100 each: $false_count false failures, $detected_count slowdowns detected"
check 'at most 5 of 100 comparisons of the same code fail' test $false_count -le 5
check 'at least 90 of 100 comparisons fail on a function that is 20% slower' \
	test $detected_count -ge 90
finish
