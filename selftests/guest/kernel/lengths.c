// SPDX-License-Identifier: GPL-2.0
/*
 * After calibration, kernel functions in assembly read their number of instructions.
 * needs: pmu stock
 * modules: probestat_test_functions
 */
#include "functions.h"
#include "tap.h"

#define CALL_COUNT 200

static struct probestat_costs costs = { .size = sizeof(costs) };

static int open_counting_session(struct probestat_config config)
{
	int session = require(open_session(), "open");

	require(configure(session, config), "CONFIGURE");
	require(add_counter(session, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS,
			    PROBESTAT_COUNTER_EXCLUDE_USER),
		"ADD_COUNTER");
	return session;
}

/* Interrupts only add to a value, so the minimum is that of an undisturbed call. */
static __s64 get_minimum(int session, __u32 probe)
{
	return get_summary(session, probe)->min;
}

static void calibrate(enum probestat_kprobe kprobe)
{
	/* The last site is first in its hash chain, as those of the test module are. */
	struct probestat_site sites[] = {
		{ PROBESTAT_CALIBRATION_BASELINE, .flags = PROBESTAT_SITE_CALIBRATION },
		{ PROBESTAT_CALIBRATION_CALLER(kprobe), .flags = PROBESTAT_SITE_CALIBRATION },
		{ PROBESTAT_CALIBRATION_LEAF(kprobe), .flags = PROBESTAT_SITE_CALIBRATION },
	};
	struct probestat_calibration run = { sizeof(run), kprobe, CALL_COUNT };
	int session = open_counting_session((struct probestat_config){});
	__s64 inner, outer;

	require(add_span_sites(session, 0, sites, 3), "ADD_SITES");
	start_on_self(session);
	require(request(session, PROBESTAT_CALIBRATE, &run), "CALIBRATE");
	inner = get_minimum(session, 2) - run.out_length;
	outer = get_minimum(session, 1) - get_minimum(session, 0) - inner;
	note("kprobe kind %d: %lld instructions inside a span, and %lld outside", kprobe, inner,
	     outer);
	costs.kernel_inner_cost[kprobe] = inner << PROBESTAT_COST_FRACTION_BITS;
	costs.kernel_outer_cost[kprobe] = outer << PROBESTAT_COST_FRACTION_BITS;
	close(session);
}

/* Values under 64 have a bucket each. */
static __u64 get_median(int session, __u32 probe, __u64 call_count)
{
	const struct probestat_summary *summary = get_summary(session, probe);
	const struct probestat_bucket *bucket = (const void *)(summary + 1);
	__u64 count = 0;

	for (__u32 i = 0; i < summary->nr_buckets; i++) {
		count += bucket[i].count;
		if (count > call_count / 2)
			return probestat_bucket_low(bucket[i].index);
	}
	return ~0ULL;
}

static int measure_functions(struct probestat_config config, const char *const *names)
{
	int session = open_counting_session(config);

	require(request(session, PROBESTAT_SET_COSTS, &costs), "SET_COSTS");
	require(add_functions(session, 0, names), "ADD_SITES");
	start_on_self(session);
	call_function("counted", CALL_COUNT, 0);
	require(control(session, PROBESTAT_STOP), "STOP");
	return session;
}

static void test_alone(const char *name, __u64 length, __u64 call_count)
{
	int session = measure_functions((struct probestat_config){}, NAMES(name));

	is(get_median(session, 0, call_count), length, "%s alone has its length", name);
	close(session);
}

static void test_nested(const char *variant, struct probestat_config config)
{
	int session = measure_functions(config, NAMES(IN_MODULE("nested"), IN_MODULE("five"),
						      IN_MODULE("thirty")));

	is(get_median(session, 0, CALL_COUNT), 47,
	   "%s, a caller has none of the nested probes' cost", variant);
	is(get_median(session, 1, 2 * CALL_COUNT), 5, "%s, a nested function has its length",
	   variant);
	is(get_median(session, 2, CALL_COUNT), 30,
	   "%s, one whose first instruction is simulated has its length", variant);
	close(session);
}

int main(void)
{
	int idle_session = require(open_session(), "open");

	load_test_module();
	/* Keeps the module's kprobe on sigreturn behind those of the tests in any hash chain. */
	start_on_self(idle_session);
	calibrate(PROBESTAT_KPROBE_BREAKPOINT);
	calibrate(PROBESTAT_KPROBE_OPTIMIZED);

	test_alone(IN_MODULE("five"), 5, 2 * CALL_COUNT);
	test_alone(IN_MODULE("thirty"), 30, CALL_COUNT);
	test_alone(IN_MODULE("nested"), 47, CALL_COUNT);
	test_nested("by default", (struct probestat_config){});
	test_nested("with a tree and keys", (struct probestat_config){
						    .flags = PROBESTAT_CONFIG_TREE,
						    .keys = { PROBESTAT_KEY_CALLER },
					    });
	close(idle_session);
	require(unload_test_module(), "rmmod");
	return finish();
}
