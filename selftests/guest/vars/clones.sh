#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A parameter that GCC removed from a clone is null, since its call site may have a wrong value.
# needs: x86_64 once

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/vars/lib/trace.sh"

run_trace clones 'store_index removed index' 'cube_index removed index' -- "$PROGRAMS/clones"
is 'a removed parameter is null after merged calls, and after a conditional argument' \
	"$(get_values store_index)" 'null 1,null 2,null 3,null 4'
is 'a removed parameter is null in a call that was moved out of a loop' \
	"$(get_values cube_index)" 'null 5,null 6'
finish
