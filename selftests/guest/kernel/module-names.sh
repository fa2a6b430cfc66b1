#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The functions of a loaded module: their names, their variables from its .ko, and its unloading.
# needs: stock x86_64 once long
# modules: probestat_test_names
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"

module=probestat_test_names
ko=$GUEST/$module.ko
workload="echo 3 >/sys/module/$module/parameters/run"

probestat plan -o plan -k "$ko" --kernel "names_duplicate@$module#2 amount"
refuses 'a plan for a module that is not loaded' 'no function names_duplicate' \
	probestat stat --plan plan -- true
load_module $module

probestat stat --json -o r.json -e off-cpu --kernel "names_*@$module" -- sh -c "$workload"
json_is 'a glob has a row for each function of a module, and numbers static namesakes' r.json \
	"[.probes[] | \"\(.name | sub(\"$module\"; \"M\")) \(.measured)\"] | join(\", \")" \
	'names_call_other_file 3, names_duplicate@M#1 3, names_duplicate@M#2 6, names_forbidden 0, names_scale 3, names_sleep 3'
json_is 'a glob gives a blacklisted function a row with the reason' r.json \
	'.probes[3] | [.status, (.reason | test("blacklist"))]' '["refused",true]'
json_is 'a call that sleeps for 20 ms has that time off the CPU' r.json \
	'.probes[5].events["off-cpu"].min > 15e6' true
refuses 'a blacklisted function that is named' 'cannot probe names_forbidden: .*blacklist' \
	probestat stat --kernel names_forbidden -- true
refuses 'a function that is only inlined' 'cannot probe names_inlined: it is inlined everywhere' \
	probestat stat -k "$ko" names_inlined -- true
refuses 'a named variable without debug information' 'give -k the vmlinux or the .ko' \
	probestat stat --kernel 'names_scale factor' -- true
refuses 'the file of a module after -x' 'give it to -k' probestat stat -x "$ko" names_scale -- true

probestat trace --json -o t.json -e page-faults -k "$ko" \
	--kernel 'names_scale request->size request->label:string factor names_total $retval' -- \
	sh -c "$workload"
is "a .ko gives a function's parameters, members, strings, globals and result" \
	"$(jq -sc 'map([.vars[]])' t.json)" \
	'[[1,"round",-3,100,-3],[2,"round",-3,100,-6],[3,"round",-3,100,-9]]'

probestat stat --json -o r.json -e page-faults --plan plan --kernel 'names_scale $arg2:s32' -- \
	sh -c "$workload"
json_is 'a plan holds a kernel function, and --kernel adds another' r.json \
	'[.probes[] | [.measured, .vars[].sum]]' '[[6,12],[3,-9]]'

run probestat stat --json -o r.json -e page-faults --kernel names_scale -- \
	sh -c "$workload && rmmod $module"
is 'a probed module can be unloaded' "$status" 0
json_is 'the row of an unloaded module keeps its calls, and says so' r.json \
	'.probes[0] | [.measured, .status, .reason]' '[3,"incomplete","its module was unloaded"]'
like 'the table says that the module was unloaded' "$(probestat report r.json)" \
	'^names_scale .*its module was unloaded'
like 'CSV says that the module was unloaded' "$(probestat report --csv r.json)" \
	'names_scale,.*incomplete'
finish
