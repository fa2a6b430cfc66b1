/* SPDX-License-Identifier: GPL-2.0 */
/* The scheduler of --max-overhead: measures what probing costs, and applies overhead_budget.h. */
#pragma once

#include "runtime/session/overhead_budget.h"
#include "runtime/session/scheduler.h"

struct overhead_limit {
	struct scheduler scheduler; /* must be first */
	struct overhead_budget budget;
	struct probestat_windows totals; /* at the last update */
	u64 cpu_ns; /* the helper's CPU time then */
	u64 hit_count; /* the session's hits then */
	u64 hit_total_ns; /* and their cost */
	double hit_ns; /* the recent mean cost of a hit */
	unsigned int random_seed;
	u64 *interval_disabled_ns; /* by probe, at the end of the last interval */
	u64 interval_start_ns; /* since the start */
};

/*
 * Makes @state the scheduler of @session, which has PROBESTAT_CONFIG_WINDOWS and its plan.  @limit
 * is the largest slowdown, such as 0.02.
 */
void overhead_limit_attach(struct overhead_limit *state, struct session *session, double limit);
/*
 * Returns, by probe, the fraction of the run in which it was enabled, for the caller to free.  With
 * @ends_interval, it is that of the time since the last such call.
 */
double *overhead_limit_read_coverage(struct overhead_limit *state, const struct session *session,
				     bool ends_interval);
