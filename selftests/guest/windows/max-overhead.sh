#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --max-overhead, in a guest whose clock counts instructions.
# needs: icount once

. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/hot-and-rare
limited='--max-overhead 2% -e task-clock'
# shellcheck disable=SC2086
stat_limited() {
	run probestat stat $limited "$@"
}

# Work left over from booting would be counted as overhead.
sleep 3
unprobed_ns=$("$program" 10 150000 0)
stat_limited --json -o r.json hot rare -- "$program" 10 150000 0
note "unprobed: $unprobed_ns ns; probed: $out ns" "$(probestat report r.json)"
check 'a hot probe slows its target by at most --max-overhead' \
	test "$((out * 100))" -le "$((unprobed_ns * 102))"
json_is 'a hot probe gets windows after its first, and has a coverage' r.json \
	'.probes[0] | [.measured > 400, .hits == .measured, .coverage > 0 and .coverage < 0.05]' \
	'[true,true,true]'
json_is 'a rare probe around a hot one has every call, and no coverage' r.json \
	'.probes[1] | [.hits, .measured, has("coverage")]' '[10,10,false]'
json_is 'self is unknown when a nested probe was not always armed' r.json \
	'[.probes[].events["task-clock"].self]' '[null,null]'

run probestat report r.json
like 'the table gives the coverage of a hot probe, and no share' "$out" '^hot .* - +.*coverage [0-9.]+%'
run probestat report --json r.json
is 'a saved report keeps its coverage' "$out" "$(cat r.json)"
run probestat report --csv r.json
like 'CSV has a column for the coverage' "$out" '^probe,.*,coverage'
like 'CSV gives a coverage of 1 to a rare probe' "$out" '^rare,.*,1\.0$'
run probestat report --assert 'hot: calls <= 1000000' r.json
is 'a budget on the calls of a probe with partial coverage fails' "$status" 1

stat_limited -I 1000 --json -o i.json hot rare -- "$program" 4 50000 200
is 'a call of 200 ms in every second is always measured' \
	"$(jq -s 'map(.probes[1].measured) | add' i.json)" 4
is 'each interval has calls of the hot probe, and its own coverage' \
	"$(jq -s '.[:4] | all(.probes[0] | .measured > 0 and .coverage < 1)' i.json)" true

# shellcheck disable=SC2086
run probestat trace $limited -o trace.txt hot -- "$program" 1 200000 0
check 'trace has fewer records than calls' test "$(wc -l <trace.txt)" -lt 10000
like 'trace gives the coverage of a hot probe' "$err" 'hot was traced for [0-9.]+% of the run'

probestat plan --max-overhead 2% -o hot.plan -x "$program" hot rare
stat_limited --json -o a.json --plan hot.plan -a -- "$program" 2 100000 0
json_is 'a plan on every process is limited too' a.json \
	'[.probes[0].coverage < 1, .probes[1].measured]' '[true,2]'

mkfifo gate
sh -c 'read -r _ <gate; "$0" 2 100000 0 >done; read -r _ <gate' "$program" &
# shellcheck disable=SC2086
id=$(probestat start $limited -x "$program" hot rare -p $!)
echo >gate
wait_until test -s 'done'
probestat stop --json -o s.json "$id"
echo >gate
json_is 'a background session is limited too' s.json \
	'[.probes[0].coverage < 1, .probes[1].measured]' '[true,2]'

refuses 'a limit of 0%' 'max-overhead takes' probestat stat --max-overhead 0% hot -- true
for option in --tree --balance '-r 2'; do
	# shellcheck disable=SC2086
	refuses "--max-overhead with $option" 'max-overhead' probestat stat $limited $option hot -- true
done
finish
