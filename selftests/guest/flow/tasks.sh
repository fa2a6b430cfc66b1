#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Threads, processes, fibres and libraries that come and go in mid-call, and sandboxes.
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"
. "$TESTS/harness/session.sh"

program=$PROGRAMS/flow-tasks

# These find their caller by the return address. On 32-bit Arm they are Thumb code.
loader='dlopen dlsym dlclose'
case $(uname -m) in arm*) loader='' ;; esac

# shellcheck disable=SC2086
check_same_output tasks 0 -e page-faults exits_thread is_cancelled cleans_up step forks vforks execs \
	in_child traces_back calls_tracer work -x "$PROGRAMS/libflow-3.so" library_number \
	-x "$PROGRAMS/libflow-1.so" library_next_number ${loader:+-x libc $loader} \
	-- "$program" threads processes libraries backtrace sandbox
check_row exits_thread '0 +3 unwound'
check_row is_cancelled '0 +3 unwound'
check_row cleans_up 6
check_row forks 3
check_row vforks 3
check_row execs '0 +3 unfinished'
check_row in_child 6
check_row library_number 6
check_row library_next_number 1
if [ -n "$loader" ]; then
	check_row dlopen 3
	check_row dlsym 4
	check_row dlclose 3
fi
check_row traces_back 1
check_row calls_tracer 1
check_row work '10, 1..1'

# A thread's counter runs on while a fibre is away, so a call is never paired with another's end.
run_stat fibres 0 -e page-faults step -- "$program" warm fibres
json_is 'fibres: every call is a hit' r.json '.probes[0].hits' 8
json_is 'fibres: no call that changes thread is measured' r.json '.probes[0].measured <= 4' true

mkfifo input
"$program" serve <input >output &
server=$!
exec 7>input
wait_until test -e in-0
rm r.json
start_helper probestat stat --json -o r.json -e page-faults waits -p $server
for call in 1 2 3; do
	echo >&7
	wait_until test -e in-$call
done
finish_helper TERM
measured=attach
tabulate_report attach
check_row waits '2 +1 unfinished'
echo >&7
exec 7>&-
wait $server
is 'attach: the target survives the session' "$? $(cat output)" '0 4 calls'
finish
