// SPDX-License-Identifier: GPL-2.0
/*
 * The inner span of a group measures one opening hit and one instruction.  The outer span also
 * includes a closing hit.  The long span shows whether a counter counts the instructions
 * themselves.  So nothing is assumed about what a counter counts, or how a PMU counts a breakpoint.
 */
#include <linux/perf_event.h>
#include <math.h>
#include <sys/param.h>

#include "lib/compare.h"
#include "runtime/arch/native.h"
#include "runtime/events/events.h"
#include "runtime/session/costs.h"

#define COST_UNIT (1 << PROBESTAT_COST_FRACTION_BITS)

/*
 * How much the cost of a real site differs from that of the routine's, as a fraction.  Its
 * instruction, its mapping and the module's work at it differ.  So does its depth in the kernel's
 * tree of uprobes, which has a further level or two for each doubling of the sites.
 */
#define SITE_SPREAD 0.06
#define SITE_SPREAD_PER_DOUBLING 0.005
/* The calibration sees only a few interruptions, so the run can have this many times their rate. */
#define INTERRUPTION_MARGIN 4
/* Inserting or removing a breakpoint copies its page, which costs at most this many hits. */
#define HITS_PER_INSERTION 32
/* The scheduler preempts a thread at most about this often. */
#define MIN_TIME_SLICE_NS 500000.0

static bool is_software(const struct probestat_counter *def, enum perf_sw_ids id)
{
	return def->events[0].type == PERF_TYPE_SOFTWARE && def->events[0].config == id;
}

static bool is_clock(const struct probestat_counter *def)
{
	return is_software(def, PERF_COUNT_SW_CPU_CLOCK) ||
	       is_software(def, PERF_COUNT_SW_TASK_CLOCK);
}

