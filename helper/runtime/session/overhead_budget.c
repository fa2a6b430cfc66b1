// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "runtime/session/overhead_budget.h"

/* The spent part of the limit.  The rest is for caches, and counters at context switches. */
#define SPENT_FRACTION 0.65
/* The probes together start with the budget of this much time, and can save that of this much. */
#define INITIAL_PERIOD_NS (50.0 * NS_PER_MS)
#define SAVINGS_PERIOD_NS (200.0 * NS_PER_MS)
/* Every probe starts with this many hits, so that a rare one is not disabled by its first calls. */
#define MIN_ALLOWANCE_HITS 16
/* A window is at least this long, and its hits cost at least this multiple of its arming. */
#define MIN_WINDOW_HITS 128
#define WINDOW_TO_ARMING_RATIO 2

static void request_window(struct overhead_budget *budget, size_t index, double allowance_ns,
			   double hit_ns)
{
	u32 max_hits = (u32)MIN(MAX(allowance_ns / hit_ns, 1), UINT32_MAX);

	budget->windows[index] = (struct probestat_window){
		.probe = index,
		.op = PROBESTAT_WINDOW_ENABLE,
		.max_hits = max_hits,
		.max_drain_hits = MAX(max_hits, MIN_WINDOW_HITS),
	};
}

void overhead_budget_init(struct overhead_budget *budget, size_t nr_probes, double limit,
			  double hit_ns)
{
	*budget = (struct overhead_budget){
		/* Elapsed time includes the overhead itself. */
		.rate = SPENT_FRACTION * limit / (1 + limit),
		.nr_probes = nr_probes,
		.probes = xcalloc(nr_probes, sizeof(*budget->probes)),
		.windows = xcalloc(nr_probes, sizeof(*budget->windows)),
	};
	for (size_t i = 0; i < nr_probes; i++) {
		double share_ns = budget->rate * INITIAL_PERIOD_NS / (double)nr_probes;

		budget->probes[i].balance_ns = MAX(share_ns, MIN_ALLOWANCE_HITS * hit_ns);
		request_window(budget, i, budget->probes[i].balance_ns, hit_ns);
	}
}

/* The balance at which a disabled @probe gets its next window. */
static double get_window_cost(const struct probe_budget *probe, double hit_ns)
{
	return probe->arming_ns +
	       MAX(WINDOW_TO_ARMING_RATIO * probe->arming_ns, MIN_WINDOW_HITS * hit_ns);
}

/* How much more probe @index can save.  @active_count probes have had a hit. */
static double get_capacity(const struct overhead_budget *budget, size_t index, size_t active_count,
			   double hit_ns)
{
	const struct probe_budget *probe = &budget->probes[index];
	u32 flags = budget->windows[index].out_flags;
	double savings_ns = budget->rate * SAVINGS_PERIOD_NS;
	/* A probe without hits can save half of an equal part, and the others share the rest. */
	double limit_ns = savings_ns / 2 / (double)budget->nr_probes;

	if (probe->hits)
		limit_ns += savings_ns / 2 / (double)active_count;
	if (flags & PROBESTAT_WINDOW_IS_FINAL)
		return 0;
	limit_ns = MAX(limit_ns, flags & PROBESTAT_WINDOW_IS_ENABLED ?
					 MIN_ALLOWANCE_HITS * hit_ns :
					 get_window_cost(probe, hit_ns) + hit_ns);
	return MAX(limit_ns - probe->balance_ns, 0);
}

/* Gives equal parts of the surplus to probes with capacity.  The rest waits for the next call. */
static void distribute_surplus(struct overhead_budget *budget, size_t active_count, double hit_ns)
{
	size_t recipient_count = 0;
	double share_ns;

	for (size_t i = 0; i < budget->nr_probes; i++)
		recipient_count += get_capacity(budget, i, active_count, hit_ns) > 0;
	if (!recipient_count || budget->surplus_ns <= 0)
		return;
	share_ns = budget->surplus_ns / (double)recipient_count;
	for (size_t i = 0; i < budget->nr_probes; i++) {
		double capacity_ns = get_capacity(budget, i, active_count, hit_ns);

		budget->probes[i].balance_ns += MIN(share_ns, capacity_ns);
		budget->surplus_ns -= MIN(share_ns, capacity_ns);
	}
}

void overhead_budget_update(struct overhead_budget *budget, double elapsed_ns, double shared_ns,
			    double hit_ns)
{
	size_t active_count = 0;

	for (size_t i = 0; i < budget->nr_probes; i++) {
		struct probe_budget *probe = &budget->probes[i];

		probe->balance_ns -= (double)(budget->windows[i].out_hits - probe->hits) * hit_ns;
		probe->hits = budget->windows[i].out_hits;
		active_count += probe->hits > 0;
	}
	budget->surplus_ns = MIN(budget->surplus_ns, budget->rate * INITIAL_PERIOD_NS) +
			     budget->rate * elapsed_ns - shared_ns;
	distribute_surplus(budget, active_count, hit_ns);

	for (size_t i = 0; i < budget->nr_probes; i++) {
		struct probe_budget *probe = &budget->probes[i];
		u32 flags = budget->windows[i].out_flags;

		probe->is_opening = !(flags &
				      (PROBESTAT_WINDOW_IS_ENABLED | PROBESTAT_WINDOW_IS_FINAL)) &&
				    probe->balance_ns >= get_window_cost(probe, hit_ns);
		/* If the window closes before this request arrives, the request opens it again. */
		if (flags & PROBESTAT_WINDOW_IS_ENABLED && probe->balance_ns >= hit_ns)
			request_window(budget, i, probe->balance_ns, hit_ns);
		else if (probe->is_opening)
			request_window(budget, i, probe->balance_ns - probe->arming_ns, hit_ns);
		else
			budget->windows[i] = (struct probestat_window){ .probe = i };
	}
}

void overhead_budget_charge_arming(struct overhead_budget *budget, double arming_ns)
{
	size_t opened_count = 0;

	for (size_t i = 0; i < budget->nr_probes; i++)
		opened_count += budget->probes[i].is_opening;
	if (!opened_count)
		budget->surplus_ns -= arming_ns;
	for (size_t i = 0; i < budget->nr_probes; i++) {
		struct probe_budget *probe = &budget->probes[i];

		if (!probe->is_opening)
			continue;
		probe->balance_ns -= arming_ns / (double)opened_count;
		probe->arming_ns = (probe->arming_ns + arming_ns / (double)opened_count) / 2;
	}
}

void overhead_budget_free(struct overhead_budget *budget)
{
	free(budget->probes);
	free(budget->windows);
}
