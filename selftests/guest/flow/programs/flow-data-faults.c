// SPDX-License-Identifier: GPL-2.0
/*
 * A forked child calls functions that are too far apart for one fault to map two of them.  Each
 * writes to a page that it shares with the parent, and to a new one.  Prints the faults of the
 * first round, which also faults on the code.
 */
#include <sys/resource.h>
#include <sys/wait.h>
#include <stdio.h>
#include <unistd.h>

#define PAGE 4096
#define STEP_COUNT 4
#define distant __attribute__((noipa, aligned(1 << 17)))

static volatile char shared_pages[2][STEP_COUNT][PAGE] __attribute__((aligned(PAGE)));
static volatile char new_pages[2][STEP_COUNT][PAGE] __attribute__((aligned(PAGE)));

#define DEFINE_STEP(index)                         \
	distant void run_step##index(int round)    \
	{                                          \
		new_pages[round][index][0] = 1;    \
		shared_pages[round][index][0] = 1; \
	}

DEFINE_STEP(0)
DEFINE_STEP(1)
DEFINE_STEP(2)
DEFINE_STEP(3)

distant void run_steps(int round)
{
	run_step0(round);
	run_step1(round);
	run_step2(round);
	run_step3(round);
	__asm__ volatile("");
}

static __attribute__((noipa)) long get_fault_count(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_minflt + usage.ru_majflt;
}

int main(void)
{
	long fault_count;
	int status;

	for (int i = 0; i < 2 * STEP_COUNT; i++)
		shared_pages[i / STEP_COUNT][i % STEP_COUNT][0] = 2;
	if (fork())
		return wait(&status) < 0 || status;

	get_fault_count();
	fault_count = get_fault_count();
	run_steps(0);
	fault_count = get_fault_count() - fault_count;
	run_steps(1);
	printf("%ld\n", fault_count);
	return 0;
}
