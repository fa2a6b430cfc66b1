#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The verdicts of probestat diff on single runs.
. "$(dirname "$0")/../../harness/tap.sh"

# Two functions of 100 calls, with an exact event and an inexact one.
jq -n 'def cost($mean; $stddev): {sum: ($mean * 100), self: 0, total: ($mean * 100), min: 0, max: 0,
		mean: $mean, stddev: $stddev, p50: 0, p99: 0};
	{format: 1, events: {exact: {exact: true}, clock: {unit: "ns", noise_floor: 5}},
	 probes: [("f", "g") | {name: ., file: "a.c", hits: 100, measured: 100,
		events: {exact: cost(1000; 500), clock: cost(1000; 100)}}]}' >old.json

# check_diff NAME FILTER EXPECTED [OPTION]...: the status, and the lines that are not a plain ok.
check_diff() {
	local name="$1" expected="$3"

	jq "$2" old.json >new.json
	shift 3
	run probestat diff old.json new.json --fail-above 2% "$@"
	is "$name" \
		"$(echo "$status" "$(echo "$out" | grep -E '^not ok|SKIP')" | xargs -d '\n')" "$expected"
}

check_diff 'the same report passes' . '0 '
is '--fail-above prints TAP' "$(echo "$out" | sed -n '1,3p')" 'TAP version 13
1..4
ok 1 f: exact'
check_diff 'a rise of just the limit passes' '.probes[0].events.exact.mean = 1020' '0 '
check_diff 'a fall passes' '.probes[0].events.exact.mean = 1' '0 '
check_diff 'a rise above the limit fails' '.probes[1].events.exact.mean = 1021' '1 not ok 3 g: exact'
run probestat diff old.json new.json
is 'diff without a limit prints a table' "$status $(echo "$out" | sed -n 2p | xargs)" \
	'0 g exact 1,000 1,021 +2.10% 100,000 100,000 0% 100 100'
like 'the table leaves unchanged rows out' "$(echo "$out" | sed 1,3d)" '^Unchanged.*: 3 of 4 rows'
probestat diff --json --fail-above 2 -o diff.json old.json new.json
json_is 'diff --json has the verdicts' \
	diff.json '[.failures, .changes[2].verdict, .changes[2].new]' '[1,"regressed",1021]'
check_diff '-e leaves other events out' '.probes[1].events.exact.mean = 1021' '0 ' -e clock
check_diff 'one run of an inexact event has no verdict' '.probes[0].events.clock.mean = 1500' \
	'0 ok 2 f: clock # SKIP too few runs; use -r'
check_diff 'a rise of the total fails' '.probes[0].events.exact.total = 102001' '1 not ok 1 f: exact'
check_diff '--compare mean passes a rise of the total' '.probes[0].events.exact.total = 102001' '0 ' \
	--compare mean
check_diff 'an inexact total that rose with the calls fails' \
	'.probes[0] |= (.hits = 200 | .measured = 200 | .events.clock.total = 200000)' '1 not ok 2 f: clock'
check_diff 'a rise of p99 passes by default' '.probes[0].events.exact |= (.p99 = 9 | .max = 9)' '0 '
check_diff '--compare p99 fails a rise of p99' '.probes[0].events.exact |= (.p99 = 9 | .max = 9)' \
	'1 not ok 1 f: exact' --compare p99
check_diff '--compare calls fails more calls' '.probes[1] += {hits: 103, measured: 103}' \
	'1 not ok 2 g: exact' --compare calls -e exact
check_diff 'a total that --max-calls cut short is not compared' \
	'.probes[0] |= (.status = "max_calls" | .events.exact.total = 200000)' '0 '
check_diff 'a command that failed fails' '.exit_status = 134' '1 not ok 5 (whole run)'
check_diff 'a command that failed before any call fails' \
	'.exit_status = 1 | .probes = [.probes[0] + {hits: 0, measured: 0}, .probes[1]]' \
	'1 ok 1 f: exact # SKIP not hit in the new report not ok 3 (whole run)' -e exact
