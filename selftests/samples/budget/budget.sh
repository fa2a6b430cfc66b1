#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Fails if fill_buffer() exceeds its budget of page faults.  probestat writes the TAP.

KSFT_SKIP=4

skip_test() {
	printf 'TAP version 13\n1..0 # SKIP %s\n' "$1"
	exit $KSFT_SKIP
}

command -v probestat >/dev/null || skip_test 'probestat is not on the PATH'
[ -c /dev/probestat ] || skip_test 'the probestat module is not loaded'
[ "$(id -u)" = 0 ] || skip_test 'probestat needs root'

# Any machine counts page faults.  With a PMU, instructions make a finer budget.
exec probestat stat -e page-faults -M 'per_page=page-faults/page_count' \
	--assert 'fill_buffer: calls == 16' \
	--assert 'fill_buffer: page-faults.max <= 16' \
	--assert 'fill_buffer: per_page <= 1' \
	fill_buffer -- "$(dirname "$0")/workload"
