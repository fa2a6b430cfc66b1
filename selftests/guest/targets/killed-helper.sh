#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# SIGKILL of the helper in mid-run leaves the target running, and the module free to unload.

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

has_hits() {
	awk '$2 == "work" && $5 > 100 { found = 1 } END { exit !found }' "$DEBUGFS"/*/probes
}

start_fifo_target
echo 0x1 >&7
start_helper probestat stat -e page-faults,task-clock --cpu-event cpu-clock work -p "$target_pid"
check 'the probe is being hit' wait_until has_hits
finish_helper KILL
is 'the helper was killed' "$status" 137
check "the killed helper's session is released" wait_until no_session_is_left
check 'rmmod succeeds' wait_until rmmod probestat

refuses 'without the module, the error says to load it' 'not loaded.*modprobe probestat' \
	probestat stat work -p "$target_pid"
run probestat doctor
like 'doctor reports that the module is not loaded' "$status $out" 'FAIL +module +.*not loaded'
is 'doctor fails without the module' "$status" 1
check 'the module loads again' load_module probestat

kill -USR1 "$target_pid"
check 'the target was running all along' wait_until grep -qx 'done 2' target.out
check 'the target exits with status 0' stop_fifo_target
finish
