#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# diff on measured runs: regressions that the mean hides, variables, metrics and a stored report.
# needs: once stock
. "$(dirname "$0")/../../harness/tap.sh"

# measure FILE MODE [OPTION]...
measure() {
	local file="$1" mode="$2"

	shift 2
	probestat stat --json -o "$file" -e page-faults "$@" -- "$PROGRAMS/hidden-regressions" "$mode"
}

# get_failures OLD NEW [OPTION]...: the gate's status, and its failed tests.
get_failures() {
	run probestat diff --fail-above 2% "$@"
	echo $status "$(echo "$out" | sed -n 's/^not ok [0-9]* //p' | tr '\n' ,)"
}

measure old.json '' handle
measure same.json '' -r 3 handle
is 'one run passes against three of the same code' "$(get_failures old.json same.json)" '0 '
measure new.json calls handle
is 'more calls that are cheaper fail' "$(get_failures old.json new.json)" '1 handle: page-faults,'
is 'more calls pass with --compare mean' "$(get_failures old.json new.json --compare mean)" '0 '
measure new.json unwind handle
is 'expensive calls that longjmp leaves fail' "$(get_failures old.json new.json)" \
	'1 handle: page-faults,'
measure new.json abort handle
is 'a command that aborts fails' "$(get_failures old.json new.json)" '1 (whole run),'

json_is 'a report has the kernel' old.json .kernel "$(uname -rm)"
like 'a report has the CPU' "$(jq -r .cpu old.json)" '^(QEMU|implementer 0x|ARMv7)'
like 'a report has the build-id of the probed file' \
	"$(od -An -v -tx1 -N 4096 "$PROGRAMS/hidden-regressions" | tr -d ' \n')" \
	"474e5500$(jq -r '.binaries[0].build_id' old.json)"

set -- -M 'per_page=page-faults/page_count' -M 'per_call=page-faults/calls' 'handle page_count'
measure old.json calls -r 2 "$@"
json_is 'a variable has a sum for each run' old.json '.probes[0].vars.page_count.runs' '[1000,1000]'
is 'a saved report keeps the runs of a variable' "$(probestat report --json old.json)" "$(cat old.json)"
measure new.json '' "$@"
is 'variables and metrics are gated like events' "$(get_failures old.json new.json)" \
	'1 handle: page-faults,handle: per_call,handle: page_count,'

probestat stat --json -o new.json -r 2 -e page-faults,task-clock step touch fill unused get%entry -- \
	"$PROGRAMS/known-faults"
run probestat diff --json "$PROGRAMS/format-1.json" new.json
is 'a stored report of format 1 compares with a new one' \
	"$(echo "$out" | jq -c '[.changes[] | select(.probe == "touch") | [.statistics.total.old, .verdict]]')" \
	'[[30,"ok"],[4983235,"inconclusive"]]'
finish
