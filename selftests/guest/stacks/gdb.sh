#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The stack of each slow call equals gdb's backtrace at its entry, in functions and in lines.
# needs: host-root once
# packages: gdb
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/guest/stacks/lib/gdb.sh"

program=$PROGRAMS/slow-calls
printf '%s\n' 'break *touch' commands silent backtrace continue end 'run paths' >script
gdb -q -nx -batch -iex 'set auto-load off' -iex 'set print frame-arguments none' -x script \
	"$program" 2>gdb.err </dev/null | format_gdb_stacks >expected
is 'gdb stops at six calls' "$(wc -l <expected)" 6

run probestat stat -e page-faults --json -o r.json --slowest 6 -g touch -- "$program" paths
json_is "the stacks of the slowest calls equal gdb's" r.json \
	".probes[0].slowest | sort_by(.time)[] | $stack_filter" "$(cat expected)"
finish
