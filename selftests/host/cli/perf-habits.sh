#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# What a user of perf types, beyond the tables in unit/perf-events.c and unit/perf-options.c.
# shellcheck disable=SC2016

. "$(dirname "$0")/../../harness/tap.sh"

program=$PROGRAMS/fifo-target

refuses 'perf stat record' 'use --json -o FILE' probestat stat record -- "$program"
echo 'probestat-samples 1' >samples
refuses 'report of a sample file' 'probestat annotate -i samples' probestat report samples
printf PERFILE2 >perf.data
refuses 'report of perf.data' 'only perf reads it' probestat report perf.data

is "list events takes perf's name for a kind" "$(probestat list events sw)" \
	"$(probestat list events software)"
refuses 'list events sdt' 'list markers' probestat list events sdt
refuses 'list events metricgroup' '-M NAME=EXPR' probestat list events metricgroup

# The encodings are those of tools/perf/pmu-events for Skylake.
LIBPFM_FORCE_PMU=skl probestat list events --json -o events.json vendor
json_is "list events gives the raw spelling of a vendor's name" events.json \
	'map(select(.name == ("inst_retired.any", "mem_load_retired.l3_miss")).raw)' \
	'["rc0","r20d1"]'
json_is 'the raw spelling of an offcore event has config1' events.json \
	'.[] | select(.name == "offcore_response_0.dmnd_data_rd").raw' \
	type=4/config=0x1b7/config1=0x10001
json_is "list events has each vendor's name once" events.json \
	'length > 200 and length == (map(.name) | unique | length)' true

# An option that the manual abbreviated would become ambiguous when a similar one is added.
for command in $(probestat --help | sed -n '/^COMMAND/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
	probestat "$command" --help
done | grep -oE -- '--[a-z][a-z-]*' | sort -u >options
is 'the commands in the documentation abbreviate no option' \
	"$(grep -ohE '(^|[ /`])probestat [a-z]+ [^`|#]*' "$SOURCE"/Documentation/*.rst \
		"$SOURCE/README.md" | sed 's/ -- .*//' | grep -oE -- ' --[a-z][a-z-]*' | tr -d ' ' |
		sort -u | grep -vxFf options)" ''
finish
