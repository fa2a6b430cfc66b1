#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# On a terminal, stat shows that it is attaching, and erases that before the command runs.
# needs: once
. "$(dirname "$0")/../../harness/tap.sh"

export PROBESTAT_PROGRESS_DELAY=0
set -- probestat stat -e page-faults -x "$PROGRAMS/fifo-target" work -- echo started

run "$PROGRAMS/ctrl-c" 'never shown' "$@"
is 'stat succeeds on a terminal' "$status" 0
like 'attaching is shown, and erased before the command prints' "$(echo "$out" | tr '\r' '|')" \
	'attaching probes \([0-9]+ s\) *\| +\|started'
like 'detaching is shown' "$out" 'detaching probes'

run "$@"
is 'a redirected stderr gets no progress' "$(echo "$err" | grep -c 'ing probes')" 0
finish
