#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A sample goes to the file that was mapped when it was taken.
# needs: x86_64|arm64 once
# shellcheck disable=SC2016
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/annotate/lib/members.sh"

loader=$PROGRAMS/sampled-loader first=$PROGRAMS/libfirst.so second=$PROGRAMS/libsecond.so

# Each type has a line.  jq takes a second to start under emulation.
list_touched_types() {
	sed -n 's/.*"struct \([a-z]*\)".*"touched"[^}]*"samples": \([0-9]*\).*/\1 \2/p' r.json |
		sort | xargs
}

# sample_running_loader 'LOADER ARGUMENTS' OPTION: the loader's pid follows OPTION, unless that is
# -a.
sample_running_loader() {
	local pid

	rm -f go waiting
	# shellcheck disable=SC2086
	"$loader" $1 &
	pid=$!
	wait_until test -e waiting
	[ "$2" = -a ] || set -- "$1" "$2" $pid
	shift
	[ -z "$remove" ] || rm "$remove"
	sample_faults r.json "$@" -- sh -c 'touch go; while grep -q ") [^Z]" /proc/$0/stat; do sleep 0.1; done' $pid
	touch go
	wait $pid
}

sample_faults r.json -- "$loader" "$first" 3 "$second" 5 "$first" 7
is 'samples go to each library that is mapped at one address in turn' \
	"$(list_touched_types)" 'first 10 second 5'

sample_faults r.json -- "$loader" hold "$first" fork "$first" 2 thread "$second" 3 exec "$second" 4
is 'samples are attributed across fork, a thread and exec' \
	"$(list_touched_types)" 'first 2 second 7'

cp "$first" gone.so
sample_faults r.json -- sh -c '"$0" ./gone.so 6
	until ls -l /proc/$PPID/fd | grep -q gone.so; do sleep 0.1; done
	rm gone.so; exit 3' "$loader"
is 'a file that is deleted before the report keeps its samples' "$(list_touched_types)" 'first 6'
is "annotate exits with the command's status" "$status" 3

remove=gone.so
cp "$first" gone.so
sample_running_loader "hold ./gone.so wait ./gone.so 4 thread $second 2 wait" -p
is '-p attributes samples to a deleted library and a new one' \
	"$(list_touched_types)" 'first 4 second 2'
remove=
sample_running_loader "wait $first 3 thread $second 2" -t
is '-t follows that thread alone' "$(list_touched_types)" 'first 3'
sample_running_loader "hold $first wait $first 5 exec $second 1" -a
is '-a attributes samples across exec' "$(list_touched_types)" 'first 5 second 1'

run probestat annotate --cpu-event page-faults -c 1 --json -o r.json -- "$loader" "$first" 8
is '--cpu-event attributes samples' "$(list_touched_types)" 'first 8'

# The reader is stopped while the rings of one CPU fill, with mappings and with samples.
arguments=$(for _ in $(seq 320); do echo "$first 2 $second 2"; done)
# shellcheck disable=SC2086
sample_faults r.json --ring-size 64K -- sh -c 'kill -STOP $PPID; "$@"; kill -CONT $PPID' - \
	taskset 1 "$loader" $arguments
json_is 'lost samples and mappings are counted' r.json '[.lost > 0, .lost_maps > 0]' '[true,true]'

run probestat annotate -e page-faults -c 1 frist -- "$loader" "$first" 3
like 'a misspelt type is an error' "$status $(echo "$err" | tail -n 1)" '^125 .*did you mean first'
like 'the whole report precedes the error about a misspelt type' \
	"$err" ' 3 +3 +8 +8 +long( int)? touched;'
finish
