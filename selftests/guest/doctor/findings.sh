#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# doctor names each fault and its remedy. The faults are simulated by mounts that only it sees.
# needs: x86_64 once stock

. "$(dirname "$0")/../../harness/tap.sh"

# check_finding NAME SETUP REGEX: of the exit status and the findings, on one line.
check_finding() {
	run unshare -m sh -c "hide() { mount -t tmpfs none \$1 && cd \$1; }; $2 && probestat doctor"
	like "doctor reports $1" "$status $(echo "$out" | tr -s '\n ' ' ')" "$3"
}

check_finding 'a working machine without a PMU' true '^0 .*note PMU none.* ok self-test'
check_finding 'no sysfs' 'hide /sys' '^1 FAIL kernel .*mount -t sysfs'
check_finding 'missing options' 'hide /sys/bus' '^1 FAIL kernel CONFIG_UPROBE_EVENTS.*note .*--kernel'
check_finding 'no device' 'hide /dev' \
	"^1 .*mknod -m 600 /dev/probestat c $(tr : ' ' </sys/class/misc/probestat/dev)"
check_finding 'no debugfs' 'hide /sys/kernel/debug' '^0 .*note debugfs .*mount -t debugfs'
check_finding 'lockdown' 'hide /sys/kernel/security && echo "[confidentiality]" >lockdown' \
	'^1 .*FAIL lockdown .*lockdown=integrity'
check_finding 'no need to sign' 'hide /sys/module' 'ok signing'
check_finding 'a need to sign' \
	'hide /sys/module && mkdir -p module/parameters && echo Y >module/parameters/sig_enforce' \
	'note signing .*sign-file'
check_finding 'that module loading is disabled' 'hide /sys/module && hide /proc/sys/kernel && echo 1 >modules_disabled' \
	'^1 .*FAIL loading kernel.modules_disabled'
finish
