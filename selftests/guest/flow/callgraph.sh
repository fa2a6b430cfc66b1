#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Random call graphs with every function probed, against an emulator's trace of each instruction.
# For more of them: CALLGRAPH_SEEDS=500 selftests/run guest/flow/callgraph.sh
# needs: pmu
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"
. "$TESTS/harness/tree.sh"

program=$PROGRAMS/callgraph

run_stat callgraph 0 -e instructions:u 'g[0-9]*_[0-9]*' -- "$program"
is "the probed program's output is unchanged" "$out" "$(cat "$program.output")"
jq -r '.probes[] | .events["instructions:u"] as $event |
	[.name, .hits, .measured, ($event | .sum, .self, .min, .max | . // 0)] | join(" ")' r.json |
	sort >got
note "$(awk '{ hits += $2; measured += $3 }
	END { print NR " functions, " hits " calls, " hits - measured " unwound" }' got)"
check 'calls, instructions and self cost equal the trace' diff "$program.truth" got

run_stat 'callgraph with --tree' 0 --tree -e instructions:u 'g[0-9]*_[0-9]*' -- "$program"
list_paths r.json >got
note "$(wc -l <got) call paths"
check "each call path's calls, instructions and self cost equal the trace" diff "$program.paths" got
finish
