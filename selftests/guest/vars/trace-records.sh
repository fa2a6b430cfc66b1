#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# trace says that a hit has no record only if it has none.
# needs: once
. "$(dirname "$0")/../../harness/tap.sh"

run probestat trace --json -o t.json --cpu-event cpu-clock run_on_cpu exit_in_call \
	-- "$PROGRAMS/flow-migration"
is 'a call that changes CPU has a record, without its counter' \
	"$(jq -cs 'map(.events["cpu-clock"] == null)' t.json)" '[false,false,true,false]'
is 'only the call that never returns is said to have no record' \
	"$(echo "$err" | grep 'no record')" \
	'probestat: exit_in_call: 1 hits have no record (unfinished)'
finish
