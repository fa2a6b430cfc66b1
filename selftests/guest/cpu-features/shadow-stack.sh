#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A call in a file that is marked for shadow stacks gets a breakpoint, unless the process has such a
# stack.  QEMU has none, so a test module sets the kernel's flags for one.
# needs: x86_64 stock once
# modules: probestat_test_shadow_stack
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

program=$PROGRAMS/call-lines
line=call-lines.c:$(grep -n 'only a call' "$program.txt" | cut -d : -f 1)
row='.probes[0] | "\(.hits) \(.reason // "" | test("shadow stack"))"'

run probestat stat --json -o r.json -e page-faults "$line" -- "$program"
is 'a line that is only a call is counted in a file marked for shadow stacks' \
	"$out, $(jq -r "$row" r.json)" 'breakpoint, 1 false'

load_module probestat_test_shadow_stack
mkfifo input
"$program" /dev/probestat_test_shadow_stack <input >output &
target=$!
exec 3>input
wait_until grep mapped output
rm r.json
start_helper probestat stat --json -o r.json -e page-faults -p $target "$line"
echo >&3
wait
is 'a call is not probed in a running process that has a shadow stack' \
	"$(tail -n 1 output), $(jq -r "$row" r.json)" 'no breakpoint, 0 true'

program=$PROGRAMS/late-shadow-stack
corruption_count=/sys/module/probestat_test_shadow_stack/parameters/corruption_count
for kind in direct indirect; do
	line=late-shadow-stack.c:$(grep -n "\* $kind call" "$program.txt" | cut -d : -f 1)
	run probestat stat --json -o r.json -e page-faults "$line" make_calls -- "$program" $kind
	is "$kind call: the CPU executes it once the thread has enabled a shadow stack" \
		"$out, $(cat $corruption_count)" 'int3 4, call 4, call 4, 0'
	is "$kind call: its row has the earlier hit, and is incomplete" "$(jq -r "$row" r.json)" '1 true'
	json_is "$kind call: the span around its restart is unmeasured" r.json \
		'.probes[1] | "\(.hits) \(.measured) \(.unmeasured.disarmed)"' '3 2 1'
done
# Linux 7.3 would push to the shadow stack here, which the simulation does not allow.
run probestat stat --json -o r.json -e page-faults "$line" -- "$program" indirect traced
is 'a call whose breakpoint another tracer keeps is left to the kernel' \
	"$out, $(cat $corruption_count)" 'int3 4, int3 4, int3 4, 2'
rmmod probestat_test_shadow_stack
finish
