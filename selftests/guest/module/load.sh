#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The loaded module has its device and its debugfs directory, and the helper starts.

. "$(dirname "$0")/../../harness/tap.sh"

is 'the device is for root alone' \
	"$(stat -c '%F %u %a' /dev/probestat)" 'character special file 0 600'
check 'debugfs has its directory' test -d /sys/kernel/debug/probestat
check 'the helper runs' probestat --help
finish
