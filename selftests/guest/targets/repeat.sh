#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# -r and --warmup: the command runs several times in one session.
# needs: once stock
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

program=$PROGRAMS/fifo-target
probestat plan -o plan -x "$program" work
export program

# repeat OPTIONS SCRIPT: runs SCRIPT, in which $n is the number of the run, and saves r.json.
repeat() {
	: >count
	# shellcheck disable=SC2086
	run probestat stat $1 --plan plan -e page-faults --json -o r.json -- \
		sh -c 'echo >>count; n=$(wc -l <count); '"$2"
}

repeat '--warmup 2 -r 3' '$program $n"x"$((6 - n))'
is 'the command runs for --warmup and for -r, without progress in a file' \
	"$status $(wc -l <count) $err" '0 5 '
json_is 'each measured run has its own sum, and warm-up runs have none' r.json \
	"[$FAULTS.runs, $FAULTS.sum, .probes[0].per_run.hits, .probes[0].hits]" '[[9,8,5],22,[3,4,5],12]'
json_is 'each run has its own percentiles and maximum' r.json \
	"$FAULTS.per_run | [.p50, .p99, .max]" '[[3,2,1],[3,2,1],[3,2,1]]'
is 'a saved report keeps its runs' "$(probestat report --json r.json)" "$(cat r.json)"
# The sample standard deviation of 9, 8 and 5 is 2.082, and their mean 7.333.
like 'the table has the spread between runs' "$(probestat report r.json)" '^work +12 .* \+-28\.4%'

repeat '-r 3' 'test $n = 2 && exit 7; $program 2x1'
json_is 'a later run does not hide one that failed' r.json \
	"[.exit_status, $FAULTS.runs]" '[7,[2,0,2]]'
like 'the run that failed is named' "$status $err" '^7 .*run 2 of 3 ended with exit status 7'

echo 3x2 >input
repeat '--warmup 1 -r 2' 'exec $program' <input
json_is 'each run reads all of a file on stdin' r.json "$FAULTS.runs" '[6,6]'

repeat '-r 2' 'grep -h "^Sig[BI]" /proc/self/status; ls /proc/self/fd'
expected=$(sh -c 'grep -h "^Sig[BI]" /proc/self/status; ls /proc/self/fd')
is 'each run inherits the signals and descriptors that it would unprobed' "$out" "$expected
$expected"

repeat '-r 2 -d 0.2' 'exec sleep 3600'
json_is '-d ends each run' r.json '[.exit_status, .repeat.finished]' '[0,2]'

repeat '-r 5' '$program 2x1; if test $n = 3; then kill $PPID; exec sleep 3600; fi'
json_is 'a signal leaves the finished runs in the report' r.json \
	"[(.repeat | del(.reference_ns)), $FAULTS.runs]" '[{"requested":5,"finished":2,"interrupted":true},[2,2]]'

rm r.json
repeat '--warmup 2 -r 2' 'kill $PPID; exec sleep 3600'
like 'a signal during the warm-up ends the session' "$status $(ls) $err" 'nothing was measured'

: >count
run "$PROGRAMS/ctrl-c" ready probestat stat -r 9 --plan plan -e page-faults -- sh -c \
	'echo >>count; $program 2x1; test $(wc -l <count) = 1 || { echo ready; exec sleep 3600; }'
like 'a terminal shows progress' "$out" 'run 1 of 9'
like 'Ctrl-C reports the finished runs' "$out" '1 of 9 runs and part of another, exit status 130'

printf '#!/bin/sh\n$program 2x1; rm $0\n' >once
chmod +x once
run probestat stat -r 3 --plan plan -e page-faults --json -o r.json -- ./once
json_is 'a launch that fails leaves the finished runs in the report' r.json \
	"[.exit_status, $FAULTS.runs]" '[127,[2]]'

refuses '-r without a command' 'launched command' probestat stat -r 2 --plan plan -p $$
refuses '-r with -I' 'drop -I' probestat stat -r 2 -I 10 --plan plan -- true
refuses '-r with --max-calls' 'later runs' probestat stat -r 2 --max-calls 1 --plan plan -- true
finish
