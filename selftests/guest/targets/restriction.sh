#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# -G and -C select the calls of a cgroup and of some CPUs, in stat, trace and record.
# needs: stock x86_64 once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

program=$PROGRAMS/fifo-target
summary="[.probes[0].hits, .probes[0].measured, $FAULTS.sum]"

refuses '-G without cgroup2' 'mount -t cgroup2' probestat stat -G a -x "$program" work
mkdir cgroup
mount -t cgroup2 none cgroup
mkdir -p cgroup/service/child
refuses '-G of an absent cgroup' 'cannot open the cgroup .*/cgroup/absent' \
	probestat stat -G absent -x "$program" work
refuses '-C of an absent CPU' 'lacks; it has 0-1' probestat stat -C 1,99 -x "$program" work

# The target is older than the session, and enters the cgroup and leaves it again.
start_fifo_target
start_helper probestat stat -j -o r.json -e page-faults --per-thread -G /service -x "$program" work
request_calls 2x100
echo "$target_pid" >cgroup/service/cgroup.procs
request_calls 3x5
"$program" 4x100 >/dev/null
sh -c 'echo $$ >cgroup/service/child/cgroup.procs; exec "$0" 1x7' "$program" >/dev/null
echo "$target_pid" >cgroup/cgroup.procs
request_calls 2x100
finish_helper TERM
json_is '-G counts exactly the calls made in the cgroup and its child' r.json "$summary" '[4,4,22]'
json_is '--per-thread has a row for each thread in the cgroup' r.json \
	"[.probes[0].groups[] | [.key.tid == $target_pid, .hits]] | sort" '[[false,1],[true,3]]'
json_is 'the title names the cgroup' r.json .target 'all processes in cgroup /service'

start_helper probestat stat -j -o r.json -e page-faults -C 1 -p "$target_pid" work
taskset -p 1 "$target_pid" >/dev/null
request_calls 2x100
taskset -p 2 "$target_pid" >/dev/null
request_calls 3x5
taskset 2 "$program" 4x100 >/dev/null
finish_helper TERM
json_is '-C with -p counts that process on that CPU' r.json "$summary" '[3,3,15]'
stop_fifo_target

both_cpus="taskset 1 $program 2x100; taskset 2 $program 3x5"
run probestat stat -j -o r.json -e page-faults -C 1 -A -x "$program" work -- sh -c "$both_cpus"
json_is '-C counts every process on that CPU' r.json "$summary" '[3,3,15]'
json_is '-A has a row for that CPU' r.json '[.probes[0].groups[].key.cpu]' '[1]'
run probestat trace -j -o t.json -e page-faults -C 0 -x "$program" work -- sh -c "$both_cpus"
is 'trace -C has the records of that CPU' \
	"$(jq -cs 'map([.cpu, .events["page-faults"]])' t.json)" '[[0,100],[0,100]]'

# 1,000 faults are outside the cgroup, and 300 and the start of one program are inside.
run probestat record -o samples -e page-faults:u -c 1 -G "$PWD/cgroup/service" -- sh -c \
	"$program 10x100; echo \$\$ >cgroup/service/cgroup.procs; exec $program 3x100"
like 'record -G has only the samples in the cgroup' "$err" '^probestat: [3-9][0-9][0-9] samples'

rmdir cgroup/service/child cgroup/service
umount cgroup
finish
