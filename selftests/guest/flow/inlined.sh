#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Inlined copies that are awkward to enter, in assembly: each has its count of calls in its name.
# needs: x86_64|arm64 stock per-arch
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

check_same_output inlined 0 -e page-faults '*_[0-9]*' '*_[0-9]*%entry' 'l*_5%return' \
	-- "$PROGRAMS/flow-inlined"
names=$(sed 1d rows | cut -f 1)
for name in $names; do
	calls=${name##*_}
	check_row "$name" "${calls%\%*}"
done
check 'at least 6 inlined instances are probed' test "$(wc -l <rows)" -gt 6
finish
