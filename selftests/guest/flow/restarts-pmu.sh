#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The traps of an instruction that is restarted are all removed from the spans around it.
# needs: pmu once
. "$(dirname "$0")/../../harness/tap.sh"

instructions='.probes[0].events.instructions | [.min, .max, .sum]'
probestat stat --json -o alone.json -e instructions run_loads -- "$PROGRAMS/flow-restarts"
json_is 'a caller of faulting instructions is measured' alone.json '.probes[0].measured' 7
probestat stat --json -o nested.json -e instructions run_loads 'load_*' \
	-- "$PROGRAMS/flow-restarts"
json_is "probes on faulting instructions do not change their caller's instructions" nested.json \
	"$instructions" "$(jq -c "$instructions" alone.json)"
finish
