#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Running targets: -p follows every thread, old and new, and no other process; -t and -a.
# needs: stock

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

# start_thread_target: sets $threaded_pid and $second, the id of its second thread. It waits on
# descriptor 7.
start_thread_target() {
	rm -f gate tids
	mkfifo gate
	"$PROGRAMS/thread-target" <gate >tids &
	threaded_pid=$!
	exec 7>gate
	wait_until test -s tids
	read -r _ second <tids
}

start_thread_target
start_helper probestat stat --json -o r.json -e page-faults --by tid work -p $threaded_pid
check 'a second process of the program runs during the session' "$PROGRAMS/thread-target"
exec 7>&-
finish_helper
is '-p ends with its target' "$status" 0
json_is '-p does not count another process of the program' \
	r.json '.probes[0] | [.hits, .measured]' '[400,400]'
read -r a b c d <<-END
	$(tail -n 1 tids)
END
json_is 'each thread has its own exact statistics' r.json \
	'.probes[0].groups | map([(.events["page-faults"] | .min, .max), .hits, .key.tid]) | sort' \
	"[[10,10,100,$a],[20,20,100,$b],[30,30,100,$c],[40,40,100,$d]]"

start_thread_target
start_helper probestat stat --json -o r.json -e page-faults work -t "$second"
exec 7>&-
finish_helper
wait $threaded_pid
json_is '-t takes one thread' r.json "[.probes[0].hits, ($FAULTS | .min, .max)]" '[100,20,20]'

start_fifo_target
start_helper probestat stat --json -o r.json -e page-faults --by pid -x "$PROGRAMS/fifo-target" work -a
request_calls 5x2
"$PROGRAMS/fifo-target" 7x3 >/dev/null &
late=$!
wait $late
finish_helper INT
is 'SIGINT ends the session with status 0' "$status" 0
json_is '-a takes processes old and new' r.json \
	'.probes[0].groups | map([.hits, .events["page-faults"].sum, .key.pid]) | sort' \
	"[[5,10,$target_pid],[7,21,$late]]"
request_calls 1x1
check 'the target survives the session' stop_fifo_target
finish
