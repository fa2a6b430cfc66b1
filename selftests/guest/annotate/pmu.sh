#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Sampling on the overflow of a hardware counter.
# needs: pmu
. "$(dirname "$0")/../../harness/tap.sh"

# Two threads run five million rounds of ten instructions, eight of which are stores.  Each takes a
# cycle.  A debug kernel would throttle a shorter period.
run probestat annotate -e cycles -c 100003 --json -o r.json wheel -- \
	"$PROGRAMS/sampled-spin" 5000000
note "$(jq -c '[.samples, .lost, .throttled, .types[0].samples]' r.json)"
json_is 'a sample for each period' r.json '.samples >= 990 and .samples <= 1020' true
json_is 'eight in ten samples fall on the stored member' r.json \
	'.types[0].members[] | select(.name == "turns") | .stores >= 780 and .stores <= 820' true
json_is 'this PMU is not precise, and the report says so' r.json '.imprecise == .samples' true

run probestat annotate -- "$PROGRAMS/sampled-spin" 2000000
like 'the default is cycles, by frequency' "$err" '^[1-9][0-9,]+ samples of cycles'
finish
