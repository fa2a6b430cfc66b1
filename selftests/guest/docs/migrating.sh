#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every probestat command of Documentation/migrating.rst. The guest's idle seconds take no time.
# needs: pmu once
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"

cp "$PROGRAMS/server" "$PROGRAMS/solver" .
grep '^  probestat ' "$PROGRAMS/migrating.txt" >commands
tried=0

# run_documented TEXT [OPTIONS]: runs the page's one command that has TEXT, with JSON going to
# r.json.
run_documented() {
	local command

	command=$(grep -F -- "$1" commands | sed "s/ -[a-z-]/ ${2---json -o r.json}&/")
	rm -f r.json
	run eval "$command"
	is "$1" "$status $(echo "$command" | wc -l)" '0 1'
	tried=$((tried + 1))
}

select_probe() {
	echo "(.probes[] | select(.name == \"$1\"))"
}

faults='.events["page-faults"]'

run_documented '-r 3'
json_is "a group's modifier applies to its events, in each run of -r" \
	r.json '.probes[0].events | [keys, .["page-faults:u"].runs]' \
	'[["instructions:u","page-faults:u"],[40,40,40]]'

run_documented --per-thread
json_is '--per-thread has a group for each thread' \
	r.json '[.probes[0].groups[].events["minor-faults"].sum] | sort' '[10,30]'

run_documented %sdt_solver
json_is 'a region between markers in two functions has its faults, by argument' r.json \
	"[.probes[0].groups[] | [.key[\"\$arg1\"], .measured, $faults.min, $faults.max]] | sort" \
	'[[1,3,2,2],[2,3,3,3]]'

run_documented type=0
json_is 'a counter given by type and config counts' \
	r.json '.probes[0] | [.measured, .events.z.min > 0]' '[20,true]'

run_documented %begin
json_is 'one reading at each point' r.json "[.probes[] | $faults.hist[][2]]" '[1,1,1,1,1]'
json_is 'five faults between the statements' r.json \
	"$(select_probe main@server.c:37)$faults.sum - $(select_probe main@server.c:36)$faults.sum" 5
json_is 'readings rise' r.json ".probes | sort_by($faults.sum) | map(.name) | join(\" \")" \
	'%begin main%entry main@server.c:36 main@server.c:37 %end'

run_documented 36..37
json_is 'the range of lines has five faults' r.json ".probes[0]$faults.sum" 5

run_documented '--by tid'
json_is '--by tid has a group for each thread' \
	r.json "[$(select_probe parse).groups[] | [.hits, $faults.sum]] | sort" \
	'[[10,10],[10,30]]'

./server on >/dev/null &
PID=$!
sleep 1
run_documented '-d 20'
json_is 'a call a second for 20 seconds' r.json '.probes[0].hits | . >= 19 and . <= 21' true
run_documented duration_time
is 'duration_time has a histogram for each interval' \
	"$(jq -s 'length == 2 and all(.probes[0] | .measured > 0 and
		([.events.duration_time.hist[][2]] | add) == .measured)' r.json)" true
check 'the program survives -d' kill $PID

run_documented --kernel
json_is 'a kernel function has a histogram, with a call for each of at least 40 faults' r.json \
	'.probes[0] | .measured >= 40 and ([.events["wall-clock"].hist[][2]] | add) == .measured' true

run_documented %sdt_server
json_is "the marker's hits are grouped by its argument" \
	r.json '[.probes[0].groups[] | [.key["$arg1"], .hits]] | sort' '[[1,10],[3,10]]'

run_documented 'list functions'
json_is "list functions has the function's line" r.json '.[] | select(.name == "parse") | .line' 13
run_documented 'list lines'
json_is 'list lines marks a line with code' r.json '.[] | select(.line == 15) | .code' true
run_documented 'list vars'
json_is "list vars has the parameter's type" \
	r.json '.[0] | [.name, .type]' '["request","struct request *"]'
run_documented --dry-run ''
like '--dry-run shows the site of a line' "$out" '^  point .* server.c:16$'

run_documented parse%entry
json_is '%entry counts every call' r.json '.probes[0].hits' 20

run_documented trace
is 'trace records the arguments and the return value' \
	"$(jq -c '[.vars[]]' r.json | uniq -c | xargs)" '10 [1,get,2] 10 [3,put,6]'

run_documented 'page-faults parse --'
json_is 'stat counts the faults of each call' \
	r.json ".probes[0]$faults | [.min, .max, .sum]" '[1,3,40]'

is 'no command is left out' $tried "$(wc -l <commands)"
finish
