#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The board's helper saves the samples of a stripped program.
# host/annotate/board-samples.sh reads such a file.
# needs: board arm64
. "$(dirname "$0")/../../harness/tap.sh"

run probestat record -e page-faults -c 1 -o samples -- "$PROGRAMS/sampled-board-stripped"
is 'record succeeds' "$status" 0
like 'the sample file starts with its format' "$(head -n 1 samples)" '^probestat-samples 2$'
like "the sample file has the program's build-id" \
	"$(cat samples)" '^file 0 5a3b1ed0[0-9a-f]{32} /.*/sampled-board-stripped$'
like '25 faults at the link-time address' "$(cat samples)" '^site [0-9]+ 80000 0 0 19 19$'
finish
