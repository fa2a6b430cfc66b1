#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# profile gives each kind of code its page faults, and the commands that it suggests work.
# needs: x86_64|arm64 once
. "$(dirname "$0")/../../harness/tap.sh"

# The path needs quotes, as do the arguments and the names of the overloads.
program="$PWD/it's here/profile-faults"
mkdir "it's here"
cp "$PROGRAMS/profile-faults" "$PROGRAMS/libprofiled.so" "it's here"
line=$(grep -n 'the hottest line' "$PROGRAMS/profile-faults.txt" | cut -d: -f1)

run probestat profile -e page-faults --json -o p.json -- "$program" '' "a b'c"
is 'profile succeeds' "$status" 0
jq -r '(.functions[] | "function \(.samples) \(.name) \(.file | sub(".*/"; ""))"),
	(.files[] | "file \(.samples) \(.file | sub(".*/"; ""))"),
	(.lines[0] | "line \(.samples) \(.line)"),
	"sums \([.samples, ([.functions[].samples] | add), ([.files[].samples] | add)] | unique | length)",
	"command \(.stat_command)"' p.json >rows
rows=$(cat rows)
is 'overloads and a stripped function have their own rows, hottest first' \
	"$(head -n 3 rows | sed 's/sub_[0-9a-f]*/sub_ADDRESS/')" \
	'function 900 Pool::fill(char volatile*, int) profile-faults
function 800 sub_ADDRESS libprofiled.so
function 700 Pool::fill(char volatile*, long) profile-faults'
like 'a library has a row among the files' "$rows" '^file 80[0-9] libprofiled.so$'
like 'anonymous code has a row' "$rows" '^function 60 \[anonymous\] \[anonymous\]$'
like 'the vDSO has a row' "$rows" '^function 5[01] \[vdso\] \[vdso\]$'
like "the kernel's faults on user memory have a row" "$rows" '^function 40[0-9] \[kernel\] '
like 'the hottest line has its faults' "$rows" "^line 900 $line\$"
like 'the functions and the files each add up to the samples' "$rows" '^sums 1$'

# check_stat_table NAME: $err has the calls and the faults of the three hottest functions.
check_stat_table() {
	is "$1" "$status $(echo "$err" | grep -cE \
		'^(Pool::fill.*int\) +3 .* 900|sub_[0-9a-f]+ +1 .* 800|Pool::fill.*long\) +1 .* 700) ')" \
		'0 3' || note "$err"
}

run eval "$(sed -n 's/^command //p' rows)"
check_stat_table 'the suggested stat command measures the hottest functions'

run probestat record -e page-faults:pp -c 1 -o samples -- "$program" '' "a b'c"
run probestat profile -i samples
like 'profile -i reads the samples of record' "$out" '% +800  sub_[0-9a-f]+ \(libprofiled.so\)$'
like 'the text explains the name of a stripped function' "$out" '^sub_ADDRESS is a function without'
run eval "$(echo "$out" | sed -n 's/^  probestat/probestat/p')"
check_stat_table 'the plan that is suggested for saved samples measures the hottest functions'

refuses 'stat without a probe points to profile' 'probestat profile' probestat stat -- true
refuses 'a probe for profile' 'samples every function' probestat profile main -- true
finish
