#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# profile -g gives each call path its page faults, in a program without frame pointers.
# needs: x86_64|arm64 per-arch
. "$(dirname "$0")/../../harness/tap.sh"

# The ring holds every sample, however late the recorder reads it.
set -- -g -e page-faults -c 1 --ring-size 16M
run probestat profile "$@" --folded -o live -- "$PROGRAMS/profile-stacks"
is 'profile -g succeeds' "$status" 0
paths=$(cat live)
like 'a stack has recursive and inlined frames' \
	"$paths" '^_start;.*;main;parse_input;parse_input;parse_input;fill_buffer;touch_pages 40$'
like 'a stack passes through the stripped C library' \
	"$paths" '^_start;.*;main;.*qsort.*;compare_items;fill_buffer;touch_pages 30$'
like "a thread's stack is whole" "$paths" '^[^[]*;run_worker;fill_buffer;touch_pages 20$'
# In later C libraries read() tail-calls local functions, whose names are stripped.
like 'a sample in the kernel has the stack of its system call' \
	"$paths" '^_start;.*;main;read_zeroes;([_a-z]*read|sub_[^[]*);\[kernel\] 10$'

run probestat record "$@" -o samples -- "$PROGRAMS/profile-stacks"
run probestat profile -i samples
like 'the text has an indented tree of saved stacks' \
	"$out" '^ *[0-9.]+% +[0-9.]+% +40 {16,}touch_pages \(profile-stacks\)$'
probestat profile -i samples --json -o p.json
json_is 'JSON has stacks innermost first, and they add up to the samples' p.json \
	'[.samples == ([.stacks[].samples] | add), (.stacks[] | select(.samples == 40) |
		.stack[:3][] | "\(.function) \(.file) \(.line)")] | join(",")' \
	'true,touch_pages profile-stacks.c 25,fill_buffer profile-stacks.c 30,parse_input profile-stacks.c 38'

sed '/^node/d' samples >damaged
refuses 'stacks that do not add up to the samples' 'is damaged' probestat profile -i damaged
sed '/^node/d; /^stacks/d' samples >flat
refuses 'folded stacks of samples without stacks' 'has no stacks' probestat profile -i flat --folded
finish