static bool counts_scheduling(const struct probestat_counter *def)
{
	return is_software(def, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	       is_software(def, PERF_COUNT_SW_CPU_MIGRATIONS);
}

static bool counts_user_code(const struct probestat_counter *def)
{
	return def->flags & (PROBESTAT_COUNTER_INSTRUCTIONS | PROBESTAT_COUNTER_BRANCHES) &&
	       def->flags & PROBESTAT_COUNTER_EXCLUDE_KERNEL &&
	       !(def->flags & PROBESTAT_COUNTER_PER_CPU);
}

bool counter_is_exact(const struct probestat_counter *def, const char *name)
{
	if (def->flags & PROBESTAT_COUNTER_PER_CPU)
		return false;
	if (def->events[0].type == PERF_TYPE_TRACEPOINT)
		return !strncmp(name, "syscalls:", strlen("syscalls:")) ||
		       !strncmp(name, "raw_syscalls:", strlen("raw_syscalls:"));
	if (def->events[0].type == PERF_TYPE_SOFTWARE)
		return !is_clock(def) && !counts_scheduling(def);
	return HAS_EXACT_USER_COUNTS && counts_user_code(def);
}

/* A hit causes no software event and passes no tracepoint that is worth counting. */
bool counter_has_cost(const struct probestat_counter *def)
{
	if (def->events[0].type == PERF_TYPE_SOFTWARE)
		return is_clock(def) && !(def->flags & PROBESTAT_COUNTER_OFF_CPU);
	return def->events[0].type != PERF_TYPE_TRACEPOINT &&
	       def->events[0].type != PERF_TYPE_BREAKPOINT;
}

struct distribution {
	double mean;
	double center; /* the mean of the middle half, which an interrupt does not move */
	double spread; /* the range of that half */
};

static struct distribution get_distribution(const double *values, size_t count)
{
	size_t first = count / 4, end = count - first;
	struct distribution result = {};
	double sorted[NR_BATCHES];

	memcpy(sorted, values, count * sizeof(*values));
	qsort(sorted, count, sizeof(*sorted), compare_doubles);
	for (size_t i = 0; i < count; i++) {
		result.mean += sorted[i] / (double)count;
		if (i >= first && i < end)
			result.center += sorted[i] / (double)(end - first);
	}
	result.spread = sorted[end - 1] - sorted[first];
	return result;
}

static double get_center(const double means[NR_BATCHES])
{
	return get_distribution(means, NR_BATCHES).center;
}

struct hit_times derive_hit_times(double group_ns[NR_GROUPS][NR_BATCHES], double reread_ns)
{
	double baseline = get_center(group_ns[PROBESTAT_STEP_KERNEL]);
	struct hit_times times = {};

	for (int step = 0; step < PROBESTAT_NR_STEPS; step++)
		times.hit[step] = MAX((get_center(group_ns[step]) - baseline / 2) / 2, 0);
	times.slow_hit = MAX((get_center(group_ns[GROUP_SLOW]) - baseline) / 2, 0);
	times.reread_hit = MAX(get_center(group_ns[GROUP_REREAD]) - baseline - reread_ns, 0);
	times.unread_hit = MAX(get_center(group_ns[GROUP_UNREAD]) - baseline, 0) / NR_UNREAD_HITS -
			   times.hit[PROBESTAT_STEP_KERNEL];
	return times;
}

static s64 to_fixed_point(double cost, bool is_integer)
{
	return is_integer ? llround(cost) * COST_UNIT : llround(cost * COST_UNIT);
}

static void set_costs(struct probestat_costs *costs, const struct cost_samples *samples,
		      bool is_integer)
{
	double centers[NR_SPANS], baseline, instruction, slow_open, slow_both, tail, idle;

	for (int span = 0; span < NR_SPANS; span++)
		centers[span] = get_center(samples->means[span]);
	baseline = centers[INNER_SPAN(PROBESTAT_STEP_KERNEL)];
	instruction = centers[LONG_SPAN] - baseline > LONG_SPAN_INSTRUCTIONS / 2.0;

	for (int step = 0; step < PROBESTAT_NR_STEPS; step++) {
		double inner = centers[INNER_SPAN(step)], outer = centers[OUTER_SPAN(step)];

		costs->open_cost[step] = to_fixed_point(inner - instruction, is_integer);
		costs->close_cost[step] = to_fixed_point(outer - baseline - inner - instruction,
							 is_integer);
	}
	slow_open = centers[INNER_SPAN(GROUP_SLOW)] - baseline;
	slow_both = centers[OUTER_SPAN(GROUP_SLOW)] - centers[OUTER_SPAN(PROBESTAT_STEP_KERNEL)];
	costs->detour_cost[0] = to_fixed_point(slow_open, is_integer);
	costs->detour_cost[1] = to_fixed_point(slow_both - slow_open, is_integer);
	costs->reread_cost = to_fixed_point(centers[INNER_SPAN(GROUP_REREAD)] - baseline,
					    is_integer);
	/* Each of these is a hit and its instruction, as @baseline is. */
	tail = centers[INNER_SPAN(GROUP_UNREAD)] - baseline;
	idle = centers[OUTER_SPAN(GROUP_UNREAD)] - centers[OUTER_SPAN(PROBESTAT_STEP_KERNEL)] -
	       tail;
	costs->unread_cost[0] = to_fixed_point(idle - baseline, is_integer);
	costs->unread_cost[1] = to_fixed_point(tail - baseline, is_integer);
}

/*
 * The error for each trap that comes from the machine's noise: how far the batches differ, and what
 * interrupts and preemption added to them.
 */
static double get_noise_per_trap(const struct cost_samples *samples)
{
	/* An outer span has three hits, and two of them are stepped in one group. */
	const double trap_count = 3 * NR_GROUPS + 2 + NR_UNREAD_HITS;
	double per_trap[NR_BATCHES] = {};
	struct distribution distribution;

	for (int group = 0; group < NR_GROUPS; group++)
		for (int batch = 0; batch < NR_BATCHES; batch++)
			per_trap[batch] += samples->means[OUTER_SPAN(group)][batch] / trap_count;
	distribution = get_distribution(per_trap, NR_BATCHES);
	return distribution.spread +
	       INTERRUPTION_MARGIN * fabs(distribution.mean - distribution.center);
}

/*
 * How far the batches of the usual group differ, in the spans from @first on.  Each cost is the
 * center of its own span's batches, so this is how far two calibrations differ.
 */
static double get_usual_spread(const struct cost_samples *samples, int first)
{
	double spreads[NR_GROUPS];

	for (int group = 0; group < NR_GROUPS; group++)
		spreads[group] = get_distribution(samples->means[first + group], NR_BATCHES).spread;
	qsort(spreads, NR_GROUPS, sizeof(*spreads), compare_doubles);
	return spreads[NR_GROUPS / 2];
}

/* The scatter of single values, and the excess of a hit whose code and data are not cached. */
static double get_noise_per_span(const struct cost_samples *samples)
{
	double spread = get_distribution(samples->means[INNER_SPAN(0)], NR_BATCHES).spread;
	double cold_excess = get_distribution(samples->cold_values, NR_COLD_CALLS).center -
			     get_center(samples->means[OUTER_SPAN(0)]);

	/* The sample has half of a cold hit, and a span can have one half at each end. */
	return spread * sqrt(CALLS_PER_BATCH) + 2 * MAX(cold_excess, 0);
}

static double get_cost_per_trap(const struct probestat_costs *costs)
{
	s64 cost = llabs(costs->close_cost[PROBESTAT_STEP_SINGLE]) / 2;

	cost = MAX(cost, llabs(costs->close_cost[PROBESTAT_STEP_KERNEL]));
	cost = MAX(cost, llabs(costs->close_cost[PROBESTAT_STEP_MODULE]));
	return (double)cost / COST_UNIT;
}

static struct uncertainty get_uncertainty(const struct probestat_counter *def, double cost_per_trap,
					  const struct cost_samples *samples, size_t site_count)
{
	double spread = SITE_SPREAD + SITE_SPREAD_PER_DOUBLING * log2((double)site_count + 1);
	struct uncertainty uncertainty = {
		.per_span = 1 + get_noise_per_span(samples),
		.per_trap = 1.0 / COST_UNIT + get_noise_per_trap(samples),
		.bias_per_own_trap = get_usual_spread(samples, INNER_SPAN(0)),
		.bias_per_nested_trap = get_usual_spread(samples, OUTER_SPAN(0)),
	};

	/* Only an interrupt changes what a hit adds to such a counter. */
	if (counts_user_code(def))
		return uncertainty;
	/* A trap can also displace a cache line or a prediction that the program needs later. */
	uncertainty.per_trap += MAX(spread * cost_per_trap, 1);
	uncertainty.bias_per_nested_trap += spread * cost_per_trap;
	uncertainty.per_insertion = HITS_PER_INSERTION * MAX(cost_per_trap, 1);
	return uncertainty;
}

/* For a counter without a cost.  A hit still takes time, in which the thread can be preempted. */
static struct uncertainty get_added_uncertainty(const struct probestat_counter *def,
						const struct cost_samples *samples, double hit_ns)
{
	/* The module reads two clocks for it, less than the time of a hit apart. */
	if (def->flags & PROBESTAT_COUNTER_OFF_CPU)
		return (struct uncertainty){ .per_span = hit_ns,
					     .per_trap = get_noise_per_trap(samples),
					     .only_adds = true };
	if (counts_scheduling(def))
		return (struct uncertainty){ .per_trap = hit_ns / MIN_TIME_SLICE_NS,
					     .only_adds = true };
	return (struct uncertainty){};
}

void derive_costs(struct calibration *calibration, size_t index,
		  const struct probestat_counter *def, const char *name,
		  const struct cost_samples *samples, size_t site_count)
{
	struct uncertainty *uncertainty = &calibration->uncertainties[index];
	struct probestat_costs *costs = &calibration->costs[index];

	if (counter_has_cost(def)) {
		set_costs(costs, samples, counts_user_code(def));
		if (!counter_is_exact(def, name))
			*uncertainty = get_uncertainty(def, get_cost_per_trap(costs), samples,
						       site_count);
		if (uncertainty->per_insertion)
			costs->removal_traps =
				ceil(uncertainty->per_insertion / uncertainty->per_trap);
	} else {
		*uncertainty = get_added_uncertainty(def, samples,
						     calibration->times.hit[PROBESTAT_STEP_KERNEL]);
	}
}

static void raise_to(double *value, double minimum)
{
	*value = MAX(*value, minimum);
}

static void widen_uncertainty(struct uncertainty *uncertainty, const struct uncertainty *other)
{
	raise_to(&uncertainty->per_span, other->per_span);
	raise_to(&uncertainty->per_trap, other->per_trap);
	raise_to(&uncertainty->bias_per_own_trap, other->bias_per_own_trap);
	raise_to(&uncertainty->bias_per_nested_trap, other->bias_per_nested_trap);
	raise_to(&uncertainty->per_insertion, other->per_insertion);
	uncertainty->only_adds |= other->only_adds;
}

void merge_calibration(struct calibration *calibration, const struct calibration *other)
{
	for (size_t i = 0; i < PROBESTAT_MAX_COUNTERS; i++) {
		const struct probestat_costs *costs = &calibration->costs[i];
		s64 difference = llabs(costs->open_cost[PROBESTAT_STEP_KERNEL] -
				       other->costs[i].open_cost[PROBESTAT_STEP_KERNEL]);

		for (int kprobe = 0; kprobe < PROBESTAT_NR_KPROBES; kprobe++)
			difference += llabs(costs->kernel_inner_cost[kprobe] -
					    other->costs[i].kernel_inner_cost[kprobe]);
		/*
		 * Part of a hit's cost precedes its reading, so a span that ends on another core
		 * type has that part of the wrong one removed.  The sum covers any two types.
		 */
		widen_uncertainty(&calibration->uncertainties[i], &other->uncertainties[i]);
		calibration->uncertainties[i].per_span += (double)difference / COST_UNIT;
	}
	if (other->times.hit[PROBESTAT_STEP_KERNEL] > calibration->times.hit[PROBESTAT_STEP_KERNEL])
		calibration->times = other->times;
}

double derive_kernel_call_ns(const double round_ns[NR_BATCHES])
{
	return get_center(round_ns) / NR_KERNEL_SPANS;
}

void derive_kernel_costs(struct calibration *calibration, size_t index,
			 const struct probestat_counter *def, struct cost_samples *samples,
			 const struct probestat_calibration *request, size_t site_count)
{
	struct probestat_costs *costs = &calibration->costs[index];
	double inner = get_center(samples->means[KERNEL_LEAF_SPAN]);
	double both = get_center(samples->means[KERNEL_CALLER_SPAN]) -
		      get_center(samples->means[KERNEL_BASELINE_SPAN]);
	struct uncertainty uncertainty;

	if (counter_has_cost(def) && def->flags & PROBESTAT_COUNTER_EXCLUDE_KERNEL)
		return;
	/* The noise is estimated from all groups. */
	for (int span = 0; span < LONG_SPAN; span++)
		memmove(samples->means[span],
			samples->means[span < OUTER_SPAN(0) ? KERNEL_LEAF_SPAN :
							      KERNEL_CALLER_SPAN],
			sizeof(samples->means[span]));
	if (counter_has_cost(def)) {
		if (is_hardware_event(&def->events[0], PERF_COUNT_HW_INSTRUCTIONS))
			inner -= request->out_length;
		costs->kernel_inner_cost[request->kprobe] = to_fixed_point(inner, false);
		costs->kernel_outer_cost[request->kprobe] = to_fixed_point(both - inner, false);
		uncertainty = get_uncertainty(def, MAX(inner, both / 2), samples, site_count);
	} else {
		uncertainty =
			get_added_uncertainty(def, samples,
					      calibration->times.kernel_call[request->kprobe] / 2);
	}
	widen_uncertainty(&calibration->uncertainties[index], &uncertainty);
}
