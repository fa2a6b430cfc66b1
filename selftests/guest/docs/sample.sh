#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The sample that registers itself with the header alone.
. "$(dirname "$0")/../../harness/tap.sh"

run "$PROGRAMS/count-self"
is 'the sample program succeeds' "$status" 0
like 'the sample program reads a fault for each page' \
	"$out" '^touching 100 pages took 100 page faults and [1-9][0-9]* ns$'
finish
