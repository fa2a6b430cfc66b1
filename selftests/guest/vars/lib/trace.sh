# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# For tests of variables.

# run_trace NAME ARGUMENT...: runs `probestat trace` into t.json, and t.txt as "PROBE VALUE..."
# lines.
run_trace() {
	local name="$1"

	shift
	run probestat trace --json -o t.json -e page-faults "$@"
	is "$name: exit status" "$status" 0
	jq -r '.probe + " " + ([.vars[] | tojson] | join(" "))' t.json >t.txt
}

# get_values PROBE: what each of its hits fetched, with commas between the hits.
get_values() {
	awk -v probe="$1" '$1 == probe { sub(/^[^ ]* /, ""); printf "%s%s", hits++ ? "," : "", $0 }' t.txt
}
