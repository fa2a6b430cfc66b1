#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# diff catches a 1% rise in one function's instructions, and passes two runs of the same code.
# needs: pmu once
. "$(dirname "$0")/../../harness/tap.sh"

for name in old:regression same:regression slower:regression-slower; do
	probestat stat --json -o "${name%:*}.json" -e instructions work steady -- "$PROGRAMS/${name#*:}"
done
json_is 'the baseline has 100 and 50 instructions' \
	old.json '[.probes[].events.instructions.max]' '[100,50]'
json_is 'the changed build has 101 and 50 instructions' \
	slower.json '[.probes[].events.instructions.max]' '[101,50]'

run probestat diff old.json same.json --fail-above 0%
is 'two runs of the same code pass' "$status $(echo "$out" | grep -c '^ok')" '0 2'
run probestat diff old.json slower.json --fail-above 0.5%
is 'a rise of 1% fails' "$status" 1
is 'only the changed function fails' "$(echo "$out" | grep 'ok ')" 'ok 1 steady: instructions
not ok 2 work: instructions'
like 'diff prints the size of the rise' "$out" '^# mean 100 -> 101 \(\+1.00%\), total 2,000 -> 2,020 '
finish
