#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The modes that hardware events count when both user and kernel functions are probed.
# needs: pmu stock once

. "$(dirname "$0")/../../harness/tap.sh"

run_stat() {
	run probestat stat --json -o r.json "$@" read_block --kernel vfs_read -- "$PROGRAMS/kernel-calls"
}

run_stat --tree
json_is 'the default events count a kernel function, and it is part of its user caller' r.json \
	'.tree[] | select(.probe == "read_block") | [., .children[0]] |
	map(.events["instructions:uk"].total) | .[0] > .[1] and .[1] > 0' true
is 'the default events need no notice' "$err" ''

run_stat -e instructions
json_is 'an event without a modifier counts only user mode beside a user probe' r.json \
	'[.probes[] | [.name, .events.instructions.max > 0]] | sort' '[["read_block",true],["vfs_read",false]]'
like 'a notice gives the modifiers that count the kernel function' "$err" "'instructions:uk'"

run_stat -e instructions:u
is 'the modifier u needs no notice' "$err" ''
finish
