#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The helper decodes a file's own bytes, whatever else probes it, and survives its modification.
# needs: once stock

. "$(dirname "$0")/../../harness/tap.sh"

TRACING=/sys/kernel/tracing

cp "$PROGRAMS/shared-site" program
checksum=$(./program)
sites=$(probestat plan -n -x ./program mix_value)
probestat plan -o expected.plan -x ./program mix_value

# check_resolution NAME: the results equal those with no other probe.
check_resolution() {
	is "$1: the same sites" "$(probestat plan -n -x ./program mix_value 2>&1)" "$sites"
	probestat plan -o actual.plan -x ./program mix_value
	check "$1: the same plan" cmp expected.plan actual.plan
	run probestat stat -e page-faults --json -o r.json mix_value -- ./program
	is "$1: the program's output" "$status $out" "0 $checksum"
	json_is "$1: every call is measured" r.json '.probes[0] | [.hits, .measured]' '[100,100]'
}

id=$(probestat start -e page-faults -a -x ./program mix_value)
check_resolution 'beside a system-wide session'
probestat stop "$id" >/dev/null

[ -e $TRACING/uprobe_events ] || mount -t tracefs nodev $TRACING
for offset in $(echo "$sites" | sed -n 's/.* program+\(0x[0-9a-f]*\) .*/\1/p' | sort -u); do
	echo "p:true_bytes/at_$offset $PWD/program:$offset" >>$TRACING/uprobe_events
done
check 'uprobe_events are enabled' sh -c "echo 1 >$TRACING/events/true_bytes/enable"
check_resolution 'beside uprobe_events'
echo 0 >$TRACING/events/true_bytes/enable
: >$TRACING/uprobe_events

run probestat stat -e page-faults --json -o r.json -x ./program mix_value -- true
json_is 'a probe that is not mapped names its file' r.json '.probes[0] | [.status, .binary]' \
	"[\"not_mapped\",\"$PWD/program\"]"
like 'the table names the file that is not mapped' \
	"$(probestat report r.json)" "not mapped.* $PWD/program"

# The program is restored before the probes are removed, so that the kernel can unregister them.
run probestat stat -e page-faults --by caller --json -o r.json mix_value -x ./program -- \
	sh -c "./program; cat '$PROGRAMS/fifo-target' >program; cat '$PROGRAMS/shared-site' >program"
is 'a rewritten program: exit status' "$status" 0
json_is 'a rewritten program: the calls are kept' r.json '.probes[0].hits' 100
like 'a rewritten program: its callers are offsets' "$(cat r.json)" '"program\+0x[0-9a-f]+"'
finish
