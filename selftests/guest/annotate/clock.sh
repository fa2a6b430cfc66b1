#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Clock sampling at 10 kHz, on every kernel.  A warning from the kernel fails the run.
. "$(dirname "$0")/../../harness/tap.sh"

# An emulated CPU is slow enough for the kernel to lower its limit otherwise.
limit=/proc/sys/kernel/perf_cpu_time_max_percent
before=$(cat $limit)
echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
echo 0 >$limit

# A number at the top level of the report.  jq takes a second to start under emulation.
get_field() {
	sed -n "s/^  \"$1\": \([0-9]*\),/\1/p" r.json
}

# collect_samples COUNT OPTION...: how many samples a run gets depends on the machine, so runs grow
# longer
# until one has COUNT of them.
collect_samples() {
	local count="$1" seconds

	shift
	for seconds in 0.3 1 4 16; do
		run probestat annotate "$@" -d $seconds --json -o r.json -p "$pid"
		[ "$status" = 0 ] || break
		[ "$(get_field samples)" -lt "$count" ] || return 0
	done
	fail "$count samples with $*"
}

"$PROGRAMS/sampled-spin" 100000000000 &
pid=$!
wait_until grep -q '^Threads:.2' /proc/$pid/status
for option in -e --cpu-event; do
	collect_samples 100 $option cpu-clock -F 10000
	samples=$(get_field samples)
	note "$samples samples, $(get_field lost) lost, $(get_field throttled) times throttled"
	is "$option: each sample stands for 100 us, and is imprecise" \
		"$(get_field period) $(get_field imprecise)" "${samples}00000 $samples"

	# At that rate the interrupts can leave a slow guest no time for user mode.
	collect_samples 20 $option cpu-clock:u -F 200
	like "$option: the loop is the hottest function" \
		"$(grep -A 1 '"functions"' r.json)" '"spin"'
done
kill $pid
echo "$before" >$limit

refuses 'a frequency above the limit' 'perf_event_max_sample_rate' \
	probestat record -e cpu-clock -F 1000000 -o samples -- true
finish
