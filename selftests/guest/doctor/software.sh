#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# doctor --json on every architecture, and its verdict on a count that differs from the truth.
# needs: per-arch stock
. "$(dirname "$0")/../../harness/tap.sh"

faults='.measurements[] | select(.event == "page-faults")'

probestat doctor --json >d.json
is 'doctor --json passes' $? 0
json_is 'doctor --json names the kernel' d.json .kernel "$(uname -rm)"
is 'doctor --json has the versions' "$(jq -r '"probestat \(.version) (ABI \(.abi))"' d.json)" \
	"$(probestat --version)"
json_is 'doctor --json has the CPU, the checks and the time of a hit' d.json \
	'.passed and .hit_ns > 0 and (.cpu | length > 0) and
		([.checks[] | select(.status == "ok").check] | contains(["module", "accuracy"]))' true
json_is 'doctor counts a page fault for each page that a routine touches' d.json \
	"$faults | [.exact, .routines[].value]" '[true,0,0,0,32,32]'

run "$PROGRAMS/ignore-madvise" probestat doctor
like 'doctor fails, and names an exact event whose count is wrong' "$status $(echo "$out" | grep FAIL)" \
	"^1 FAIL +accuracy +page-faults( on [a-z0-9_]+)? is 0, not exactly 32, in the routine 'faults'"

unshare -m sh -c 'mount -t tmpfs none /dev && probestat doctor --json' >d.json
json_is 'doctor --json reports a failed check with its remedy, and no measurements' d.json \
	'[.passed, .measurements, (.checks[] | select(.status == "fail") | .check, (.remedy | test("mknod")))]' \
	'[false,[],"module",true]'
finish
