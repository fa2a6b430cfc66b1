/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's fault injection. */
#ifndef SELFTESTS_FAULTS_H
#define SELFTESTS_FAULTS_H

#define FAILSLAB "/sys/kernel/debug/failslab/"

/* Enables fault injection for allocations that may sleep, and opens this thread's fail-nth. */
void allow_faults(void);

/* Fails the @nth allocation or copy in @run.  Returns what is left of @nth, or 0 if it failed. */
int run_failing(int (*run)(void), int nth, int *result);
/* The same for an allocation of a worker's, while @run waits for it. */
int run_failing_in_workers(int (*run)(void), int nth, int *result);

/* @directory is the thread's in /proc. */
void for_each_kernel_thread(void (*visit)(const char *directory));

#endif
