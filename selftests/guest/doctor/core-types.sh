#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# doctor on three core types. A trap costs each a known number of cycles, and none of them counts
# the instructions that a program executes.
# needs: x86_64 stock cpus4 per-arch
# modules: probestat_test_pmu
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/test-pmu.sh"

# shellcheck disable=SC2119
load_test_pmu
probestat doctor --json >d.json
is 'doctor fails on a PMU that miscounts instructions' $? 1
json_is 'doctor names the wrong event on each core type, and no other' d.json \
	'[.checks[] | select(.status == "fail").finding | split(" is ")[0]]' \
	'["instructions on test_big","instructions on test_little","instructions on test_medium"]'
# A trap adds 100, 700 or 250 cycles, and up to 16 of noise.
json_is "doctor reports each core type's own cost of a hit" d.json \
	'[.measurements[] | select(.event == "cycles") | (.hit_cost / 50 | floor) * 50]' '[100,700,250]'
json_is 'doctor checks page faults on each core type' d.json \
	'[.measurements[] | select(.event == "page-faults").routines["nested-faults"].value]' '[32,32,32]'
# A leaf has 16 jnz and a ret. Its caller has a call and a jnz for each of 16 calls, and a ret.
json_is 'doctor finds the true count of branches on each core type' d.json \
	'[.measurements[] | select(.event == "branches") | [.passed, .routines[].value]] | [length, unique[]]' \
	'[3,[true,305,305,17]]'
finish
