#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Samples that an arm64 board saved from a stripped program are annotated here.  The fixture is
# what guest/annotate/board.sh records; it stays as it is, so that old files go on working.
# needs: cross
# shellcheck disable=SC2154
. "$(dirname "$0")/../../harness/tap.sh"

samples=$SOURCE/selftests/fixtures/board.samples program=$PROGRAMS_arm64/sampled-board
members='[.types[].members[] | [.name, .offset, .size, .stores]]'
expected='[["unit",0,1,0],["reading",8,8,25],["history",16,100,0],["valid",116,1,0],["gain",116,1,0],["read",120,8,0]]'

run probestat annotate -i "$samples" -x "$program" --json -o r.json sensor
json_is 'samples go to their members with -x' r.json "$members" "$expected"
json_is 'the profile has holes, functions and lines' r.json \
	'[.types[0].holes, .functions[].name, (.lines[] | [(.file | sub(".*/"; "")), .samples])]' \
	'[[{"offset":1,"size":7},{"offset":117,"size":3}],"store",["sampled-board.c",25]]'
like "the board's other files are named" "$err" 'ld-linux.* is not here as it was sampled'
json_is 'samples in missing files are counted' r.json '.reasons.no_binary > 0 and .format == 1' true

path=$(awk '$1 == "file" && /sampled-board/ { print $4 }' "$samples")
install -D "$program" "root$path"
run probestat annotate -i "$samples" --sysroot root --json -o r.json 'struct sensor'
json_is 'samples go to their members with --sysroot' r.json "$members" "$expected"

run probestat annotate -i - -x "$program" <"$samples"
is 'the text shows the layout of the struct' \
	"$(echo "$out" | sed -n '/struct sensor {/,/};/p' | sed 's/^ *//' | tr -s ' ')" \
	"$(cat <<-EOF
		100.0% 25 25 128 struct sensor {
		0 1 char unit;
		1 7 /* hole */
		100.0% 25 25 8 8 long int reading;
		16 100 char history[100];
		/* --- cache line 1, from offset 64 --- */
		116:0 1 unsigned int valid:1;
		116:1 1 unsigned int gain:4;
		117 3 /* hole */
		120 8 int (*read)(int);
		};
	EOF
	)"

run probestat annotate -i "$samples" -x "$program-stripped" --json -o r.json
json_is 'without DWARF nothing is guessed' \
	r.json '[.types, .reasons.no_debug_info >= 25]' '[[],true]'

refuses 'another build' 'matches no sampled file' \
	probestat annotate -i "$samples" -x "$PROGRAMS_arm64/members"
refuses 'a misspelt type' 'did you mean sensor' probestat annotate -i "$samples" -x "$program" sensr
sed '1s/1$/3/' "$samples" >newer
refuses 'a newer format' 'has format 3, not 2' probestat annotate -i newer
sed '$d' "$samples" >short
refuses 'a file that is cut short' 'is damaged at line' probestat annotate -i short
refuses 'a file that holds no samples' 'does not hold samples' probestat annotate -i "$program"
refuses 'a target together with -i' 'taken already' probestat annotate -i "$samples" -- true
refuses 'two events' 'one event' probestat record -o out -e page-faults,cpu-clock -- true
refuses 'record without a file' 'needs -o' probestat record -- true

mkfifo pipe
sed "s|$path|$PWD/pipe|; s|^\(event .*\) page-faults|\1 %1b[2J|" "$samples" >odd
run probestat annotate -i odd
like 'a path that is no file, and an escape in a name' "$status $out" '^0 .* samples of \\x1b\[2J'
finish
