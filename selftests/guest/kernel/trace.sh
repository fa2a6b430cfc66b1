#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# trace -k on the guest's own kernel, with TCP over loopback.  The kernel's kprobe events count
# the same hits independently.
# needs: debug host-root

. "$(dirname "$0")/../../harness/tap.sh"

tracing=/sys/kernel/tracing
[ -e $tracing/kprobe_events ] || mount -t tracefs none $tracing
cubic=/sys/module/tcp_cubic/parameters

# Connections leave slow start at once, and small packets make many acknowledgements.
busybox ip link set lo up mtu 1500
echo 0 >$cubic/hystart
echo 2 >$cubic/initial_ssthresh

# tcp_snd_cwnd_set() and tcp_wnd_end() are inlined in many places.  tcp_write_xmit() keeps no tp
# for one copy of the second.
set -- 'tcp_snd_cwnd_set tp->snd_cwnd_clamp' 'tcp_wnd_end tp->snd_cwnd_clamp'
# A kprobe event cannot count one direction of a branch.  The one such site is for a connection whose
# SYN was retransmitted twice, which does not happen over loopback.
probestat trace --dry-run -a -k "$VMLINUX" "$@" |
	awk '$1 == "point" { print "p:truth/inlined", $4 }' >inlined-events
cat >traffic <<-EOF
	cat inlined-events >$tracing/kprobe_events
	echo 'p:truth/avoid tcp_cong_avoid_ai w=%si:u32' >>$tracing/kprobe_events
	echo 1 >$tracing/events/truth/enable
	busybox nc -l -p 5000 -e dd of=/dev/null status=none &
	# Only a sender that its window holds back gets there, so each write is larger than that.
	until busybox nc 127.0.0.1 5000 -e dd if=/dev/zero bs=250000 count=2 status=none 2>/dev/null; do
		sleep 0.1
	done
	wait
	# The last packets come after both ends have exited.  State 06 is TIME_WAIT.
	while grep -h '^ *[0-9]' /proc/net/tcp* | grep -qv ' 06 '; do sleep 0.1; done
	echo 0 >$tracing/events/truth/enable
EOF
run probestat trace --json -o t.json -a -k "$VMLINUX" \
	'tcp_cong_avoid_ai tp->snd_cwnd_clamp w tp->inet_conn.icsk_ca_ops->name' \
	"$@" -- sh traffic
is 'trace -k succeeds' "$status" 0
is 'trace -k prints nothing on stderr' "$err" ''

cp $tracing/trace log
sed -n 's/.* avoid: .* w=//p' log | sort -n >truth
echo >$tracing/kprobe_events
echo 1 >$cubic/hystart
echo 0 >$cubic/initial_ssthresh

jq -c 'select(.probe == "tcp_cong_avoid_ai") | .vars' t.json >avoid
note "$(wc -l <truth) hits"
check 'the traffic reaches the function' test -s truth
is 'every hit is recorded, with its argument' "$(jq .w avoid | sort -n)" "$(cat truth)"
# A connection's clamp is TCP_MAX_SND_CWND, or on older kernels all ones.
clamp='(1048576|4294967295)'
like 'members and strings are read from kernel memory' \
	"$(jq -c 'del(.w) | [.[]]' avoid | sort -u | tr -d '\n')" \
	"^\[$clamp,\"cubic\"\]$"

jq -c 'select(.probe == "tcp_snd_cwnd_set" or .probe == "tcp_wnd_end") | .vars[]' t.json >inlined
note "$(sort inlined | uniq -c)"
is 'every hit of an inlined function is recorded' "$(wc -l <inlined)" "$(grep -c ' inlined: ' log)"
# tcp_init_sock() sets the window while the clamp is still 0.
like "an inlined function's variable has its value where it exists, and is null elsewhere" \
	"$(sort -u inlined | tr '\n' ' ')" \
	"^0 $clamp null $"

refuses 'a program is not a kernel' \
	'not a vmlinux' probestat trace -a -d 1 -k "$PROGRAMS/values" entry
finish
