#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Fetching changes no count of instructions or page faults, in the call or in one around it.
# needs: pmu
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"

# get_counts PROGRAM ARGUMENT...: through a plan, with which stat fetches variables that are no
# keys.
get_counts() {
	local program="$PROGRAMS/$1"

	shift
	probestat plan -o plan -x "$program" "$@" &&
		probestat stat --json -o r.json -e instructions,page-faults --plan plan -- "$program" &&
		jq -c '.probes[] | [.measured, (.events[] | .min, .p50)]' r.json
}

for program in values values-O0; do
	baseline=$(get_counts "$program" entry strings changes)
	like "$program is measured" "$baseline" '^\[5,[1-9]'
	is "$program counts the same with variables" "$(get_counts "$program" --if 'global < 0' \
		--by global 'entry a p->v p->name:string' 'strings endless:string bad:string' \
		'changes $retval')" "$baseline"
done

baseline=$(get_counts requests serve dirty)
like 'nested calls are measured' "$baseline" '^\[100,[1-9]'
is 'an outer call counts the same' \
	"$(get_counts requests serve 'dirty pages next_page:string')" "$baseline"
finish
