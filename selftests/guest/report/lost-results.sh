#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The result of a run survives a failed write, and a blocked or closed pipe does not affect the run.
# needs: once stock
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

program=$PROGRAMS/fifo-target
probestat plan -o plan -x "$program" work
mkdir disk
mount -t tmpfs -o size=256k none disk
fill_disk='cat /dev/zero >disk/filler 2>/dev/null; true'

# save_json: copies the JSON on the stderr of the last run to stderr.json.
save_json() {
	printf '%s\n' "$err" | grep -v '^probestat: ' >stderr.json
}

has_lines() {
	[ "$(wc -l <"$1")" -ge "$2" ]
}

has_ended() {
	probestat list sessions | grep -q "^$id .* ended "
}

echo previous >disk/result
run probestat stat --plan plan -e page-faults --json -o disk/result -- sh -c "$program 5x3; $fill_disk"
save_json
json_is 'stat, full disk: the report is on stderr' stderr.json "$FAULTS.sum" 15
is 'stat, full disk: status 125, and the old file is intact' \
	"$status $(cat disk/result)" '125 previous'

run probestat trace --plan plan -e page-faults --csv -o disk/result -- "$program" 5x3
is 'trace, full disk: the header and every record are on stderr' \
	"$status $(echo "$err" | grep -c '^time,') $(echo "$err" | grep -c ',work,')" '125 1 5'

run probestat record -e page-faults -c 1 -o disk/result -- "$program" 5x3
echo "$err" | grep -v '^probestat: ' >samples
is 'record, full disk: status 125' "$status" 125
probestat annotate -i samples --json >from-stderr.json
json_is 'record, full disk: the samples on stderr can be read' \
	from-stderr.json '.samples >= 15' true

run probestat annotate -e page-faults -c 1 --json -o disk/result -- "$program" 5x3
save_json
json_is 'annotate, full disk: the profile is on stderr' \
	stderr.json "[$status, .samples >= 15]" '[125,true]'

id=$(probestat start --plan plan -e page-faults -o disk/result -- "$program" 5x3 2>/dev/null)
wait_until has_ended
kill "$(probestat list sessions --json | jq '.[0].pid')"
check 'start, full disk and SIGTERM: the session ends' wait_until no_session_is_left
refuses 'start, full disk and SIGTERM: stop names the saved report' "/run/probestat/$id.json" \
	probestat stop "$id"
json_is 'start, full disk and SIGTERM: the report is saved' \
	"/run/probestat/$id.json" "$FAULTS.sum" 15
rm "/run/probestat/$id.json"
is 'full disk: no temporary file is left' "$(find disk -type f | sort | tr '\n' ' ')" \
	'disk/filler disk/result '
rm disk/filler

mkdir removed
run probestat stat --plan plan -e page-faults --json -o removed/result -- sh -c "$program 5x3; rmdir removed"
save_json
json_is 'stat, removed directory: the report is on stderr' \
	stderr.json "[$status, $FAULTS.sum]" '[125,15]'

run probestat stat --plan plan -e page-faults -I 20 --json -o disk/result -- sh -c "
	$program 5x3
	until grep -q '\"sum\": *[1-9]' disk/result; do sleep 0.1; done
	$fill_disk
	until grep -q '^{' $tap_dir/err; do sleep 0.1; done
	$program 2x3"
save_json
is 'intervals, full disk: the file and stderr have every call once' \
	"$status $(cat disk/result stderr.json | jq -s 'map(.probes[0].measured) | add')" '125 7'
umount disk

start_fifo_target
echo previous >intervals
start_helper probestat stat --plan plan -e page-faults -I 20 --json -o intervals -p "$target_pid"
request_calls 4x1
check 'intervals appear in an existing file while the session runs' wait_until sh -c \
	'test "$(jq -s "map(.probes[0].measured) | add" intervals)" = 4'
finish_helper KILL
is 'intervals, SIGKILL: the finished ones are kept' \
	"$(jq -s 'map(.probes[0].measured) | add' intervals)" 4
stop_fifo_target

{
	probestat trace --plan plan -e page-faults -o - -- sh -c "echo \$\$ >pid; exec $program 0x1" 2>/dev/null
	echo $? >status
} | head -n 1 >/dev/null
is 'trace, closed pipe: status 125' "$(cat status)" 125
check 'trace, closed pipe: the command has ended' test ! -e "/proc/$(cat pid)"

# The pipe is full from the start, and is read only after the command has been asked to end.
for command in 'stat -I 10' trace; do
	rm -f terminated
	{
		head -c 65536 /dev/zero
		# shellcheck disable=SC2086
		probestat $command --plan plan -e page-faults -d 2 -o - -- sh -c \
			"trap ': >terminated; exit' TERM; $program 5x1 >/dev/null; while :; do sleep 0.1; done" 2>/dev/null
	} | {
		wait_until test -e terminated
		echo $? >status
		cat >/dev/null
	}
	is "$command, blocked pipe: -d ends the session" "$(cat status)" 0
done

# Command substitution waits for every writer of its pipe.
id=$(probestat start --plan plan -e page-faults -- sh -c 'echo ready; exec sleep 1000' 2>log)
like "start of a command: stdout has only the id" "$(echo "$id" | xargs)" '^[0-9]+$'
check "start of a command: the command writes to stderr" wait_until grep -qx ready log
probestat stop "$id" >/dev/null
id=$(TMPDIR=$PWD probestat start --plan plan -e page-faults -- sh -c 'echo ready; exec sleep 1000' 2>&1)
like "start of a command, stderr in the same pipe: only the id" "$(echo "$id" | xargs)" '^[0-9]+$'
check "start of a command, stderr in a pipe: the command writes to a log" \
	wait_until grep -qx ready probestat-*.log
probestat stop "$id" >/dev/null

cp plan plan.copy
refuses 'stat onto its plan' \
	'overwrite the input plan' probestat stat --plan plan -o plan -- "$program"
refuses 'start onto its plan' 'overwrite the input plan' probestat start --plan plan -o plan -a
check 'the plan is intact' cmp plan plan.copy

mkfifo release
run probestat stat --plan plan -e page-faults --json -o r.json -- sh -c "cat release & $program 5x3"
json_is 'a descendant that outlives the command is in the JSON' r.json \
	'[.detached_threads, .probes[0].hits]' '[1,5]'
like 'a descendant that outlives the command is in the table' "$(probestat report r.json)" \
	'outlived the command.*: 1\.'
: >release
run probestat stat --plan plan -e page-faults --json -o r.json -- sh -c "$program 5x3 & wait"
json_is 'a descendant that the command waits for is not reported' r.json .detached_threads null
finish
