#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# An event of a PMU that CPUs share is created only on the CPUs of its cpumask, and is their sum.
# The software PMU stands in for an uncore one, under a mock sysfs.
# needs: x86_64 once
. "$(dirname "$0")/../../harness/tap.sh"

devices=/sys/bus/event_source/devices
mount -t tmpfs none $devices
mkdir -p $devices/uncore_mock_0/events
echo 1 >$devices/uncore_mock_0/type
echo config=2 >$devices/uncore_mock_0/events/faults_on_socket

# measure_faults CPUMASK AFFINITY: two calls of 1,000 page faults, with the helper on CPU 0.
measure_faults() {
	echo "$1" >$devices/uncore_mock_0/cpumask
	run taskset 1 probestat stat -v -j -o r.json -e mock/faults_on_socket,name=f/ \
		-x "$PROGRAMS/fifo-target" work -- taskset "$2" "$PROGRAMS/fifo-target" 2x1000
}

thousands='[.probes[0].measured, (.probes[0].events.f.sum, .events.f.total | . / 1000 | floor)]'

measure_faults 1 2
json_is 'a shared event counts the calls on its CPU' r.json "$thousands" '[2,2,2]'
is 'a shared event is created only on the CPU of its cpumask' \
	"$(echo "$err" | grep -o 'cpu [0-9]*')" 'cpu 1'
measure_faults 1 1
json_is "a call on another CPU reads the event of the cpumask's CPU" r.json "$thousands" '[2,0,0]'

echo 0-1 >$devices/uncore_mock_0/cpumask
run probestat stat -j -o r.json -e mock/faults_on_socket,name=f/ run_on_cpu -- \
	"$PROGRAMS/flow-migration"
json_is 'a call that changes CPU is measured by a shared event' r.json \
	'.probes[0] | .hits > 0 and .measured == .hits' true

umount $devices
finish
