#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Functions of a stock kernel in each view, alone and beside user functions.
# needs: stock x86_64 once
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"

cp "$PROGRAMS/kernel-calls" prog
stat_json() {
	rm -f r.json
	probestat stat --json -o r.json "$@"
}

stat_json --tree -e page-faults,duration_time read_block -x libc read \
	--kernel __x64_sys_read vfs_read read_zero -- ./prog
json_is 'a user function, its system call and the kernel functions under it are one tree' r.json \
	'[.tree[] | select(.probe == "read_block") | recurse(.children[]) | [.probe, .measured]]' \
	'[["read_block",30],["read",30],["__x64_sys_read",30],["vfs_read",30],["read_zero",30]]'
json_is 'the fault on the buffer is in the total of each level, and the self of the innermost' \
	r.json '[.tree[] | select(.probe == "read_block") | recurse(.children[]) |
	.events["page-faults"] | [.total, .self]] | .[2:]' '[[1,0],[1,0],[1,1]]'

stat_json --by 'caller,$arg3' --if '$arg3 > 1001 && $retval < 1004' --slowest 2 -e duration_time \
	--kernel 'vfs_read $retval' -- ./prog
json_is '--by and --if take $argN and $retval' r.json \
	'[.probes[0].groups[] | [.key["$arg3"], .measured]] | sort' '[[1002,10],[1003,10]]'
like '--by caller names the caller from kallsyms' \
	"$(jq -r '.probes[0].groups[].key.caller' r.json | uniq)" '^ksys_read\+0x[0-9a-f]+$'
json_is '--slowest keeps calls of a kernel function, with their variables' r.json \
	'[.probes[0].slowest[].vars | .["$arg3"] == .["$retval"]]' '[true,true]'
json_is 'the time of a kernel function has an error bound, and the probes an overhead' r.json \
	'[.probes[0].events.duration_time.error > 0, .overhead_ns > 0]' '[true,true]'

probestat trace --json -o t.json -e page-faults --if '$arg3 > 1000' \
	--kernel 'vfs_read $arg3 $retval' 'vfs_read%entry $arg3' 'vfs_read%return $retval' -- ./prog read 1
is 'trace has a record for each call, entry and return' \
	"$(jq -sc 'group_by(.probe) | map([.[0].probe, (.[].vars | .["$retval"] // .["$arg3"])])' t.json)" \
	"$(jq -nc '["", "%entry", "%return"] | map(["vfs_read" + ., 1001, 1002, 1003])')"

busybox ip link set lo up
stat_json -e page-faults --kernel tcp_v4_rcv -- ./prog tcp 20
json_is 'a call in a softirq is unmeasured as interrupt' r.json \
	'.probes[0] | [.measured, .hits > 0, .hits == .unmeasured.interrupt]' '[0,true,true]'
like 'the table gives the reason interrupt' "$(probestat report r.json)" '^tcp_v4_rcv .* interrupt'
like 'CSV gives the reason interrupt' "$(probestat report --csv r.json)" 'tcp_v4_rcv,.*interrupt=[1-9]'

stat_json -e page-faults --kernel handle_softirqs -- ./prog tcp 20
json_is 'the function that begins a softirq is unmeasured as interrupt' r.json \
	'.probes[0] | [.measured, .hits > 0, .hits == .unmeasured.interrupt]' '[0,true,true]'

refuses 'a function that the handlers need' 'cannot probe ktime_get_mono_fast_ns: ' \
	probestat stat --kernel ktime_get_mono_fast_ns -- touch launched
check 'a refusal comes before the command runs' test ! -e launched
refuses '-g on a kernel function' '-g is for probes in user space' \
	probestat trace -g --kernel vfs_read -- ./prog
refuses 'a range in the kernel' 'a range is not possible' \
	probestat stat --kernel vfs_read..vfs_write -- ./prog
finish
