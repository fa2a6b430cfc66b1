#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# profile of a running process whose file is deleted, and the command that it suggests.
# needs: icount once
. "$(dirname "$0")/../../harness/tap.sh"

cp "$PROGRAMS/profile-loop" server
./server &
pid=$!
wait_until grep -q "$PWD/server" /proc/$pid/maps
rm server

run probestat profile -e cpu-clock -d 0.2 -p $pid
like 'the loop is the hottest function of a running process' "$out" '^ *(9[0-9]|100)\.[0-9]% .* count_down \(server\)$'
command=$(echo "$out" | tail -n 1)
is 'the command for a running process limits its overhead' \
	"$command" "  probestat stat --max-overhead 5% -x $PWD/server count_down -p $pid -d 0.2"
run eval "$command"
like 'that command measures calls in the deleted file' "$out$err" '^count_down +[1-9]'
kill $pid
finish
