#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The helper without privilege, --user, and pids in a namespace.
# needs: once stock
# shellcheck disable=SC2016

# The user that this adds exists only in a mount namespace of its own.
[ "$1" = unshared ] || exec unshare -m "$0" unshared

. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/session.sh"

echo 'testuser:x:4321:4322::/nowhere:/bin/sh' | cat /etc/passwd - >passwd
echo 'guests:x:4323:testuser' | cat /etc/group - >group
chmod 644 passwd group
mount -o bind passwd /etc/passwd
mount -o bind group /etc/group
cp "$PROGRAMS/fifo-target" .
chmod 755 . ..
probestat plan -o plan -x "$PWD/fifo-target" work
chmod 644 plan

run_unprivileged() {
	probestat stat --plan plan -e page-faults --json -o r.json --user testuser -- "$@"
}

run run_unprivileged sh -c 'id -u; id -G; echo $HOME; grep -E "^Cap(Eff|Prm)" /proc/$$/status; ./fifo-target 4x2'
is '--user drops every privilege' "$(echo "$out" | xargs)" \
	'4321 4322 4323 /nowhere CapPrm: 0000000000000000 CapEff: 0000000000000000 done 1'
json_is 'a command under --user is measured' r.json "[.probes[0].measured, $FAULTS.sum]" '[4,8]'
is '--user accepts a uid' \
	"$(probestat stat --plan plan -o /dev/null --user 4321 -- id -un)" testuser
refuses 'an unknown user' "no user 'unknown'" \
	probestat stat --plan plan --user unknown -- ./fifo-target 1x1

refuses 'without privilege, the error says what is needed' 'CAP_SYS_ADMIN.*root' \
	run_unprivileged probestat stat --plan plan -- ./fifo-target 1x1
chmod 666 /dev/probestat
refuses "the device's mode is not enough" 'CAP_SYS_ADMIN.*root' \
	run_unprivileged probestat stat --plan plan -- ./fifo-target 1x1
chmod 600 /dev/probestat
run run_unprivileged probestat doctor
like 'doctor reports the missing privilege' "$out" '^FAIL +privilege'
run run_unprivileged sh -c "cat $DEBUGFS/*/probes"
is 'debugfs is for root' "$status:$out" 1:

id=$(probestat start --plan plan -e page-faults -a)
refuses "a user cannot stop root's session" \
	'permission denied' run_unprivileged probestat stop "$id"
check 'root can stop its session' probestat stop "$id"

run unshare -fp --mount-proc probestat stat --plan plan -e page-faults --by pid --json -o r.json -- \
	sh -c 'echo $$; exec ./fifo-target 3x1 >/dev/null'
json_is "pids are those of the helper's namespace" \
	r.json '.probes[0].groups | map([.key.pid, .hits])' \
	"[[$out,3]]"
refuses "-p does not trust another namespace's /proc" 'another namespace.*--mount-proc' \
	unshare -fp probestat stat work -p 1
finish
