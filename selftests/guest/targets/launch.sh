#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A launched command runs as it would without probestat, and gives it its exit status.
# needs: once stock
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

program=$PROGRAMS/fifo-target
probestat plan -o plan -x "$program" work

run_stat() {
	probestat stat --plan plan -e page-faults "$@"
}

run probestat stat -e page-faults work -- "$program" 5x3
is 'the command has stdout to itself' "$status $out" '0 done 1'
like 'the report is on stderr' "$err" '^ *work .* 5 '
run run_stat --json -o - -- sh -c "$program 5x3 >/dev/null; $program 2x3 >/dev/null; exit 7"
is "the command's exit status is passed on" "$status" 7
echo "$out" >r.json
json_is "the command's children are counted, and -o - is stdout" r.json \
	"[.exit_status, .probes[0].hits, ($FAULTS | .min, .max)]" '[7,7,3,3]'
run run_stat -- sh -c 'kill -USR2 $$'
is 'a fatal signal gives status 128 plus its number' "$status" 140
is 'the command inherits stdin' "$(echo 1x1 | run_stat -o /dev/null -- "$program")" 'done 1'

echo kept >r.json
run run_stat -o r.json -- ./absent
is 'no such command is 127' "$status $(cat r.json)" '127 kept'
run run_stat -- ./plan
is 'a command that is not executable gives status 126' "$status" 126
printf '#!/absent\n' >bad-interpreter
chmod +x bad-interpreter
run run_stat -o r.json -- ./bad-interpreter
is 'a failed exec gives status 127 and no report' "$status $(cat r.json)" '127 kept'
refuses 'a bad output file' 'absent/r' run_stat -o absent/r -- touch ran
run_stat -o absent/r -- touch ran 2>&-
check 'a bad output file keeps the command from starting, even without stderr' test ! -e ran
refuses 'a closed stdout' 'standard output: Bad file' \
	sh -c 'exec probestat stat --plan plan -e cs -o - -- true >&-'
run_stat -o /dev/null -- sh -c 'test ! -e /proc/$$/fd/0' <&-
is 'a closed stdin stays closed' $? 0
refuses 'a full disk' 'No space' run_stat -o /dev/full -- true

inheritance='ls /proc/$$/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; cut -d" " -f19 /proc/$$/stat'
(
	trap '' HUP QUIT
	sh -c "$inheritance" >unprobed 5</dev/null
	probestat trace -o trace -x "$program" work -- sh -c "$inheritance" >probed 5</dev/null
)
is "the command has its caller's descriptors, signals and priority, and none of the helper's" \
	"$(cat probed)" "$(cat unprobed)"

# run_with_sessions N COMMAND...: with N other sessions open. The shell keeps each descriptor that
# it replaces.
run_with_sessions() {
	others=$1
	shift
	case $others in
	0) "$@" ;;
	*) run_with_sessions $((others - 1)) "$@" 3</dev/probestat ;;
	esac
}

check 'the last of 32 sessions works' run_with_sessions 31 run_stat -e task-clock -- "$program" 1x1
refuses 'a 33rd session' 'limit of 32 sessions' run_with_sessions 32 run_stat -- "$program" 1x1

run run_stat --json -o r.json -d 0.2 -- sleep 1000
is '-d ends the command, which is no failure' "$status" 0
start_helper probestat stat --plan plan -e page-faults -o table -- sleep 1000
finish_helper TERM
is 'SIGTERM to the helper ends the command' "$status" 143
check 'the report is written after SIGTERM' grep -q work table
start_helper probestat stat --plan plan -e page-faults -o early-report -- \
	sh -c 'trap "" TERM; : >ignoring; exec sleep 1000'
wait_until test -e ignoring
kill "$helper"
check 'a command that ignores SIGTERM does not hold up the report' wait_until test -s early-report
finish_helper HUP
is 'a second signal is forwarded unchanged' "$status" 129

run "$PROGRAMS/ctrl-c" 'done 1' probestat stat --plan plan -e page-faults -- "$program" 9x2 0x2
is 'Ctrl-C reaches the command' "$status" 130
like 'the report is printed after Ctrl-C' "$out" '^ *work .* 2(\.0+)? '
run "$PROGRAMS/ctrl-c" ready probestat stat --plan plan -e page-faults -- \
	sh -c 'trap "echo handled; exit 3" INT; echo ready; while :; do :; done'
like 'a command that handles Ctrl-C exits with its own status' \
	"$status $(echo "$out" | tr -d '\r\n')" \
	'^3 .*handled'
finish
