#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --slowest and -g with intervals, background sessions and each format of trace.
# needs: once
. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/slow-calls

mkfifo input
probestat stat -e page-faults --json -o intervals.json -I 100 --slowest 1 -g serve \
	-- "$program" phases <input &
exec 3>input
wait_until grep -q '"time"' intervals.json
exec 3>&-
wait
is 'each interval has its own slowest calls' \
	"$(jq -sc '[.[].probes[0].slowest[] | [.events["page-faults"], .stack[1].function]]' \
		intervals.json)" '[[9,"main"],[4,"main"]]'

cp "$program" program
id=$(probestat start -e page-faults --slowest 2 -g -x ./program 'touch name:string' -a)
./program signal
rm program
run probestat stop "$id" --json -o stopped.json
json_is 'stop unwinds a signal handler of a program that has exited and is deleted' stopped.json \
	'.probes[0].slowest[] | [.vars[], (.stack[] | select(.file == "slow-calls.c").function)]' \
	'["signal","touch","inner_inlined","outer_inlined","serve","handle_signal","main"]'

trace() {
	run probestat trace -e page-faults -g -o - "$@" jump_indirectly -- "$program" indirect
}
trace
like 'a text record is followed by its frames' "$(echo "$out" | tr '\n\t' '|>')" \
	'page-faults=6\|>jump_indirectly slow-calls.c:[0-9]+\|>main slow-calls.c:[0-9]+\|'
trace --csv
like 'CSV has the frames in its last column' "$(echo "$out" | tr '\n' '|')" \
	',page-faults,stack\|.*,6,"jump_indirectly slow-calls.c:[0-9]+;main [^,]*\|$'
trace --chrome
is 'a Chrome event has the frames among its arguments' \
	"$(echo "$out" | jq -r '.traceEvents[0].args.stack[1].function')" main

refuses '-g without --slowest' 'add --slowest' probestat stat -g serve -- "$program"
refuses '--slowest with only points' 'every probe is a point' \
	probestat stat --slowest 1 serve%entry -- "$program"
refuses '--slowest with --csv' 'use --json' probestat stat --slowest 1 --csv serve -- "$program"
refuses '--stack-size without -g' 'only to -g' probestat trace --stack-size 8K serve -- "$program"
refuses 'a --stack-size above the limit' '1K to 1M' \
	probestat trace -g --stack-size 2M serve -- "$program"
finish
