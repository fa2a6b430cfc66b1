#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --by caller names the caller in the source, for inlined functions and for tail calls.
# needs: x86_64|arm64 stock per-arch
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

# get_call FUNCTION: the caller on the line whose comment names FUNCTION.
get_call() {
	echo "$1 flow-callers.c:$(grep -n "/\* from $1 " "$PROGRAMS/flow-callers.txt" | cut -d : -f 1)"
}

# check_callers PROBE EXPECTED: each caller with its hits, sorted.
check_callers() {
	json_is "$measured: the callers of $1" r.json ".probes[] | select(.name == \"$1\") |
		[.groups[] | \"\(.key.caller)=\(.hits)\"] | sort | join(\", \")" "$2"
}

inlined="$(get_call call_inlined)=1, $(get_call inlined_middle)=1"
jumps="$(get_call jump_indirectly)=1, $(get_call jump_to_work)=2, $(get_call main)=1"

run_stat 'unprobed callers' 0 -e page-faults --by caller inlined_leaf inlined_leaf%entry do_work \
	do_work%entry -- "$PROGRAMS/flow-callers"
check_callers inlined_leaf "$inlined"
check_callers inlined_leaf%entry "$inlined"
check_callers do_work "forward_call=1, $jumps"
check_callers do_work%entry "forward_call=1, $jumps"

run_stat 'probed callers' 0 -e page-faults --by caller do_work 'jump_*' \
	-x libflow-forward forward_call -- "$PROGRAMS/flow-callers"
check_callers do_work "forward_call flow-forward.c:6=1, $jumps"
finish
