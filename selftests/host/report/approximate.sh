#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every view of a saved report marks an approximate row, and none says that its code did not run.
. "$(dirname "$0")/../../harness/tap.sh"

legend='^A count with a ~ is approximate'
cp "$SOURCE/selftests/fixtures/format-1.json" exact.json
jq '(.probes[] | select(.name == "step" or .name == "unused")).approximate = true' \
	exact.json >marked.json

is 'a report with no approximate row has no legend' \
	"$(probestat report exact.json | grep -c "$legend")" 0
run probestat report marked.json
like 'the table marks an approximate count' "$out" '^step +~10 '
like 'the table marks the groups of an approximate row' "$out" '^  caller=main [^ ]+ +~10 '
like 'the table marks an approximate 0' "$out" '^unused +~0$'
like 'the table does not mark an exact count' "$out" '^touch +20 '
like 'the table has the legend' "$out" "$legend"

jq '.probes += [range(11) as $i | .probes[3] | .name = "idle\($i)" | .approximate = false]' \
	marked.json >idle.json
is 'approximate rows without hits have their own list' \
	"$(probestat report idle.json | grep '[0-9]):$')" \
	'Probed, but not hit (11):
Approximate (~0): not hit, but may have run (1):'

probestat report --json marked.json >again.json
json_is 'JSON keeps approximate' \
	again.json '[.probes[] | select(.approximate).name]' '["step","unused"]'
is 'CSV has the column approximate' "$(probestat report --csv marked.json | awk -F, '
	NR == 1 { for (i = 1; i <= NF; i++) if ($i == "approximate") column = i }
	$column == "true" { print $1 }' | uniq | xargs)" 'step unused'
run probestat report --html marked.json
like 'HTML marks an approximate count' "$out" '<td data-v="10.0">~10<'
like 'HTML has the legend' "$out" "${legend#^}"

run probestat diff -e page-faults exact.json marked.json
like 'diff marks an approximate count' "$out" '^step .* 10 +~10 +approximate$'
like 'diff has the legend' "$out" "$legend"
jq '.probes[0] += {hits: 0, measured: 0, groups: []}' marked.json >zero.json
probestat diff -e page-faults --json exact.json zero.json >diff.json
json_is 'diff does not skip an approximate 0 as no longer called' diff.json \
	'.changes[] | select(.probe == "step") | [.verdict, .approximate]' '["lost",true]'
finish
