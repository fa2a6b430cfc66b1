#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The module leaves a NOP to the kernel if tracefs probes it too.  Only some kernels emulate it.
# needs: pmu
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

program=$PROGRAMS/unusual-steps
tracing=/sys/kernel/tracing

[ -e $tracing/uprobe_events ] || mount -t tracefs none $tracing
echo "p:shared_nop $program:$("$program")" >$tracing/uprobe_events
echo 1 >$tracing/events/uprobes/shared_nop/enable
run_stat 'a NOP with a tracefs uprobe' 0 -e instructions:u run_nop run_nop+4 -- "$program"
check_row run_nop '5, 4..4'
like 'the tracefs uprobe has the same hits' "$(cat $tracing/uprobe_profile)" 'shared_nop +5$'
echo 0 >$tracing/events/uprobes/shared_nop/enable
echo -:shared_nop >>$tracing/uprobe_events
finish
