#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The verdicts of probestat diff on reports of several runs.
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"

# make_report FILE ROWS RUNS MEDIAN [EXTRA [REFERENCE]]: each row has 10 calls in each run. The jq
# expressions of $row and $run give the usual call of "clock", what the run's sum has beyond ten
# such calls, and the time of the reference loop. The runs differ by 0.1% steps. "count" is exact.
make_report() {
	jq -n --argjson rows "$2" --argjson runs "$3" '
		def summary($medians; $sums): {sum: ($sums | add), self: 0, total: ($sums | add),
			mean: (($sums | add) / 10 / $runs), stddev: 0, p50: $medians[0], p99: $medians[0],
			runs: $sums, per_run: {self: $sums, total: $sums, p10: $medians, p50: $medians, p99: $medians,
			max: $medians}};
		[range($runs)] as $all |
		{format: 1, exit_status: 0,
		 events: {clock: {unit: "ns", noise_floor: 10}, count: {exact: true}},
		 repeat: {requested: $runs, finished: $runs,
			reference_ns: [$all[] as $run | '"${6:-1000}"']},
		 probes: [range($rows) as $row |
			[$all[] as $run | ('"$4"') * (1 + $run / 1000) | round] as $medians |
			{name: "f\($row)", hits: (10 * $runs), measured: (10 * $runs),
			 per_run: {hits: [$all[] | 10], measured: [$all[] | 10]},
			 events: {clock: (summary($medians;
					[$all[] as $run | 10 * $medians[$run] + ('"${5:-0}"')]) + {error: 10, total_error: (100 * $runs), call_error: 10}),
				count: summary([$all[] | 7]; [$all[] | 70])}}]}' >"$1"
}

# check_gate NAME EXPECTED [OPTION]...: the status, and the rows with a verdict other than ok or noise.
check_gate() {
	local name="$1" expected="$2"

	shift 2
	run probestat diff old.json new.json --fail-above 2% --json "$@"
	is "$name" "$status $(echo "$out" | jq -r '[.changes[] | select(.verdict != "ok" and
		.verdict != "noise") | "\(.probe) \(.event) \(.verdict)"] | join(", ")')" "$expected"
}

make_report old.json 1 10 10000
make_report new.json 1 20 10000
check_gate 'reports with different numbers of runs compare per run' '0 '
make_report new.json 1 10 12000
check_gate 'a rise in every run fails' '1 f0 clock regressed'
is 'ten runs above ten others have a p-value of 2 in 184,756, for two tests' \
	"$(echo "$out" | jq '2 / .changes[0].statistics.mean.p_value | round')" 184756
check_gate '--compare p99 tests the p99 of each run' '1 f0 clock regressed' --compare p99
make_report new.json 1 10 10000 20000
check_gate 'a rise that leaves the fastest calls alone fails' '1 f0 clock regressed'
make_report new.json 1 10 10000 'if $run < 3 then 900000 else 0 end'
check_gate 'three disturbed runs of ten pass' '0 '
make_report new.json 1 10 12000 0 1200
check_gate 'a rise that the reference loop shares passes' '0 '
like 'diff says that the machine was slower' "$out" 'machine was 20.0% slower'
make_report new.json 1 10 15000 0 1200
check_gate 'a rise beyond that of the reference loop fails' '1 f0 clock regressed'

make_report old.json 1 10 100
make_report new.json 1 10 115
check_gate 'a rise within the error bounds passes' '0 '
for file in old.json new.json; do
	jq '.probes[0].events.clock.random_fraction = 0.9' $file >edited.json
	mv edited.json $file
done
check_gate 'the random part of an error bound is left to the test' '1 f0 clock regressed'

make_report old.json 1 10 10000 '$run % 3 * 300000'
make_report new.json 1 10 12000 '$run % 3 * 300000'
check_gate 'the fastest calls show a rise that disturbed sums hide' '1 f0 clock regressed'
make_report old.json 1 10 10000 50000
make_report new.json 1 10 12000
check_gate 'a rise of the fastest calls passes if the sums fell' '0 '

make_report old.json 30 10 'if $row == 7 and $run == 0 then 30000 else 10000 end'
make_report new.json 30 10 'if $row == 7 then 12000 else 10000 end'
check_gate 'one slow run in the old report does not hide a rise' '1 f7 clock regressed'

make_report old.json 1 5 10000
make_report new.json 1 5 12000
check_gate 'five runs suffice for one row' '1 f0 clock regressed'
make_report old.json 30 5 10000
make_report new.json 30 5 '10000 + 2000 * ([$row, 1] | min | 1 - .)'
run probestat diff old.json new.json --fail-above 2%
like 'five runs are too few for 30 rows' "$status $(echo "$out" | grep ' f0: clock')" \
	'^0 ok .* SKIP too few runs'
like 'diff names the number of runs that would suffice' "$out" 'with -r 8 or more'

make_report old.json 30 10 '10000 * (1 + $run % 2)'
make_report new.json 30 10 '(if $row == 7 then 12000 else 10000 end) * (1 + $run % 2)'
check_gate 'one row that rose against the others fails while the speed varies' '1 f7 clock regressed'
run probestat diff old.json new.json
is 'the table has only the row that changed' "$(echo "$out" | grep -o '^f[0-9]* *[a-z]*' | xargs)" \
	'f7 clock'
make_report old.json 6 10 10000
make_report new.json 6 10 'if $row == 0 then 10000 else 5000 end'
check_gate 'a row passes if only the others became faster' '0 '
make_report new.json 6 10 12000
run probestat diff old.json new.json --fail-above 2%
is 'a rise of every row fails' "$status $(echo "$out" | grep -c '^not ok')" '1 6'

make_report old.json 1 2 10000
jq '.probes[0].events.count |= (.runs = [72, 72] | .per_run.total = .runs)' old.json >new.json
check_gate 'an exact event needs no more runs' '1 f0 count regressed' -e count
jq '.repeat += {requested: 3, interrupted: true}' old.json >new.json
check_gate 'an interrupted run fails' '1 ' -e count
jq '.probes[0].events.count.runs = [1]' old.json >new.json
refuses 'too few sums for the runs' 'a number for each run' probestat diff old.json new.json
finish
