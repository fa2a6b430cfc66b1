#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A probed call that grows the stack faults in the kernel, yet that is the program's own fault.
# needs: x86_64
. "$(dirname "$0")/../../harness/tap.sh"

run probestat stat --json -o r.json -e page-faults,page-faults:u \
	round_of on_stack+6 -- "$PROGRAMS/stack-faults"
is 'stat succeeds' "$status" 0
range='.probes[] | select(.name == "round_of") | .events'
json_is "page-faults counts the emulated call's stack fault" \
	r.json "$range"'["page-faults"] | [.min, .max] | @csv' 2,2
json_is "page-faults:u omits the emulated call's stack fault" \
	r.json "$range"'["page-faults:u"] | [.min, .max] | @csv' 1,1
finish
