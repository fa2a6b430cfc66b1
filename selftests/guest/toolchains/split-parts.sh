#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The .warm and .cold parts that BOLT makes belong to their function.
# needs: x86_64 once
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"

run_stat 'a function in three parts' 0 -e page-faults 'classify*' -- "$PROGRAMS/split-parts"
json_is 'the parts have no rows, and calls that return from them are measured' r.json \
	'[.probes[] | .name, .measured]' '["classify",3]'
finish
