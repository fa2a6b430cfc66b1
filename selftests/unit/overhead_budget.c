// SPDX-License-Identifier: GPL-2.0
/* The policy of --max-overhead, against a simulated module whose probes have constant hit rates. */
#include <sys/param.h>

#include "runtime/session/overhead_budget.h"
#include "tap.h"

#define LIMIT 0.02
#define HIT_NS 2000.0
#define ARMING_NS 200000.0
#define PERIOD_NS (40.0 * NS_PER_MS)
#define NR_PERIODS 1000

struct simulated_probe {
	u64 hits_per_period;
	u64 hits;
	u64 remaining_hits;
	u64 window_count;
	bool is_enabled;
	bool has_closed;
};

/* Applies the requests of @budget.  Returns the cost of that. */
static double apply_requests(struct overhead_budget *budget, struct simulated_probe *probes)
{
	double arming_ns = 0;

	for (size_t i = 0; i < budget->nr_probes; i++) {
		if (budget->windows[i].op != PROBESTAT_WINDOW_ENABLE)
			continue;
		arming_ns += probes[i].has_closed && !probes[i].is_enabled ? ARMING_NS : 0;
		probes[i].window_count += !probes[i].is_enabled;
		probes[i].is_enabled = true;
		probes[i].remaining_hits = budget->windows[i].max_hits;
	}
	return arming_ns;
}

/* Runs one period, and writes the replies.  Returns the cost of its hits. */
static double run_period(struct overhead_budget *budget, struct simulated_probe *probes)
{
	double cost_ns = 0;

	for (size_t i = 0; i < budget->nr_probes; i++) {
		struct simulated_probe *probe = &probes[i];
		u64 hits = probe->is_enabled ? MIN(probe->hits_per_period, probe->remaining_hits) :
					       0;

		probe->is_enabled &= hits == probe->hits_per_period;
		probe->has_closed |= !probe->is_enabled;
		probe->remaining_hits -= hits;
		probe->hits += hits;
		cost_ns += (double)hits * HIT_NS;
		budget->windows[i].out_hits = probe->hits;
		budget->windows[i].out_flags = probe->is_enabled ? PROBESTAT_WINDOW_IS_ENABLED : 0;
	}
	return cost_ns;
}

/* Returns the slowdown. */
static double simulate_run(struct simulated_probe *probes, size_t count)
{
	struct overhead_budget budget;
	double cost_ns = 0;

	overhead_budget_init(&budget, count, LIMIT, HIT_NS);
	for (int period = 0; period < NR_PERIODS; period++) {
		double arming_ns = apply_requests(&budget, probes);

		overhead_budget_charge_arming(&budget, arming_ns);
		cost_ns += arming_ns + run_period(&budget, probes);
		overhead_budget_update(&budget, PERIOD_NS, 0, HIT_NS);
	}
	overhead_budget_free(&budget);
	return cost_ns / (NR_PERIODS * PERIOD_NS - cost_ns);
}

static void test_mixed_rates(void)
{
	static struct simulated_probe probes[2000] = {
		{ .hits_per_period = 100000 },
		{ .hits_per_period = 5000 },
		{ .hits_per_period = 10 },
		{ .hits_per_period = 1 },
	};
	double slowdown = simulate_run(probes, ARRAY_SIZE(probes));

	check(slowdown <= LIMIT, "hot probes stay within the limit, arming included");
	check(slowdown > LIMIT / 2, "probes that are never hit leave the budget to the others");
	check(!probes[2].has_closed && !probes[3].has_closed, "rare probes are never disabled");
	check(probes[0].hits < probes[1].hits * 1.1 && probes[1].hits < probes[0].hits * 1.1,
	      "hot probes get equal numbers of hits");
	check(probes[0].window_count > 100, "a hot probe gets many windows");
}

static void test_many_warm_probes(void)
{
	static struct simulated_probe probes[100];
	u64 fewest_windows = UINT64_MAX;

	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		probes[i].hits_per_period = 10;
	check(simulate_run(probes, ARRAY_SIZE(probes)) <= LIMIT,
	      "probes that are too hot only together stay within the limit");
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		fewest_windows = MIN(fewest_windows, probes[i].window_count);
	check(fewest_windows > 4, "none of many equal probes is starved");
}

int main(void)
{
	test_mixed_rates();
	test_many_warm_probes();
	return finish();
}
