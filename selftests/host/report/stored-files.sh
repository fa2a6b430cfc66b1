#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Files with trees, runs, slow calls and stacks, which every release must read.  They are of
# guest/profile/programs/profile-stacks.c, whose three paths touch 40, 30 and 20 pages.
. "$(dirname "$0")/../../harness/tap.sh"

report=$SOURCE/selftests/fixtures/format-1-tree.json
run probestat report --json -o r.json "$report"
is 'a report with a tree, runs and slow calls is read whole' "$(jq -S . r.json)" "$(jq -S . "$report")"
run probestat report --folded -e page-faults "$report"
like 'its tree has the pages of two runs' "$out" '^(parse_input;){3}fill_buffer;touch_pages 80$'

run probestat profile --json -o p.json -i "$SOURCE/selftests/fixtures/format-2.samples"
json_is 'samples of format 2 keep their stacks' p.json \
	'[.samples, ([.stacks[].samples] | add), ([.stacks[].samples] | sort[-3:])]' '[159,159,[20,30,40]]'
finish
