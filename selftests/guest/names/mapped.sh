#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# With -p, the file that is probed is the one that is mapped, whatever is at its path.
# needs: host-root once stock
# shellcheck disable=SC2016,SC2119
. "$(dirname "$0")/../../harness/tap.sh"
. "$TESTS/harness/flow.sh"
. "$TESTS/harness/session.sh"

# The program tells when it has started, and then waits for a line.
start_target() {
	rm -f started go
	mkfifo go
	"$@" "$PWD/started" <go >/dev/null &
	target=$!
	exec 3>go
	wait_until test -e started
}

check_target() {
	start_helper probestat stat --json -o r.json -e page-faults before_library -x libcopies work -p $target
	echo >&3
	finish_helper
	is "$1: exit status" "$status" 0
	tabulate_report "$1"
	measured=$1
	check_row before_library 1
	check_row work '10, 1..1'
}

mkdir app inside
cp "$PROGRAMS/copies-caller" "$PROGRAMS/libcopies.so" app
cp app/* inside

start_target app/copies-caller
rm app/*
cp "$PROGRAMS/copies" app/copies-caller
cp "$PROGRAMS/libversions.so" app/libcopies.so
check_target replaced

start_target unshare -m sh -c 'mount -o bind inside app && exec app/copies-caller "$0"'
check_target 'mount namespace'

mkdir layers
mount -t tmpfs none layers
mkdir layers/upper layers/work
cp -r inside layers/lower
start_target unshare -m sh -c 'mount -t overlay -o "$0" none app && exec app/copies-caller "$1"' \
	lowerdir=layers/lower,upperdir=layers/upper,workdir=layers/work
check_target overlayfs
umount layers
finish
