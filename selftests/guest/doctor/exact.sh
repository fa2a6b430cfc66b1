#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# doctor on an exact PMU. The leaf is a mov, 16 rounds of 4 instructions and a return. Its caller
# has a mov, 3 instructions for each of 16 calls (2 with faults) and a return.
# needs: pmu stock
. "$(dirname "$0")/../../harness/tap.sh"

probestat doctor --json >d.json
is 'doctor passes on an exact PMU' $? 0
json_is 'doctor measures the default events and page-faults' d.json \
	'[.measurements[].event] | contains(["cycles", "instructions", "duration_time", "page-faults"])' true
json_is 'doctor finds instructions exact, alone and nested' d.json \
	'.measurements[] | select(.event == "instructions") | [.exact, (.routines[] | .value, .bound)]' \
	'[true,1106,0,1106,0,66,0,140,0,140,0]'
# The guest's clock advances 1 ns for each instruction.
json_is "doctor's truth for a time is that of the unprobed routine" d.json \
	'.measurements[] | select(.event == "duration_time") | .routines.nested.expected / 1106 |
		. > 0.97 and . < 1.03' true

run probestat doctor
like "doctor's table shows an exact event" "$out" '^ *instructions +0 +0( +0 \(exact\)){3}$'
finish
