#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# probestat report, on a report of format 1 that every release must read, and on changed copies.
. "$(dirname "$0")/../../harness/tap.sh"

cp "$SOURCE/selftests/fixtures/format-1.json" r.json

run probestat report r.json
table=$out
like 'the table has a function' "$out" '^step +10 +page-faults +5 +5 +5 +5 +50 +0 '
like 'the table has a group' "$out" '^  caller=step ledger.c:40 +10 +page-faults +2 +2 +2 +2 +20 +20 '
like 'the table has a point' "$out" '^get%entry +10 +page-faults '
like 'the table has a function that never ran' "$out" '^unused +0$'
is 'the table is sorted by cost' \
	"$(echo "$out" | grep -Eo '^(step|touch|unused)' | xargs)" 'step touch unused'
like '--hist prints a histogram' "$(probestat report --hist r.json)" '^ +4 +\.\. +7 +10 +#+$'
like '--csv has every column' "$(probestat report --csv r.json)" \
	'^touch,span,ledger.c,13,armed,probe,,20,20,0,,page-faults,count,30,30,30,1,2,1.5,0.5,1,2,'
probestat report --json r.json >again.json
is 'JSON loses nothing' "$(jq --slurpfile old r.json 'contains($old[0])' again.json)" true
probestat report --json -e task-clock,page-faults r.json >chosen.json
json_is '-e chooses and orders the events' chosen.json \
	'.probes[0].events | [keys_unsorted, .["page-faults"].sum]' '[["task-clock","page-faults"],50]'
refuses 'an event that is not there' "no event 'cycles'; it has page-faults, task-clock" \
	probestat report -e cycles r.json

# The table of standard input, read from a file.
print_table() {
	cat >copy.json
	probestat report copy.json 2>&1
}
is 'CRLF and a byte-order mark are accepted' \
	"$({ printf '\357\273\277'; sed 's/$/\r/' r.json; } | print_table)" "$table"
is 'members in another order, and unknown ones, are accepted' \
	"$(jq -S '.later = [1] | .probes[0].later = {}' r.json | print_table)" "$table"
like 'a row without values stays one' \
	"$(jq '.probes[0].events = {}' r.json | probestat report --json - | print_table)" '^step +10$'
is 'a report is read from standard input' "$(probestat report - <r.json)" "$table"
is 'intervals print one after the other' "$(cat r.json r.json | print_table)" "$table
$table"
is 'intervals share one CSV header' "$(probestat report --csv copy.json | grep -c ^probe,)" 1
refuses '--folded of several intervals' 'holds 2 reports' probestat report --folded copy.json

like 'a log2 key is a range' \
	"$(jq '.by = [] | .probes[].groups[].key = {"n:log2": 4096}' r.json | print_table)" '^  n:log2=4096\.\.8191 '

jq '.probes += [range(3000) as $i | .probes[3] | .name = "idle\($i)"]' r.json >many.json
is 'a long report prints whole' "$(probestat report many.json | grep -o 'idle[0-9]*' | wc -l)" 3000

is '--folded prints each caller and callee' "$(probestat report --folded r.json)" 'main;touch 10
step;touch 20
step;fill 30'
is 'without callers, each function is a root' \
	"$(jq 'del(.by, .probes[].groups)' r.json | probestat report --folded - | xargs)" 'touch 30 fill 30'
is 'a cycle loses no cost' "$(sed 's/"main ledger/"touch ledger/g' r.json |
	probestat report --folded - | awk '{ sum += $NF } END { print sum }')" 60
is 'two call sites in one caller are one line' "$(jq '.probes[2].groups += [.probes[2].groups[0] |
	.key.caller = ("fill+0x4", "fill+0x8")]' r.json | probestat report --folded - | xargs)" \
	'main;touch 10 step;touch 20 fill;fill 60 step;fill 30'

jq '.raw = true | .lost_threads = 2 | .interval_ns = 1e8 | .elapsed_ns = 3e8 | .probes = [.probes[0] |
	.hits = 13 | .unmeasured = {unwound: 2, later: 1} |
	.groups = [.groups[0] | .key.caller = (null, -1.5, "null")]]' r.json >rare.json
run probestat report rare.json
like "an interval's heading has its time" "$out" '^probestat: .*\(the 100 ms up to 0.300 s\)$'
like 'a reason that only a later release knows is shown as other' \
	"$out" ' 10 measured, 2 unwound, 1 other$'
is 'keys that are null, a fraction, and a string like null are distinct' \
	"$(echo "$out" | grep -o 'caller=[^ ]*')" \
	'caller=null
