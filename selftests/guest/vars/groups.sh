#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# --by and --if.  programs/requests.c says what the calls are.
# needs: once
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"

run_stat() {
	run probestat stat --json -o r.json -e context-switches,page-faults "$@" serve -- \
		"$PROGRAMS/requests"
}

# check_groups NAME EXPECTED OPTION...: EXPECTED has the keys, the calls and the faults of each
# group.
check_groups() {
	local name="$1" expected="$2"

	shift 2
	run_stat "$@"
	json_is "$name" r.json \
		'[.probes[0].groups[] | [.key[], .measured, .events["page-faults"].sum]] | sort' "$expected"
}

# check_filter CONDITION CALLS FAULTS
check_filter() {
	run_stat --if "$1"
	json_is "--if $1" \
		r.json '.probes[0] | [.hits, .measured, .events["page-faults"].sum // 0]' \
		"[$2,$2,$3]"
}

check_groups '--by groups by an enum and a string' '[["READ","index",50,50],["WRITE","journal",50,100]]' \
	--by kind,name:string
check_groups 'null is a group' '[[null,10,10],[7,90,140]]' --by 'owner->id'
check_groups '--by groups by the return value' '[[-5,10,10],[0,90,140]]' --by '$retval'
check_groups '--by groups by log2 buckets' '[[2048,10,15],[4096,41,61],[8192,18,29]]' \
	--by len:log2 --if 'len > 3000'

run_stat --by i --max-groups 10
json_is 'keys beyond --max-groups share one row' r.json \
	'.probes[0] | [.hits, (.groups | length), (.groups[] | select(.overflow) | .hits)]' '[100,11,90]'

check_filter 'len > 4096' 59 90
check_filter 'kind == WRITE && name:string != "index" && !(i >= 10)' 5 9
check_filter 'owner->id != 7' 0 0
check_filter 'owner->id == 8 || i == 10' 1 2
check_filter '$retval < 0' 10 10
check_filter 'page-faults >= 3' 25 75

run probestat trace --json -o t.json -e page-faults --if 'page-faults == 2 && i < 12' 'serve i' \
	-- "$PROGRAMS/requests"
is 'trace shows only the slow calls' "$(jq -sc 'map(.vars.i)' t.json)" '[2,6,10]'

probestat plan -o plan -e page-faults --if 'page-faults >= 3' -x "$PROGRAMS/requests" serve
run probestat stat --plan plan --json -o r.json -e task-clock,page-faults -- "$PROGRAMS/requests"
json_is "a plan's counter is found by name" r.json '.probes[0].hits' 25
refuses "a run without the event of the plan's filter" page-faults \
	probestat stat --plan plan -e task-clock -- "$PROGRAMS/requests"
finish
