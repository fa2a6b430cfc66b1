#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# C++ exceptions, and Go's moving stacks.
# needs: x86_64|arm64 stock per-arch
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

for build in flow-throws flow-throws-clang; do
	check_same_output $build 0 -e page-faults parse cleans passes_through cleans_inline catches \
		-- "$PROGRAMS/$build"
	check_row parse '50 +50 unwound, 2..2'
	check_row cleans '50 +50 unwound, 3..3, 150, 50'
	check_row passes_through '50 +50 unwound, 2..2'
	check_row cleans_inline '50 +50 unwound, 3..3'
	check_row catches '100, 8..17'
done

run_stat 'after --max-calls has retired the first probe' 0 -e page-faults --max-calls 2 \
	called_often throws_once -- "$PROGRAMS/flow-last-throw"
check_row throws_once '0 +1 unwound'

check_same_output go 0 -e page-faults main.outer main.large main.large%entry main.panics main.recovers \
	-- "$PROGRAMS/flow-goroutines"
json_is 'go: a call is one hit, though it starts again' r.json '[.probes[].hits]' '[50,50,50,50,50]'
json_is 'go: calls on a moving stack are paired' r.json \
	'[.probes[] | select(.name != "main.panics") | .measured + (.unmeasured.switched // 0)]' \
	'[50,50,50,50]'
json_is 'go: a panic is not a return' r.json \
	'.probes[] | select(.name == "main.panics") | .measured' 0
finish
