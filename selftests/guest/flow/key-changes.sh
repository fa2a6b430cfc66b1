#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The module caches a thread's caller keys and its row. Neither outlives what it was derived from.
# needs: x86_64|arm64
. "$(dirname "$0")/../../harness/tap.sh"

run probestat stat --json -o r.json -e page-faults --by caller do_work -- "$PROGRAMS/key-changes" remap
json_is 'a return address has a new caller after its page is mapped again' r.json \
	'[.probes[0].groups[] | "\(.key.caller | split(" ")[0])=\(.hits)"] | sort | join(" ")' \
	'first_caller=10 second_caller=20'

run probestat stat --json -o r.json -e page-faults --by tid do_work -- "$PROGRAMS/key-changes" exec
json_is 'a thread has a new row after exec() changes its id' r.json \
	'[.probes[0].groups[].hits] | sort' '[3,5]'
finish
