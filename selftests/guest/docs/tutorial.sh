#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Every command of Documentation/tutorial.rst, and what the page says that each shows.
# needs: pmu once
. "$(dirname "$0")/../../harness/tap.sh"

cp "$PROGRAMS/indexer" "$PROGRAMS/indexer-fixed" .
sed -n 's/^  \$ //p' "$PROGRAMS/tutorial.txt" >commands
while read -r command; do
	run eval "$command" </dev/null
	is "$command" "$status" 0
	printf '%s\n%s\n' "$out" "$err" >>seen
done <commands

check_output() {
	check "$1" grep -qE "$2" seen
}

check_output 'profile suggests the hot function first' '^  probestat stat -x [^ ]*/indexer get_entry '
check_output 'the table has every call' '^get_entry +2,400 +instructions'
check_output 'the tree gives most of the cost to the calls from add_link' '^ *8[0-9.]+% +400 .* get_entry$'
check_output 'the slowest call has the last link' '^#1 .*https://example.org/399'
check_output "the slowest call's stack has its caller" '^ +add_link indexer.c:[0-9]+$'
check_output 'the fix saves nine tenths' '^get_entry +instructions .* -9[0-9.]+%'
finish
