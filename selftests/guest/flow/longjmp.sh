#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A longjmp() out of a tail call is no return, even if the caller then jumps to the return address.
# needs: x86_64|arm64 stock per-arch
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

for program in flow-longjmp flow-longjmp-static; do
	run_stat $program 0 -e page-faults forward_call -- "$PROGRAMS/$program"
	check_row forward_call '5 +5 unwound'
done
run_stat 'setjmp() in another file' 0 -e page-faults -x libflow-forward forward_call \
	-- "$PROGRAMS/flow-longjmp-library"
check_row forward_call '5 +5 unwound'
finish
