// SPDX-License-Identifier: GPL-2.0
/*
 * Makes allocations fail in the workers that give a thread its counters, put probes at return
 * addresses and keep the statistics of past threads.
 * needs: debug
 */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client/client.h"
#include "client/faults.h"
#include "tap.h"

#define THREADS 8
#define CALLS 3
#define ROUNDS 24

/* New workers inherit the mark from kthreadd. */
static void enable_thread_faults(const char *thread)
{
	char path[64];

	snprintf(path, sizeof(path), "%s/make-it-fail", thread);
	write_file(path, "1");
}

static void *make_calls(void *unused)
{
	for (int i = 0; i < CALLS; i++)
		if (caller(touch, 1) + jumper(touch, 1) != 2)
			_exit(2);
	return unused;
}

int main(void)
{
	int wrong = 0, without_memory = 0, without_counter = 0, without_return_site = 0;
	char interval[16];

	allow_faults();
	for_each_kernel_thread(enable_thread_faults);
	write_file(FAILSLAB "task-filter", "Y");
	write_file(FAILSLAB "times", "-1");

	for (int round = 1; round <= ROUNDS; round++) {
		int session = start_fault_session(PROBESTAT_TARGET_PROCESS, 0);
		struct probestat_status status = {};
		struct totals totals;
		pthread_t thread;

		snprintf(interval, sizeof(interval), "%d", round);
		write_file(FAILSLAB "interval", interval);
		write_file(FAILSLAB "probability", "100");
		for (int i = 0; i < THREADS; i++) {
			pthread_create(&thread, nullptr, make_calls, nullptr);
			pthread_join(thread, nullptr);
		}
		/* Waits for the workers.  In STOP, a failure makes the core leak a uprobe. */
		get_totals(session, CALLER, &totals);
		write_file(FAILSLAB "probability", "0");
		control(session, PROBESTAT_STOP);
		get_status(session, &status);
		if (round == 1)
			is(status.out_lost_threads, THREADS,
			   "a thread for which every allocation fails is lost once");

		for (int probe = 0; probe < NR_TEST_PROBES; probe++) {
			get_totals(session, probe, &totals);
			wrong += totals.hits != THREADS * CALLS ||
				 totals.measured + totals.all_unmeasured != totals.hits ||
				 (totals.measured && totals.min != 1);
			without_memory += totals.unmeasured[PROBESTAT_NO_MEMORY];
			without_counter += totals.unmeasured[PROBESTAT_NO_COUNTER];
			without_return_site += totals.unmeasured[PROBESTAT_NO_LANDING];
		}
		close(session);
	}
	check(without_memory && without_counter && without_return_site,
	      "%d calls lacked memory, %d a counter and %d a return site", without_memory,
	      without_counter, without_return_site);
	is(wrong, 0, "every call is measured correctly, or has its reason");
	check(is_test_code_unmodified(), "no breakpoint is left");
	return finish();
}
