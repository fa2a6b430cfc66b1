#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The .scale and .unit files of an alias: "reads" is in 64 bytes as MiB, "lines" as Bytes.
# needs: x86_64 stock cpus4 per-arch
# modules: probestat_test_pmu

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/test-pmu.sh"

load_test_pmu hybrid=N box_count=1

run probestat stat --json -o r.json --slowest 1 -e reads,lines,operations leaf -- "$operations" leaf:0
json_is 'JSON has the scale and the unit of an alias' r.json \
	'[.events[] | [.unit, .scale, .scaled_unit]]' \
	'[["count",6.103515625e-05,"MiB"],["count",64,"Bytes"],["count",null,null]]'
json_is 'JSON has unscaled counts' r.json '[.probes[0].events[].sum]' '[100000,100000,100000]'

run probestat stat -e reads leaf -- "$operations" leaf:0
like 'a live table is scaled' "$err" '^leaf +100 +reads( +0\.0610 MiB){4}( +6\.10 MiB){2} '

run probestat report --hist r.json
like 'a saved table is scaled' "$out" '^leaf +100 +reads( +0\.0610 MiB){4}( +6\.10 MiB){2} '
like 'the total of a saved table is scaled' "$out" '^\(whole run\) +reads +6\.10 MiB$'
like 'an alias of the core PMUs is scaled' "$out" ' lines +64,000 Bytes .* 6,400,000 Bytes '
like 'a histogram is scaled' "$out" '^ +0\.0[0-9]+ MiB .* 0\.06[0-9]+ MiB '

run probestat report --csv r.json
like 'the CSV header has the scale and the unit' "$out" '^probe,.*,scale,scaled_unit$'
like 'a CSV record has the scale and the unit' "$out" ',reads,count,100000,.*,6.103515625e-05,MiB$'

run probestat report --json -o copy.json r.json
json_is 'a report that is saved again keeps the scale and the unit' copy.json \
	'.events.reads | [.scale, .scaled_unit]' '[6.103515625e-05,"MiB"]'

jq '.probes[0].events.reads |= (.sum *= 2 | .self *= 2 | .total *= 2 | .mean *= 2)' r.json >more.json
run probestat diff -e reads r.json more.json
like 'a diff is scaled' "$out" '^leaf +reads .* 0\.0610 MiB +0\.122 MiB '
sed 's/6.103515625e-05/1/' r.json >other.json
refuses 'a diff of counts with different scales' "another scale for 'reads'" \
	probestat diff r.json other.json

sed 's/"MiB"/"<b>\\u001b"/' r.json >markup.json
run probestat report --html markup.json
like 'a page is scaled, and a unit has no markup or control character' "$out" '>6\.10 _b__<'
finish
