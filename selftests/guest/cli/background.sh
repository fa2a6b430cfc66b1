#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# start, stop and list sessions, and the live view in debugfs between them.
# needs: once stock

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

# get_field FILE ROW COLUMN: of a table in the session's directory.
get_field() {
	awk -v row="$2" -v name="$3" '
		NR == 1 { sub(/^# */, ""); for (i = 1; i <= NF; i++) if ($i == name) column = i; next }
		column && $0 ~ "(^| )" row "( |$)" { print $column; exit }' "$DEBUGFS/$id/$1"
}

has_ended() {
	probestat list sessions | grep -q "^$id .* ended "
}

probestat plan -o plan -x "$PROGRAMS/fifo-target" work
start_fifo_target
id=$(probestat start --plan plan -e page-faults --cpu-event cpu-clock -p "$target_pid" <&-)
like 'start prints an id, and returns' "$id" '^[0-9]+$'
request_calls 5x3
is 'debugfs has the calls so far' "$(get_field probes work hits)" 5
faults=$(get_field threads "$target_pid" page-faults)
clock=$(get_field cpus 1 cpu-clock)
request_calls 2x50
is 'debugfs has the calls made since the last read' "$(get_field probes work hits)" 7
is "debugfs has each thread's counters" \
	$(($(get_field threads "$target_pid" page-faults) - faults)) 100
check "debugfs has each CPU's counters" test "$(get_field cpus 1 cpu-clock)" -gt "$clock"
check 'debugfs names the counters' grep -q page-faults "$DEBUGFS/$id/counters"

other=$(probestat start --plan plan -e page-faults --json -o saved.json -p "$target_pid")
request_calls 1x4
probestat list sessions --json >list.json
json_is 'list sessions has both running sessions' list.json 'map([.id, .state, .target])' \
	"[[$id,\"running\",\"pid $target_pid\"],[$other,\"running\",\"pid $target_pid\"]]"
kill "$(jq '.[1].pid' list.json)"
wait_until test ! -e "$DEBUGFS/$other"
json_is 'SIGTERM leaves the report in the file of start -o' saved.json "$FAULTS.sum" 4

stop_fifo_target
check 'a session whose target has ended waits for stop' wait_until has_ended
refuses 'a report that cannot be written' 'No space' probestat stop "$id" -o /dev/full
probestat stop "$id" --json >r.json
json_is 'a report that could not be written is kept for the next stop' \
	r.json "[.probes[0].hits, $FAULTS.sum]" '[8,119]'
check 'a successful stop leaves no session' no_session_is_left
refuses 'stop of a session that is gone' "no session $id" probestat stop "$id"

id=$(probestat start --plan plan -e page-faults -o /dev/full -- sh -c "$PROGRAMS/fifo-target 6x2 >/dev/null")
wait_until has_ended
run probestat stop "$id" --csv
like 'start launches a command, and keeps a report that it cannot save' "$out" '^work,.*,6,'

id=$(probestat start --plan plan -a)
kill -KILL "$(probestat list sessions --json | jq '.[0].pid')"
wait_until no_session_is_left
run probestat list sessions
is 'a killed session is not listed' "$status:$out" 0:
refuses "start's errors reach its caller" 'no process' probestat start --plan plan -p "$target_pid"
finish
