#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The board's helper measures kernel functions without a plan.
# needs: board pmu once
# modules: probestat_test_functions
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"

cp "$PROGRAMS/kernel-calls" prog

run probestat stat -v -e instructions --by 'caller,size=$arg3' --kernel 'vfs_read $retval:s32' -- ./prog
like "the board's helper names the caller, and groups by an argument" "$err" \
	'caller=ksys_read\+0x[0-9a-f]+ size=1002 +10 +instructions'
like 'a hardware event without a modifier leaves out user mode when all probes are in the kernel' \
	"$(echo "$err" | grep -E 'exclude_(user|kernel)' | xargs)" '^exclude_user 1$'

run probestat trace --json -e instructions --kernel 'vfs_read $arg3:log2 $retval' -- ./prog read 1
like "the board's helper traces an argument and the result" "$err" \
	'"\$arg3:log2": ?512, ?"\$retval": ?1003'
like "the board's helper lists kernel functions" "$(probestat list functions --kernel 'vfs_rea*')" \
	'^vfs_read +0xffff[0-9a-f]{12} +vmlinux$'
refuses "--if without a plan on the board" 'probestat plan' \
	probestat stat --if '$arg3 > 1' --kernel vfs_read -- ./prog

load_module probestat_test_functions
run probestat stat --csv -o r.csv -e instructions --kernel pstest_nested pstest_five pstest_thirty -- \
	sh -c 'echo counted 100 0 >/sys/module/probestat_test_functions/parameters/call'
rmmod probestat_test_functions
is "after the helper's calibration, nested assembly functions have their lengths as medians" \
	"$(awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == "p50") column = i }
		/^pstest/ { print $1, $column }' r.csv | sort | xargs)" \
	'pstest_five 5 pstest_nested 47 pstest_thirty 30'
finish
