#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Go programs, from Debian 12's compiler and from the latest, and Rust's strings.
# needs: x86_64 once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

for program in go-results-latest go-results-stripped go-results-pie go-results-cgo; do
	run_stat $program 0 -e page-faults main.subtract main.printResult main.descend \
		-- "$PROGRAMS/$program"
	is "$program: output" "$(echo "$err" | xargs)" '-19 4950 two'
	json_is "$program: every call is counted" r.json '[.probes[].hits] | sort' '[1,2,100]'
done

for program in go-results go-results-latest; do
	# shellcheck disable=SC2016
	run probestat trace --json -o t.json -e page-faults 'main.divide divisor $retval' \
		'main.subtract first $retval' 'main.printText text' -- "$PROGRAMS/$program"
	is "$program: \$retval is the first result, and a string has its length" \
		"$(jq -c '[.vars[]]' t.json | xargs)" '[7,14] [11,-33] [two]'
	# shellcheck disable=SC2016
	refuses "$program: \$retval of a function without results is refused" 'returns no value' \
		probestat trace 'main.printResult $retval' -- "$PROGRAMS/$program"
done

run probestat trace --json -o t.json -e page-faults 'count_letters text' -- "$PROGRAMS/rust_strings"
json_is 'a string slice of Rust ends at its length' t.json .vars.text two
finish
