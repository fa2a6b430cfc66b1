#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --kernel counts the calls that the kernel's kprobe events count in the same run.
# needs: stock x86_64 per-arch

. "$(dirname "$0")/../../harness/tap.sh"

tracing=/sys/kernel/tracing
[ -e $tracing/kprobe_events ] || mount -t tracefs none $tracing
busybox ip link set lo up

for function in vfs_read tcp_sendmsg; do
	echo "p:truth/$function $function" >>$tracing/kprobe_events
	echo 'comm == "kernel-calls"' >$tracing/events/truth/$function/filter
done
echo >$tracing/trace
echo 1 >$tracing/events/truth/enable
run probestat stat --json -o r.json -e duration_time --kernel vfs_read tcp_sendmsg -- \
	"$PROGRAMS/kernel-calls" tcp 500
echo 0 >$tracing/events/truth/enable
cat $tracing/trace >log
echo >$tracing/kprobe_events

is 'stat --kernel succeeds beside kprobe events' "$status$err" 0
note "$(jq -c '.probes[] | [.name, .hits, .measured, .unmeasured]' r.json)"
is 'the kprobe event of tcp_sendmsg counts each message' "$(grep -c ' tcp_sendmsg: ' log)" 500
for function in vfs_read tcp_sendmsg; do
	json_is "$function has as many hits as its kprobe event" r.json \
		".probes[] | select(.name == \"$function\") | .hits" "$(grep -c " $function: " log)"
done
json_is 'each call of tcp_sendmsg is measured' r.json '.probes[1].measured' 500
finish
