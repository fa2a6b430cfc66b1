// SPDX-License-Identifier: GPL-2.0
/* Prints the least time of a call of call_leaves(), and of run_long_body(), in nanoseconds. */
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#define CALL_COUNT 10
#ifndef LEAF_COUNT
#define LEAF_COUNT 300
#endif

static volatile int sink;

__attribute__((noipa)) void run_leaf(void)
{
	sink++;
}

__attribute__((noipa)) void call_leaves(void)
{
	for (int i = 0; i < LEAF_COUNT; i++)
		run_leaf();
	sink++;
}

/* 10,000 instructions, and its return. */
__attribute__((noipa)) void run_long_body(void)
{
	asm volatile(".rept 10000; nop; .endr");
}

static __attribute__((noipa)) void return_at_once(void)
{
}

static __attribute__((noipa)) long long time_calls(void (*function)(void))
{
	long long least_ns = LLONG_MAX;

	for (int i = 0; i < CALL_COUNT; i++) {
		struct timespec start, end;
		long long ns;

		clock_gettime(CLOCK_MONOTONIC, &start);
		function();
		clock_gettime(CLOCK_MONOTONIC, &end);
		ns = (end.tv_sec - start.tv_sec) * 1000000000LL + end.tv_nsec - start.tv_nsec;
		if (ns < least_ns)
			least_ns = ns;
	}
	return least_ns;
}

int main(void)
{
	long long leaves_ns, body_ns, empty_ns;

	mlockall(MCL_CURRENT);
	empty_ns = time_calls(return_at_once);
	leaves_ns = time_calls(call_leaves);
	body_ns = time_calls(run_long_body);
	printf("%lld %lld\n", leaves_ns - empty_ns, body_ns - empty_ns);
	return 0;
}
