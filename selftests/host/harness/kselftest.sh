#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The guest tests install as a kselftest collection, and the kernel's own runner runs them.

. "$(dirname "$0")/../../vm/lib/all.sh"
set +e
. "$(dirname "$0")/../../harness/tap.sh"

need_linux_source
make=(make -s -C "$TOP/selftests" O="$OUT/selftests/x86_64")
check 'the guest tests install' locked "$OUT/selftests/x86_64" "${make[@]}" install \
	INSTALL_PATH="$PWD/installed/probestat"
cp -r "$LINUX"/tools/testing/selftests/{run_kselftest.sh,kselftest} installed
"${make[@]}" emit_tests >installed/kselftest-list.txt
check 'tests that need an exact PMU are not listed' \
	test -z "$(cd "$TOP/selftests" && sed 's|.*:|guest/|' "$OLDPWD/installed/kselftest-list.txt" |
		xargs grep -sl '^# needs:.* pmu')"

run "$VM/run" --package jq --copy installed -- \
	sh -c 'cd installed && ./run_kselftest.sh -t probestat/guest:module/load.sh'
is 'run_kselftest.sh succeeds' "$status" 0
like 'run_kselftest.sh reports the test' "$out" '^ok 1 selftests: probestat/guest: load.sh$'
like 'run_kselftest.sh shows the checks' "$out" '^# ok 1 '
finish
