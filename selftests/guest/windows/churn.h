/* SPDX-License-Identifier: GPL-2.0 */
/* The body of churn.c and churn-long.c. */
#pragma once

#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/client.h"
#include "tap.h"

static struct {
	atomic_bool is_finished;
	atomic_long fork_count;
	atomic_long failure_count;
} *shared;

/* Yields in every call, so that many are open at a window's edge. */
static long recurse(long depth)
{
	if (!depth)
		return usleep(100);
	return (depth & 1 ? caller(recurse, depth - 1) : jumper(recurse, depth - 1)) + 1;
}

static void *make_calls(void *unused)
{
	for (int depth = 0; depth < 6; depth++)
		shared->failure_count += caller(recurse, depth) != depth;
	return nullptr;
}

static long exec_self(long unused)
{
	execl("/proc/self/exe", "churn", "child", nullptr);
	_exit(1);
}

static long exit_process(long unused)
{
	_exit(0);
}

/* The child ends inside a probed call, or returns from one that it did not enter. */
static long fork_child(long round)
{
	pid_t child = fork();

	if (!child && round % 3)
		jumper(round % 3 == 1 ? exec_self : exit_process, 0);
	return child;
}

[[noreturn]] static void run_target(void)
{
	for (long round = 0; !shared->is_finished; round++) {
		pthread_t thread;
		pid_t child;
		int status;

		pthread_create(&thread, nullptr, make_calls, nullptr);
		child = caller(fork_child, round);
		make_calls(nullptr);
		if (!child)
			_exit(0);
		shared->failure_count += waitpid(child, &status, 0) != child || status;
		pthread_join(thread, nullptr);
		shared->fork_count++;
	}
	_exit(0);
}

/* Returns the number of windows that it opened. */
static int change_windows(int session, __u64 *seed)
{
	struct probestat_window requests[2 * NR_TEST_PROBES] = {};
	struct probestat_windows windows = {
		.size = sizeof(windows),
		.flags = get_random(seed) % 4 ? 0 : PROBESTAT_WINDOWS_SWEEP,
		.windows = { (uintptr_t)requests, 2 * NR_TEST_PROBES, sizeof(*requests) },
	};
	int opened = 0;

	/* DISABLE comes first, so that each ENABLE starts a new window. */
	for (int i = 0; i < 2 * NR_TEST_PROBES; i++) {
		bool enables = i >= NR_TEST_PROBES && get_random(seed) % 4;

		requests[i] = (struct probestat_window){
			.probe = i % NR_TEST_PROBES,
			.op = enables ? PROBESTAT_WINDOW_ENABLE : PROBESTAT_WINDOW_DISABLE,
			.max_hits = get_random(seed) % 12,
			.max_drain_hits = get_random(seed) % 12,
			.duration = get_random(seed) % 4 * 2000000,
		};
		opened += enables;
	}
	if (request(session, PROBESTAT_SET_WINDOWS, &windows))
		err(1, "cannot set the windows");
	usleep(get_random(seed) % 8000);
	return opened;
}

static bool has_measured_all(int session)
{
	struct totals totals = { .measured = 1 };

	for (int probe = 0; probe < NR_TEST_PROBES && totals.measured; probe++)
		get_totals(session, probe, &totals);
	return totals.measured;
}

static int run_churn(int argc, long window_count)
{
	int session = argc > 1 ? -1 : open_session(), status;
	struct probestat_config config = { .flags = PROBESTAT_CONFIG_WINDOWS };
	__u64 seed = get_setting("SEED", 1);
	struct totals totals;
	pid_t target;

	if (argc > 1)
		return caller(recurse, 3) != 3;
	shared = mmap(nullptr, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
		      -1, 0);
	target = fork();
	if (!target) {
		close(session);
		run_target();
	}
	if (configure(session, config) ||
	    add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0) ||
	    add_test_probes(session) || add_target(session, PROBESTAT_TARGET_PROCESS, target) ||
	    control(session, PROBESTAT_START)) {
		shared->is_finished = true;
		errx(1, "cannot start a session");
	}
	for (long opened = 0; opened < window_count || shared->fork_count < 6 ||
			      (opened < 100 * window_count && !has_measured_all(session));)
		opened += change_windows(session, &seed);
	shared->is_finished = true;
	waitpid(target, &status, 0);
	control(session, PROBESTAT_STOP);

	is(status + shared->failure_count, 0, "targets work as unprobed while windows change");
	for (int probe = 0; probe < NR_TEST_PROBES; probe++) {
		get_totals(session, probe, &totals);
		note("%ld forks; probe %d: %llu hits, %llu measured, %llu disarmed",
		     (long)shared->fork_count, probe, totals.hits, totals.measured,
		     totals.unmeasured[PROBESTAT_DISARMED]);
		check(totals.measured && totals.hits == totals.measured + totals.all_unmeasured,
		      "each hit of probe %d in a window has one outcome", probe);
		is(totals.unmeasured[PROBESTAT_UNWOUND], 0,
		   "probe %d misses no exit at a window's edge", probe);
	}
	return finish();
}
