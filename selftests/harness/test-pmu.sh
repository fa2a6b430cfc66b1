# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034,SC2154
# For tests with test_modules/probestat_test_pmu. With four CPUs, 0 and 1 are big cores in the first
# socket; 2 is a medium core and 3 a little one, both in the second.

operations=$PROGRAMS/operations

unload_test_pmu() {
	[ ! -d /sys/module/probestat_test_pmu ] || wait_until rmmod probestat_test_pmu
}

# load_test_pmu [PARAMETER=VALUE]...: until the test exits, or calls this again.
load_test_pmu() {
	unload_test_pmu
	trap 'unload_test_pmu; rm -rf "$tap_dir"' EXIT
	insmod "$GUEST/probestat_test_pmu.ko" "$@" || fail "the test PMU loads with '$*'"
}

# set_test_pmu PARAMETER VALUE
set_test_pmu() {
	echo "$2" >"/sys/module/probestat_test_pmu/parameters/$1"
}
