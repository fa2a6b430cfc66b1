#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Whole subsystems can be probed under load.  The runner fails if the kernel warns.
# needs: checkers long

. "$(dirname "$0")/../../harness/tap.sh"

rounds=${ROUNDS:-20}
events=page-faults,context-switches,task-clock,off-cpu,duration_time

# measure_load DESCRIPTION ARGUMENT...
measure_load() {
	description=$1
	shift
	run probestat stat --json -o r.json -e "$events" "$@" -- "$PROGRAMS/kernel-load" "$rounds"
	is "the load runs with $description" "$status" 0
	json_is "with $description, hits are the measured and the unmeasured ones" r.json \
		'[.probes[] | select(.hits != .measured + ([.unmeasured[]?] | add // 0))] | length' 0
	json_is "with $description, calls are measured" r.json '[.probes[].measured] | add > 0' true
	note "$(jq -c '[.probes[]] | {probes: length, hits: map(.hits) | add,
		unmeasured: (map(.unmeasured // {} | to_entries[]) | group_by(.key) |
		map({(.[0].key): map(.value) | add}) | add)}' r.json)"
}

measure_load 'vfs_* and tcp_*' --kernel 'vfs_*' 'tcp_*'
json_is 'each message is a hit of tcp_sendmsg' r.json \
	'.probes[] | select(.name == "tcp_sendmsg") | .hits' \
	$((3 * 10 * rounds))
measure_load 'a user function, a tree and keys' --tree --by tid,caller send_message \
	--kernel 'vfs_*' 'tcp_s*'
rounds=$((rounds / 4))
measure_load 'the scheduler, the allocator and locks, system-wide' -a --slowest 3 \
	--kernel 'schedule*' 'finish_task_switch*' try_to_wake_up 'event_sched_*' 'kmem_cache_alloc*' \
	kfree 'mutex_lock*' '_raw_spin_lock_irq*' do_exit
finish
