// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <time.h>

#include "runtime/session/calibrate.h"
#include "runtime/session/overhead_limit.h"

#define MIN_UPDATE_PERIOD_NS (40.0 * NS_PER_MS)
/* The period grows until updates take at most this part of the budget. */
#define UPDATE_FRACTION 0.125
/* The module times a breakpoint's insertion.  Its removal, in the target, does as much work. */
#define ARMING_FACTOR 2
/* The mean cost of a hit is updated from at least this many. */
#define MIN_SAMPLE_HITS 64

static u64 get_cpu_time_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static struct probestat_windows send_requests(const struct overhead_limit *state,
					      const struct session *session)
{
	return session_set_windows(session, state->budget.windows, state->budget.nr_probes, 0);
}

/* Leaves the state of every probe in state->budget.windows. */
static struct probestat_windows query_probes(const struct overhead_limit *state,
					     const struct session *session)
{
	for (size_t i = 0; i < state->budget.nr_probes; i++)
		state->budget.windows[i] = (struct probestat_window){ .probe = i };
	return send_requests(state, session);
}

static void update_hit_cost(struct overhead_limit *state, const struct session *session)
{
	struct overhead overhead = session_get_overhead(session);

	if (overhead.hits < state->hit_count + MIN_SAMPLE_HITS ||
	    overhead.ns <= state->hit_total_ns)
		return;
	state->hit_ns = (double)(overhead.ns - state->hit_total_ns) /
			(double)(overhead.hits - state->hit_count);
	state->hit_count = overhead.hits;
	state->hit_total_ns = overhead.ns;
}

/* From half to one and a half times @period_ns, so that windows do not follow a periodic target. */
static u64 randomize_period(struct overhead_limit *state, double period_ns)
{
	return (u64)(period_ns * (0.5 + (double)rand_r(&state->random_seed) / RAND_MAX));
}

static u64 start_windows(struct scheduler *scheduler, struct session *session)
{
	struct overhead_limit *state = (struct overhead_limit *)scheduler;

	send_requests(state, session);
	return randomize_period(state, MIN_UPDATE_PERIOD_NS);
}

static u64 update_windows(struct scheduler *scheduler, struct session *session)
{
	struct overhead_limit *state = (struct overhead_limit *)scheduler;
	u64 start_cpu_ns = get_cpu_time_ns();
	struct probestat_windows last = state->totals, now = query_probes(state, session);
	double shared_ns, update_ns;

	update_hit_cost(state, session);
	/* The helper may share the target's CPU.  Its work before the first update is setup. */
	shared_ns = (double)(start_cpu_ns - (state->cpu_ns ?: start_cpu_ns)) +
		    (double)(now.out_other_hits - last.out_other_hits) * state->hit_ns +
		    (double)(now.out_arming_ns - last.out_arming_ns);
	overhead_budget_update(&state->budget, (double)(now.out_elapsed_ns - last.out_elapsed_ns),
			       shared_ns, state->hit_ns);

	state->totals = now;
	state->totals.out_arming_ns = send_requests(state, session).out_arming_ns;
	overhead_budget_charge_arming(&state->budget,
				      ARMING_FACTOR * (double)(state->totals.out_arming_ns -
							       now.out_arming_ns));
	state->cpu_ns = start_cpu_ns;
	update_ns = (double)(get_cpu_time_ns() - start_cpu_ns);
	return randomize_period(state, MAX(MIN_UPDATE_PERIOD_NS,
					   update_ns / (UPDATE_FRACTION * state->budget.rate)));
}

void overhead_limit_attach(struct overhead_limit *state, struct session *session, double limit)
{
	size_t nr_probes = session->plan->probes.nr;

	*state = (struct overhead_limit){
		.scheduler = { .start = start_windows, .update = update_windows },
		.hit_ns = MAX(session_get_hit_ns(session, &(struct overhead){}), 1),
		.random_seed = get_time_ns(),
		.interval_disabled_ns = xcalloc(nr_probes, sizeof(u64)),
	};
	overhead_budget_init(&state->budget, nr_probes, limit, state->hit_ns);
	session->scheduler = &state->scheduler;
}

double *overhead_limit_read_coverage(struct overhead_limit *state, const struct session *session,
				     bool ends_interval)
{
	double *coverage = xcalloc(state->budget.nr_probes, sizeof(*coverage));
	u64 end_ns = query_probes(state, session).out_elapsed_ns;
	u64 length_ns = MAX(end_ns - state->interval_start_ns, 1);

	for (size_t i = 0; i < state->budget.nr_probes; i++) {
		u64 total_ns = state->budget.windows[i].out_disabled_ns;
		u64 disabled_ns = total_ns - MIN(state->interval_disabled_ns[i], total_ns);

		coverage[i] = 1 - (double)MIN(disabled_ns, length_ns) / (double)length_ns;
		if (ends_interval)
			state->interval_disabled_ns[i] = total_ns;
	}
	if (ends_interval)
		state->interval_start_ns = end_ns;
	return coverage;
}
