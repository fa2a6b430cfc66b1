#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The probes' own cost is removed, whoever emulates the probed instruction. A nanosecond is an
# instruction here, so the truth is known and nothing depends on the machine's speed.
# The checkers of a debug kernel make the cost of a hit vary by more than the tolerance.
# needs: icount x86_64|arm64 stock
. "$(dirname "$0")/../../harness/tap.sh"

run_stat() {
	run probestat stat --json -o r.json "$@" 'by_*' nesting -- "$PROGRAMS/thousand"
	is "$*: exit status" "$status" 0
}

# check_range NAME STATISTIC LOW HIGH: for the functions that match NAME.
check_range() {
	jq -c "[.probes[] | select(.name | test(\"$1\")) | .events[\"$event\"] | $2] |
		., (length > 0 and all(. >= $3 and . <= $4))" r.json >statistics
	note "$event, $1, $2: $(head -n 1 statistics)"
	is "$option $event: $2 of $1 is $3 to $4" "$(sed 1d statistics)" true
}

event='task-clock'
for option in '' --direct-read; do
	run_stat -e $event $option
	check_range by_ .p50 950 1050
	check_range nesting .p50 3800 4200
done
option=--raw
run_stat -e $event $option
check_range by_ .min 1500 100000

if [ "$(uname -m)" = aarch64 ]; then
	event=instructions
	for option in '' --direct-read; do
		run_stat -e $event,task-clock $option
		check_range by_ '.min, .max' 1000 1000
		check_range nesting '.min, .max' 4000 4000
		check_range nesting '.self / 100' 1000 1000
	done
fi
finish
