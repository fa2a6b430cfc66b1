#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The views and exports of a saved call tree.
# packages: valgrind
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"

# Each node has a self of "ticks", and half as many "misses"; the rest is derived from those. main
# calls eval, which recurses through call; leaf is also a root, and overflows.
jq -n '
def node($probe; $hits; $self; $children):
	{$probe, $hits, $self, $children, sum: ($self + ([$children[].sum] | add // 0))};
def nested($probe): [.children[] | if .probe == $probe then .sum else nested($probe) end] | add // 0;
def summary($scale): {sum, self, total} | map_values(. / $scale) + {mean: 1, stddev: 0, p50: 1, p99: 1};
def stats: {hits, measured: .hits, events: {ticks: summary(1), misses: summary(2)}};
def add_totals: .total = .sum - nested(.probe) | .children |= map(add_totals);
def finish: {probe} + stats + {overflow, children: (.children | map(finish))};
[node("leaf"; 1; 10; []),
 node("main"; 1; 100; [
	node("leaf"; 2; 4; []),
	node("eval"; 1; 200; [node("call"; 3; 30; [node("eval"; 3; 600; [node("leaf"; 5; 50; [])])])])]),
 node("leaf"; 7; 6; []) + {overflow: true}] | map(add_totals) |
{format: 1, tree: map(finish), probes: ([.[] | recurse(.children[])] | group_by(.probe) | map(
	{name: .[0].probe, file: "prog.c", line: 1} + (. as $nodes |
	reduce ("hits", "sum", "self", "total") as $key ({}; .[$key] = ([$nodes[][$key]] | add)) | stats)))}
' >r.json

print_tree() {
	probestat report "$@" | sed -n '/call path/,$p'
}
is 'the tree is sorted by cost, and a node of exactly 1% is shown' "$(print_tree r.json)" \
	"       calls  ticks  self  misses  call path
98.4%      1    984   100     492  main
88.0%      1    880   200     440    eval
68.0%      3    680    30     340      call
65.0%      3    650   600     325        eval
 5.0%      5     50    50      25          leaf
 1.0%      1     10    10       5  leaf
Hidden: 2 of 8 paths, each under 1% of the tree's ticks. --percent-limit 0 shows all.
(overflow) has 7 calls whose paths exceeded --max-groups, the memory limit or a depth of 1024."
like '--percent-limit 0 shows the overflow node' "$(print_tree --percent-limit 0 r.json)" \
	'^ 0.6% +7 +6 +6 +3  \(overflow\) leaf$'
like '-e chooses the event of the tree' "$(print_tree -e misses r.json)" '^98.4% +1 +492 +50  main$'

probestat report --json r.json >again.json
is 'a tree prints the same after it is saved again' "$(print_tree again.json)" "$(print_tree r.json)"
is 'a tree whose members are in another order is accepted' \
	"$(jq -S . r.json | print_tree -e ticks,misses -)" "$(print_tree r.json)"
is 'a tree is accepted after its rows are reordered' \
	"$(jq '.probes |= reverse' again.json | print_tree -)" "$(print_tree r.json)"
jq '.probes[0].name = "eval" | (.tree[] | recurse(.children[]) | select(.probe == "call")).probe = "eval"' \
	again.json | probestat report --json - >namesakes.json
json_is 'nodes of two probes with one name keep their rows' namesakes.json \
	'[.tree[] | recurse(.children[]) | select(.probe == "eval") | .row]' '[1,0,1]'

is '--folded has the self cost of each path' "$(probestat report --folded r.json)" 'main 100
main;eval 200
main;eval;call 30
main;eval;call;eval 600
main;eval;call;eval;leaf 50
main;leaf 4
leaf 10
(overflow);leaf 6'

is '--function shows callers and callees' "$(probestat report -e ticks --function eval r.json)" '
callers of eval  calls  event  total  self
  main               1  ticks    880   200
  call               3  ticks    650   600

callees of eval  calls  event  total  self
  call               3  ticks    680    30
  leaf               5  ticks     50    50
(overflow) has 7 calls whose paths exceeded --max-groups, the memory limit or a depth of 1024.'

# annotate_export OPTION...: prints "NAME TICKS MISSES" for each function, by callgrind_annotate.
annotate_export() {
	callgrind_annotate --threshold=100 --auto=no "$@" callgrind.out 2>&1 |
		sed -n 's/([ 0-9.]*%)//g; s/^ *\([0-9]*\) *\([0-9]*\) *prog\.c:\([a-z]*\).*/\3 \1 \2/p' | sort
}
list_rows() {
	jq -r --arg key "$1" '.probes[] | [.name, .events[][$key]] | join(" ")' r.json | sort
}
probestat report --callgrind -o callgrind.out r.json
run callgrind_annotate --auto=no callgrind.out
is 'callgrind_annotate reads the export without a warning' "$status:$err" 0:
like "callgrind_annotate has the sum of the table's self costs" "$out" '^1,000 .* 500 .*PROGRAM TOTALS'
is "callgrind_annotate has the table's self costs" "$(annotate_export)" "$(list_rows self)"
is "callgrind_annotate has the table's totals" "$(annotate_export --inclusive=yes)" "$(list_rows total)"

jq 'del(.tree)' r.json >flat.json
is 'an export without a tree has no calls' "$(probestat report --callgrind flat.json | grep -c ^calls=)" 0
refuses '--function without a tree' 'needs a call tree' probestat report --function eval flat.json
refuses '--function of an unknown probe' "no probe 'evl'.*eval" probestat report --function evl r.json
refuses '--tree with --csv' 'has no call tree' probestat stat --tree --csv main -- true
refuses '--percent-limit without --tree' 'only to the text view' probestat stat --percent-limit 2 main -- true
jq '.tree[0].probe = "absent"' r.json >bad.json
refuses 'a node without a row' 'node of absent' probestat report bad.json
jq '.tree[0].children = {}' r.json >bad.json
refuses 'children that are not an array' 'not the JSON of a report' probestat report bad.json

awk 'BEGIN {
	printf "{\"format\": 1, \"probes\": [{\"name\": \"f\", \"hits\": 1, \"measured\": 0}], \"tree\": ["
	for (i = 0; i < 30000; i++) printf "{\"probe\": \"f\", \"hits\": 1, \"measured\": 0, \"children\": ["
	for (i = 0; i < 30000; i++) printf "]}"
	print "]}" }' >deep.json
like 'a tree of depth 30,000 is read, written and printed' \
	"$(probestat report --json deep.json | probestat report - | tail -n 1)" '\[30000\] f'
finish
