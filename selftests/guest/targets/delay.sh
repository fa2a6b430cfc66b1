#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# -D: nothing is probed, counted or sampled until the delay has elapsed.
# needs: once stock
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

HOUR_MS=3600000
program=$PROGRAMS/fifo-target
probestat plan -o plan -x "$program" work

run probestat stat -D $HOUR_MS --plan plan -e page-faults --json -o r.json -- "$program" 5x300
json_is 'stat: no call or event within the delay is counted' r.json \
	'[.exit_status, .probes[0].hits, .events["page-faults"].total]' '[0,0,0]'
like 'stat: a run that ends within the delay is reported' "$err" 'ended within.* -D'
run probestat trace -D $HOUR_MS --plan plan -e page-faults -o - -- "$program" 5x3
is 'trace: no record within the delay' "$status $out" '0 done 1'
run probestat annotate -D $HOUR_MS -e page-faults -c 1 --json -o r.json -- "$program" 5x3
json_is 'annotate: no sample within the delay' r.json .samples 0

start_fifo_target
id=$(probestat start -D $HOUR_MS --plan plan -e page-faults -p "$target_pid")
request_calls 5x3
probestat stop "$id" --json >r.json
json_is 'start returns within the delay, and counts nothing' r.json '.probes[0].hits' 0
stop_fifo_target

# The first interval is printed after the delay. The descendant exists before that.
run probestat stat -D 200 -I 50 --plan plan -e page-faults --json -o intervals -- sh -c \
	"(until test -s intervals; do sleep 0.1; done; echo 4x3) | $program"
is 'stat: calls of a descendant after the delay are exact' \
	"$status $(jq -sc "[(map(.probes[0].measured), map($FAULTS.sum)) | add]" intervals)" '0 [4,12]'

run probestat record -D 200 -d 0.5 -e cpu-clock -o samples -- "$program" 0x1
like 'record: samples are taken after the delay' "$status $err" '^0 probestat: [1-9][0-9]* samples'
finish
