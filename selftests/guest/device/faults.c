// SPDX-License-Identifier: GPL-2.0
/*
 * Makes each allocation and each copy in a session's life fail in turn.  The runner finds leaks.
 * needs: debug
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "client/client.h"
#include "client/faults.h"
#include "tap.h"

#define CALLS 2

static int session;
static struct test_sites test_sites;
static struct totals totals[NR_TEST_PROBES];
static int nr_refusals;

static int step_open(void)
{
	session = open_session();
	return session < 0 ? session : 0;
}

static int step_configure(void)
{
	return configure(session, (struct probestat_config){
					  .flags = PROBESTAT_CONFIG_TRACE,
					  .ring_size = 1 << 16,
					  .keys = { PROBESTAT_KEY_CALLER },
				  });
}

static int step_thread_counter(void)
{
	return add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0);
}

static int step_cpu_counter(void)
{
	return add_counter(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK,
			   PROBESTAT_COUNTER_PER_CPU);
}

static int step_probes(void)
{
	return add_probes(session);
}

static int step_sites(void)
{
	return request(session, PROBESTAT_ADD_SITES, &test_sites.request);
}

static int step_target(void)
{
	return add_target(session, PROBESTAT_TARGET_PROCESS, 0);
}

static int step_start(void)
{
	return control(session, PROBESTAT_START);
}

static int step_calls(void)
{
	for (int i = 0; i < CALLS; i++)
		if (caller(touch, 0) || jumper(touch, 0))
			return -EDOM;
	return 0;
}

static int step_stats(void)
{
	return get_totals(session, CALLER, &totals[CALLER]) ?:
		       get_totals(session, JUMPER, &totals[JUMPER]);
}

static int step_stop(void)
{
	return control(session, PROBESTAT_STOP);
}

#define STEP(step) { .name = #step, .run = step_##step }

static const struct step {
	const char *name;
	int (*run)(void);
} steps[] = {
	STEP(open),   STEP(configure), STEP(thread_counter), STEP(cpu_counter),
	STEP(probes), STEP(sites),     STEP(target),	     STEP(start),
	STEP(calls),  STEP(stats),     STEP(stop),
};

#define NR_STEPS (sizeof(steps) / sizeof(*steps))

/* A probe was refused with an errno, or else it has every hit, measured or not. */
static bool is_consistent(const struct totals *totals)
{
	nr_refusals += !!totals->error;
	if (totals->error)
		return totals->error == ENOMEM && !totals->hits;
	return totals->hits == CALLS && totals->measured + totals->all_unmeasured == CALLS;
}

typedef int injector(int (*run)(void), int nth, int *result);

/* A whole session, with one failure in @failing_step.  A failed call must work when repeated. */
static bool run_session_with_fault(const struct step *failing_step, injector *inject, int nth,
				   bool *injected)
{
	bool good = true;

	for (const struct step *step = steps; step < steps + NR_STEPS; step++) {
		int result = -ENOMEM;

		if (step == failing_step)
			*injected = !inject(step->run, nth, &result);
		if (result == -ENOMEM || result == -EFAULT || result == -ENFILE)
			result = step->run();
		if (result)
			note("fault %d in %s: %s gives %s", nth, failing_step->name, step->name,
			     strerror(-result));
		good &= !result;
	}
	close(session);
	return good && is_consistent(&totals[CALLER]) && is_consistent(&totals[JUMPER]) &&
	       is_test_code_unmodified();
}

static void inject_each_fault(const struct step *failing_step, injector *inject, const char *where)
{
	bool injected = true, good = true;
	int nth = 0;

	while (injected && good)
		good = run_session_with_fault(failing_step, inject, ++nth, &injected);
	check(good && nth > 1, "a session survives each of %d faults in %s", nth - 1, where);
}

int main(void)
{
	int keepalive_session;

	allow_faults();
	describe_test_sites(&test_sites, open("/proc/self/exe", O_RDONLY));

	/* These keep perf from patching the kernel for each session. */
	keepalive_session = open_session();
	add_counter(keepalive_session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0);

	for (const struct step *step = steps; step < steps + NR_STEPS; step++) {
		inject_each_fault(step, run_failing, step->name);
		if (step->run == step_start)
			inject_each_fault(step, run_failing_in_workers,
					  "the worker that arms the sites");
	}
	check(nr_refusals, "%d probes could not be armed, and had their errno", nr_refusals);
	return finish();
}