check_diff 'a thread that was not followed fails' '.lost_threads = 1' '1 not ok 5 (whole run)'
check_diff 'one call that is unwound fails' '.probes[0] += {measured: 99, unmeasured: {unwound: 1}}' \
	'1 not ok 1 f: exact' -e exact
check_diff 'unfinished calls within the limit pass' \
	'.probes[0] += {measured: 99, unmeasured: {unfinished: 1}}' '0 '
check_diff 'unfinished calls above the limit fail' \
	'.probes[0] += {measured: 97, unmeasured: {unfinished: 3}}' '1 not ok 1 f: exact' -e exact
check_diff 'a probe that became incomplete fails' '.probes[0].status = "incomplete"' \
	'1 not ok 1 f: exact' -e exact
check_diff 'the order of probes and their files do not matter' '.probes |= reverse | .probes[0].file = "b.c"' '0 '
check_diff 'a probe that is gone fails' 'del(.probes[0])' '1 not ok 1 f: exact' -e exact
check_diff 'a probe that is refused fails' '.probes[0] += {status: "refused", hits: 0, measured: 0}' \
	'1 not ok 1 f: exact' -e exact
check_diff 'a probe that is not mapped fails' '.probes[0] += {status: "not_mapped", hits: 0, measured: 0}' \
	'1 not ok 1 f: exact' -e exact
check_diff 'a probe without a measured hit fails' '.probes[0].measured = 0' '1 not ok 1 f: exact' -e exact
check_diff 'a probe that is no longer called is skipped' '.probes[0] += {hits: 0, measured: 0}' \
	'0 ok 1 f: exact # SKIP not hit in the new report' -e exact
check_diff 'a function of the same name in another file is new' '.probes += [.probes[0] | .file = "0.c" | .events.exact.mean = 9999]' \
	'0 ok 1 f: exact # SKIP not measured in the old report' -e exact

jq '.probes[0].name = "f # SKIP" | .probes[0].events.exact.mean = 0' old.json >zero.json
jq '.probes[0].events.exact.mean = 1' zero.json >one.json
run probestat diff zero.json one.json --fail-above 500%
like 'a rise from zero fails, whatever its name' \
	"$status $(echo "$out" | grep ^not)" '^1 not ok 1 f [^#]*$'

jq '.probes[0] += {hits: 0, measured: 0}' old.json >idle.json
run probestat diff -e exact idle.json old.json --fail-above 2%
like 'a function that had no calls and now has some fails' "$out" '^not ok 1 f: exact'

jq 'walk(objects |= with_entries(.key |= sub("^clock$"; "cache-misses"))) |
	.events["cache-misses"] = {noise_floor: 0}' old.json >a.json
jq '.probes[0].events["cache-misses"].mean = 1100' a.json >b.json
run probestat diff a.json b.json --tap
like 'cache misses with a noise floor of 0 are not exact' "$status $(echo "$out" | grep 'f: cache')" \
	'^0 ok .*SKIP too few runs'

jq '. + {kernel: "6.1 x86_64", cpu: "A"}' old.json >a.json
jq '. + {kernel: "6.12 x86_64", cpu: "B\nnot ok 9"}' old.json >b.json
run probestat diff a.json b.json --tap
is 'diff says that the kernel and the CPU differ, and passes' "$status $(echo "$out" | grep differs)" \
	'0 # The kernel differs: 6.1 x86_64 -> 6.12 x86_64
# The CPU differs: A -> B\x0anot ok 9'

refuses 'an unknown statistic' "not 'p95'" probestat diff --compare mean,p95 old.json old.json
jq 'del(.probes[].events.exact)' old.json >new.json
refuses 'a missing event' "new.json has no event 'exact'" probestat diff old.json new.json
jq '.raw = true' old.json >new.json
refuses 'raw values against others' 'only new.json .*--raw' probestat diff old.json new.json
jq '.probes[] += {hits: 0, measured: 0}' old.json >new.json
refuses 'nothing in common' 'nothing to compare' probestat diff old.json new.json --fail-above 2%
refuses 'one file' 'two files' probestat diff old.json
finish
