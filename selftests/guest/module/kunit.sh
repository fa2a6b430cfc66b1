#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The module's KUnit suites, one check for each case in the kernel's log.
# needs: debug

. "$(dirname "$0")/../../harness/tap.sh"

echo 'probestat: KUnit starts here' >/dev/kmsg
check 'the suites load' load_module probestat_kunit
dmesg | sed -n '/KUnit starts here/,$s/^\[[^]]*\] //p' >log
rmmod probestat_kunit

sed -nE 's/^ +(ok|not ok) [0-9]+ (- )?/\1:/p' log >cases
check 'the kernel log has KUnit cases' test -s cases
while IFS=: read -r result name; do
	is "$name" "$result" ok
done <cases
check 'no suite fails' test -z "$(grep '^not ok' log)" || note "$(cat log)"
finish
