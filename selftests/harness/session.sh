# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2034
# Running targets, and sessions in the background of a test.

DEBUGFS=/sys/kernel/debug/probestat
FAULTS='.probes[0].events["page-faults"]'

# start_fifo_target: starts fifo-target as $target_pid. It reads requests from descriptor 7.
start_fifo_target() {
	rm -f target.in
	mkfifo target.in
	"$PROGRAMS/fifo-target" <target.in >target.out &
	target_pid=$!
	exec 7>target.in
	request_count=0
	request_calls 1x1
}

# request_calls CALLSxPAGES: returns once the target has made the calls.
request_calls() {
	request_count=$((request_count + 1))
	echo "$1" >&7
	wait_until grep -qx "done $request_count" target.out
}

stop_fifo_target() {
	exec 7>&-
	wait "$target_pid"
}

# start_helper COMMAND...: runs probestat in the background as $helper, and returns once its
# session has started.
start_helper() {
	"$@" 7>&- &
	helper=$!
	# The numbers of poll() and ppoll() on x86-64, arm64 and arm.  Not every kernel has wchan.
	wait_until grep -qE '^(7|271|73|168|336|414) ' "/proc/$helper/syscall"
}

# finish_helper [SIGNAL]: sends SIGNAL to $helper, waits for it to exit, and sets $status.
finish_helper() {
	[ $# = 0 ] || kill "-$1" "$helper"
	wait "$helper"
	status=$?
}

no_session_is_left() {
	[ -d $DEBUGFS ] && [ -z "$(ls $DEBUGFS)" ]
}
