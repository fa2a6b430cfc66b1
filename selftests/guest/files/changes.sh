#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A probed file is overwritten, truncated, replaced, mapped as data, or has its code copied.
# needs: once x86_64

. "$(dirname "$0")/../../harness/tap.sh"

ROW='.probes[0] | "\(.hits) \(.status)"'

# run_stat SCRIPT: probes multiply() in a new copy of factor, named p, while SCRIPT runs.
run_stat() {
	rm -f p
	cp "$PROGRAMS/factor" p
	run probestat stat --json -o r.json --raw -e page-faults -x ./p multiply -- sh -c "$1"
	out=$(printf %s "$out" | tr '\n' ' ')
}

# check_reason NAME REGEX
check_reason() {
	like "$1" "$(jq -r '.probes[0].reason' r.json)" "$2"
}

# start_reader PROGRAM FILE: runs map-file up to its second call, and sets $reader.
start_reader() {
	rm -f ready input
	mkfifo input
	"$1" "$2" wait <input >differences &
	reader=$!
	exec 3>input
	wait_until test -e ready || fail "map-file maps $2"
}

finish_reader() {
	echo >&3
	exec 3>&-
	wait "$reader"
}

# start_session ARGUMENT...: sets $id.
start_session() {
	id=$(probestat start --raw -e page-faults "$@" 3>&- </dev/null)
}

stop_session() {
	probestat stop --json -o r.json "$id"
}

cp "$PROGRAMS/factor-5" "$PROGRAMS/factor-shifted" "$PROGRAMS/map-file" .

run_stat './p; touch -r p factor-5; cp -p factor-5 p; ./p'
is 'a file overwritten with the same size and mtime runs its own code' "$out" '30 50'
json_is 'the row of an overwritten file has the earlier calls' r.json "$ROW" '1 incomplete'
check_reason 'the row says that the file was overwritten' 'file was modified'
like 'the table shows that a saved row is incomplete' "$(probestat report r.json)" \
	'incomplete: the file was modified'
like 'CSV shows that a saved row is incomplete' "$(probestat report --csv r.json)" \
	',incomplete,1,1,0,.*the file was modified'
run_stat './p; cp factor-shifted p; ./p'
is 'a file overwritten with another layout runs its own code' "$out" '30 70'

run_stat './p; chmod 700 p; ./p; ln p hard-link; ./p; touch p; ./p; mv p moved; ./moved'
json_is 'chmod, link, touch and rename do not end the counting' r.json "$ROW" '5 armed'

run_stat './p; cp factor-5 new; mv new p; ./p'
json_is 'the row of a replaced file is incomplete' r.json "$ROW" '1 incomplete'
check_reason 'the row says that the file was replaced' 'file was replaced'
run_stat './p; mv p old; cp factor-5 p; ./p'
check_reason 'a file that is moved aside for another counts as replaced' 'file was replaced'

cp "$PROGRAMS/factor" p
start_session -a -x ./p multiply
./p >/dev/null
cp factor-5 p
run probestat stat --json -o r.json --raw -e page-faults multiply -- ./p
is 'new contents run their own code under a second session' "$out" 50
json_is 'the second session counts the new contents' r.json "$ROW" '1 armed'
stop_session
json_is 'the first session does not count the new contents' r.json "$ROW" '1 incomplete'

# The core fails to unregister in a process that has uprobes and maps the page past the end.
cp "$PROGRAMS/factor" p
start_session -a -x ./map-file count_call
outer_id=$id
start_session -a -x ./p multiply
./p >/dev/null
start_reader ./map-file p
: >p
stop_session
finish_reader
is 'truncating a mapped file leaks no uprobe' "$(dmesg | grep -c 'leaking uprobe')" 0
probestat stop -o /dev/null "$outer_id"
cp factor-5 p
run probestat stat --raw -e page-faults multiply -- ./p
is 'a file that is rewritten after truncation runs its own code' "$out" 50

cp map-file reader
start_session -a -x ./map-file count_call
is 'a process that only reads the file sees no breakpoint' "$(./reader map-file)" 0
is 'a process that executes and reads the file sees no breakpoint' "$(./map-file map-file)" 0
stop_session
json_is 'a process that executes and reads the file is counted' r.json "$ROW" '2 armed'

start_reader ./reader map-file
start_session -a -x ./map-file count_call
finish_reader
stop_session
is 'a mapping from before the session gets no breakpoint' "$(cat differences)" 0

start_reader ./map-file map-file
start_session count_call -p "$reader"
finish_reader
stop_session
is 'attaching to a process that maps its own code leaves that mapping alone' "$(cat differences)" 0
check_reason 'the row says that the code is mapped as data' 'as data'

for mode in copy remap; do
	run probestat stat --json -o r.json --raw -e page-faults triple -- "$PROGRAMS/copy-code" $mode
	check_reason "SIGTRAP after a $mode of probed code is explained" 'copy of .*SIGTRAP.*-D'
done
run probestat stat --json -o r.json --raw -e page-faults triple -- "$PROGRAMS/copy-code" trap
json_is "a program's own breakpoint is not taken for a copy" r.json "$ROW" '0 armed'

finish
