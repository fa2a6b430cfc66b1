#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A plan does not depend on how many processes make it.
. "$(dirname "$0")/../../harness/tap.sh"

# Enough functions for worker processes, with tail calls, loops to the entry and a refusal.
awk 'BEGIN {
	for (i = 0; i < 3000; i++) {
		printf ".type f%d, @function\nf%d: .cfi_startproc\n", i, i
		if (i % 3 == 0)
			printf "dec %%edi; jnz f%d\n", i
		if (i % 5 == 0)
			printf "test %%esi, %%esi; jz f%d\n", (i * 7 + 1) % 3000
		if (i % 100 == 99)
			print ".byte 0x06"
		printf "ret\n.cfi_endproc\n.size f%d, . - f%d\n", i, i
	}
}' >many.s
gcc -shared -nostdlib -o many.so many.s

first_cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
check 'a glob is planned on all CPUs' probestat plan -o parallel.plan -x ./many.so 'f*'
check 'a glob is planned on one CPU' \
	taskset -c "$first_cpu" probestat plan -o serial.plan -x ./many.so 'f*'
check 'the plans from one CPU and from all are identical' cmp serial.plan parallel.plan
finish
