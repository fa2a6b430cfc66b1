#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Probes hide page faults on their own code, but none on data, and they add none.
# needs: once
. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/flow-data-faults
unprobed=$("$program")
note "the first call takes $unprobed faults unprobed, 8 of them on data"

for probes in run_steps 'run_step*'; do
	run probestat trace --json -o t.json -e page-faults "$probes" -- "$program"
	jq -s 'map(select(.probe == "run_steps") | .events["page-faults"])' t.json >faults.json
	note "under $probes: $(jq -c . faults.json)"
	json_is "$probes: a call that faults only on data is exact in a forked child" \
		faults.json '.[1]' 8
	json_is "$probes: a call that faults on code too lacks at most those faults" \
		faults.json ".[0] >= 8 and .[0] <= $unprobed" true
done
finish
