#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The sample kselftest builds with the kernel's lib.mk.  Under the kernel's runner it passes, fails
# for a program over its budget, and is skipped without the module.

. "$(dirname "$0")/../../vm/lib/all.sh"
set +e
. "$(dirname "$0")/../../harness/tap.sh"

need_linux_source
mkdir -p linux/tools/testing/selftests
cp -r "$LINUX"/tools/testing/selftests/{lib.mk,run_kselftest.sh,kselftest,kselftest*.h} \
	"$TOP/selftests/samples/budget" linux/tools/testing/selftests
cd linux/tools/testing/selftests || exit
check 'the sample builds with lib.mk' make -s -C budget CC=gcc
make -s -C budget emit_tests COLLECTION=budget >kselftest-list.txt
echo timeout=0 >budget/settings
# A regression: each page is read before it is written, which takes a second fault.
sed 's/buffer\[i\] = 1;/buffer[i] = buffer[i] + 1;/' budget/workload.c >regressed.c
gcc -O2 -g -o regressed regressed.c

cat >in-guest <<'END'
cd selftests
run_sample() {
	{
		./run_kselftest.sh
		budget/budget.sh
		echo "status $?"
	} | sed "s/^/$1: /"
}
run_sample passing
cp regressed budget/workload
run_sample regressed
rmmod probestat
run_sample unloaded
insmod "$GUEST/probestat.ko"
END
run "$VM/run" --copy "$PWD" -- sh selftests/in-guest
is 'the guest runs the sample' "$status" 0
like 'the runner passes the sample' "$out" '^passing: ok 1 selftests: budget: budget.sh$'
like 'the sample checks its metric' "$out" '^passing: ok 3 fill_buffer: per_page <= 1$'
like 'the sample exits with 0 within its budget' "$out" '^passing: status 0$'
like 'the runner fails a regression' "$out" '^regressed: not ok 1 selftests: budget: budget.sh # exit=1$'
like 'the sample shows the regressed value' "$out" '^regressed: # 2 <= 1: false$'
like 'the runner skips the sample without the module' "$out" \
	'^unloaded: ok 1 selftests: budget: budget.sh # SKIP$'
like 'the sample gives the reason for the skip in TAP' "$out" '^unloaded: 1\.\.0 # SKIP .*not loaded$'
like 'the sample exits with 4 without the module' "$out" '^unloaded: status 4$'
finish