caller=-1.5
caller="null"'
like 'the table says that values are raw' "$out" '^Raw values'
like 'the table counts lost threads' "$out" '^Threads that could not be followed.*: 2\.$'
like "CSV has an interval's time" \
	"$(probestat report --csv rare.json)" '^300000000,step,.*,group,-1.5,10,'

jq '.view = "balance" | .by = ["id"] | .probes = [.probes[0, 2] | .groups = [.groups[0] | .key = {id: 1}]] |
	.probes[0].groups += [.probes[0].groups[0] | (.key.id = (2, null)), . + {key: {}, overflow: true}]' \
	r.json >balance.json
is 'a balance says what it leaves out' \
	"$(probestat report balance.json | grep -E '^(2 |Unb|Hits)' | tr -s ' ')" \
	'2 10 0 +10
Unbalanced values: 1 of 2.
Hits left out because their value could not be read: 10.
Hits beyond the limit on groups: 10. Raise --max-groups.'
like 'HTML has the count of unbalanced values' \
	"$(probestat report --html balance.json)" '^Unbalanced values: 1 of 2\.$'

jq '.target = "</title>" | .probes[1].name = "<b x=\"\u001b[2J\">;&"' r.json >odd.json
like 'a name is text on a terminal' "$(probestat report odd.json)" '^<b x="\\x1b\[2J">;& '
like 'a name is text in folded stacks' \
	"$(probestat report --folded odd.json)" '^main;<b x="\\x1b\[2J">:& 10$'
run probestat report --html odd.json
like 'a name is text in HTML' "$out" '<span>&#60;b x=&#34;\\x1b\[2J&#34;&#62;;&#38;<'
is 'no name is markup anywhere in the HTML' "$(echo "$out" | grep -Ec '<b x|</title>')" 1
is 'the HTML refers to no other resource' "$(echo "$out" | grep -Ec 'src=|href="[^#]|url\(|://')" 0
is 'the HTML of a report without a tree has no flame graph' "$(echo "$out" | grep -c 'id="flame"')" 0
like 'the HTML has a table' \
	"$out" '<span>fill</span> <small>ledger.c:[0-9]+</small><td data-v="10.0">10<td data-v="3.0">3<'

printf 'one\n\ttwo\nthree\n' >source.c
jq --arg path "$PWD/source.c" '.view = "lines" | .probes = [.probes[1, 2] | .path = $path] |
	.probes[0] += {name: "f:1", line: 1} | .probes[1] += {name: "f:3", line: 3}' r.json >lines.json
is 'the lines view has the source beside its cost' \
	"$(probestat report -e page-faults lines.json | tail -n 3)" \
	'  20           30  50.0%     1  one
                             2          two
  10           30  50.0%     3  three'
is 'the lines view elides a long gap, and shows a line without values' \
	"$(jq '.probes[1] += {line: 30, status: "not_mapped", hits: 0,
	measured: 0}' lines.json | probestat report -e page-faults - | tail -n 2 | xargs)" \
	'... - - 30 [not mapped: no target loaded this code]'
rm source.c
like 'the lines view says that the source cannot be read' \
	"$(probestat report lines.json)" 'source.c \(cannot be read\)'

# check_refused NAME MESSAGE TEXT
check_refused() {
	printf %s "$3" >bad.json
	refuses "$1" "$2" probestat report bad.json
}
check_refused 'an empty file' 'bad.json is empty' ''
check_refused 'a file that is cut short' 'cut short' "$(head -c 900 r.json)"
check_refused 'a table' 'bad.json:2: not the JSON of a report' "$table"
check_refused 'a trace' 'not a report' '{"time": 1, "probe": "f"}'
check_refused 'a later format' 'format 2.*newer release' '{"format": 2, "probes": [1]}'
while read -r key change; do
	check_refused "$change" "\"$key\" of touch must be" "$(jq ".probes[1] |= ($change)" r.json)"
done <<'EOF'
hits .hits = -1
hits .groups[0].hits = "1"
measured .measured = 21
status .status = "later"
reason .reason = 1
groups .groups = 1
key del(.groups[0].key)
key .groups[0].key.caller = []
key .groups[0].key += {a: 1, b: 2, c: 3, d: 4}
hist .events[].hist = [[1, 1]]
hist .events[].hist = [[2, 3, 1], [1, 1, 1]]
task-clock del(.events["task-clock"])
EOF
refuses 'no such file' 'cannot read absent.json: No such file' probestat report absent.json
refuses 'a directory' 'Is a directory' probestat report .
finish
