#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Assembly whose page faults are in its name, and instructions that need a substitute site.
# needs: x86_64|arm stock
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

program=$PROGRAMS/flow-shapes
event='page-faults'

check_shapes $event

case $(uname -m) in
x86_64)
	check_same_output 'substitute sites' 0 -e $event exchanges_0+3 stores_vector_0+7 vector_loop_0+2 \
		repeats_0+11 -- "$program"
	is 'substitute sites: each has the hits of its instruction' \
		"$(sed 1d rows | cut -f 2 | sort -n | xargs)" '5 5 5 15'
	;;
*)
	refuses 'Thumb code' 'is_thumb.*-marm' probestat stat -e $event is_thumb -- "$program"
	;;
esac
finish
