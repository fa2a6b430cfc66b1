#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# With kernel probes inside it, a span's time stays within its error bound of its time without them.
# needs: stock x86_64 icount once long

. "$(dirname "$0")/../../harness/tap.sh"

# measure FILE PROBE...
measure() {
	probestat stat --json -o "$@" -e task-clock -- "$PROGRAMS/kernel-calls" read 100
}

# check_within_bounds NAME ALONE NESTED: the medians of the first probe of those two reports.
check_within_bounds() {
	jq -sc 'map(.probes[0].events["task-clock"] | {p50, error})' "$2" "$3" >pair
	note "$(cat pair)"
	json_is "$1" pair '(.[0].p50 - .[1].p50 | fabs) <= .[0].error + .[1].error' true
}

sleep 3
measure kernel-alone --kernel ksys_read
measure kernel-nested --kernel ksys_read vfs_read rw_verify_area read_zero
check_within_bounds 'the cost of kernel probes is removed from a kernel span' \
	kernel-alone kernel-nested
json_is "that span's bound is less than the time that its nested probes added" kernel-nested \
	'.probes[0].events["task-clock"].error < .overhead_ns / .probes[0].hits / 4' true

measure user-alone read_block
measure user-nested read_block --kernel ksys_read vfs_read
check_within_bounds 'the cost of kernel probes is removed from a user span' user-alone user-nested
finish
