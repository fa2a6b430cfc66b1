#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Points in the kernel follow their target, carry counters with --direct-read, and obey --max-calls.
# needs: debug host-root

. "$(dirname "$0")/../../harness/tap.sh"

# The first mkdir is not the target's.
mkfifo armed made
(read -r _ <armed && mkdir untraced && echo >made) &
cat >target <<-'EOF'
	echo >armed
	read -r _ <made
	for name in 1 2 3; do
		mkdir $name &
		echo $! >>pids
		wait
	done
	while grep -q do_mkdirat /sys/kernel/debug/kprobes/list; do sleep 0.1; done
EOF
run probestat trace --json -o t.json --direct-read -e page-faults --cpu-event cpu-clock \
	--max-calls 2 -k "$VMLINUX" do_mkdirat%entry -- sh target
is 'the kprobe is removed once it has reached --max-calls' "$status" 0
is 'trace -k --max-calls prints nothing on stderr' "$err" ''
is "only the target's first two hits are recorded" "$(jq .pid t.json)" "$(head -n 2 pids)"
is 'each record has both counters' "$(jq -c '[.events[] > 0]' t.json | uniq)" '[true,true]'
finish
