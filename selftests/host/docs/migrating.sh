#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# perf takes each `perf probe` command of Documentation/migrating.rst; here none of them attaches.
# packages: linux-perf
. "$(dirname "$0")/../../harness/tap.sh"

cp "$PROGRAMS/server" .
sed -n 's/--add/--definition/g; s/^  perf probe //p' "$PROGRAMS/migrating.txt" >commands
while read -r arguments; do
	run eval "HOME=. perf probe $arguments" </dev/null
	like "$arguments" "$status $(echo "$out" | xargs)" '^0 .*parse'
done <commands

# Each site of perf's is ours, or marks a later statement of the line in the same run of it. In
# this program, addresses are offsets.
ours=$(probestat plan --dry-run -x ./server parse:3 | awk '$1 == "point" { print $2 }')
theirs=$(perf probe -x ./server --definition parse:3 | sed 's/.*://')
statements=$(objdump --dwarf=decodedline server |
	awk '$1 == "server.c" && $2 == 16 && $NF == "x" { print $3 }')
like 'parse:3 has one site' "$(echo "$ours" | xargs)" '^0x[0-9a-f]+$'
like "perf has probestat's site for parse:3" "$theirs" "^$ours$"
for site in $(echo "$theirs" | grep -vx "$ours"); do
	like "perf's other site is a statement of the line" "$statements" "^$site$"
	is "probestat's site falls through to perf's other site" \
		"$((site > ours)) $(objdump -d --start-address="$ours" --stop-address="$site" server |
			grep -cE '\s(j[a-z]+|call|ret)\b')" '1 0'
	is "no branch leads to perf's other site" "$(objdump -d server | grep -c " ${site#0x} <")" 0
done
finish
