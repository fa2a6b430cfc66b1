# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash disable=SC2154
# For the tests of control flow and of sites.

# tabulate_report NAME: checks that r.json accounts for every hit, and keeps a line for each probe
# for `check_row`.
tabulate_report() {
	jq -r '(.probes | map(select(.hits != .measured + ([.unmeasured[]] | add // 0))) | length),
		(.probes[] | (.events | to_entries[0].value) as $event |
		"\(.name)\t\(if .status == "refused" then "refused" else .measured end)" +
		([.unmeasured | to_entries[] | " +\(.value) \(.key)"] | join("")) +
		if .kind == "point" or .measured == 0 then "" else
		"\t\($event.min)..\($event.max)\t\($event.sum)\t\($event.self)" end)' r.json >rows
	is "$1: hits are measured or have a reason" "$(head -n 1 rows)" 0
}

# run_stat NAME STATUS ARGUMENT...: runs `probestat stat`, whose command must exit with STATUS.
run_stat() {
	local name="$1" expected="$2"

	shift 2
	rm -f r.json
	run probestat stat --json -o r.json "$@"
	is "$name: exit status" "$status" "$expected"
	tabulate_report "$name"
	measured=$name
}

# check_row PROBE EXPECTED: the first fields of "MEASURED [+COUNT REASON]..., MIN..MAX, SUM, SELF".
check_row() {
	local name fields got=''

	while IFS='	' read -r name fields; do
		[ "$name" != "$1" ] || got=$fields
	done <rows
	got=$(echo "$got" | sed 's/\t/, /g')
	case $got in "$2, "*) got=$2 ;; esac
	is "$measured: $1" "$got" "$2"
}

# check_same_output NAME STATUS PROBE... -- COMMAND...: as run_stat, and the output is as unprobed.
check_same_output() {
	local unprobed

	unprobed=$(
		while [ "$1" != -- ]; do shift; done
		shift
		"$@" 2>/dev/null
	)
	run_stat "$@"
	is "$1: output" "$out" "${unprobed:-some output}"
}

# check_jumps PROGRAM: one build of flow-jumps.c.
check_jumps() {
	check_same_output "$1" 7 -e page-faults head tail 'jumps_*' is_even is_odd switches interprets \
		has_cold_part leaf_with_cold_part down deep jumper jumped_over sets_jump in_handler \
		interrupted never_returns -- "$PROGRAMS/$1"
	check_row head '20, 4..4, 80, 20'
	check_row tail '21, 3..3'
	check_row jumps_direct '20, 3..3'
	check_row jumps_indirect '20, 5..5'
	check_row jumps_plt '20, 6..6'
	check_row jumps_sometimes '20, 0..2, 20'
	check_row is_even '3, 2..6, 12, 3'
	check_row is_odd '3, 1..5, 9, 3'
	check_row switches '7, 0..5, 15, 12'
	check_row interprets '1, 6..6'
	check_row has_cold_part '7, 1..2, 8'
	check_row leaf_with_cold_part '7, 0..2, 2'
	check_row down '200, 1..200, 20100, 200'
	check_row deep '10000, 1..1, 10000, 1'
	check_row jumper '10 +10 unwound, 2..2'
	check_row jumped_over '10 +10 unwound, 3..3, 30, 10'
	check_row sets_jump '20, 7..7'
	check_row in_handler '11 +5 unwound, 2..2'
	check_row interrupted '11 +5 unwound, 4..4, 44, 22'
	check_row never_returns '0 +1 unfinished'
}

# check_shapes EVENT: each function of flow-shapes costs what its name says.
check_shapes() {
	local event="$1" program="$PROGRAMS/flow-shapes" name names calls

	check_same_output shapes 0 -e "$event" '*_[0-9]*' -- "$program"
	names=$(sed 1d rows | cut -f 1)
	for name in $names; do
		calls=5
		case $name in leaf_3 | multiplies_4) calls=10 ;; esac
		check_row "$name" "$calls, ${name##*_}..${name##*_}"
	done
	check 'at least 9 shapes are probed' test "$(wc -l <rows)" -gt 9

	refuses 'an instruction that has no substitute site' 'starts_refused.*kernel refuses' \
		probestat stat -e "$event" starts_refused -- "$program"
}
