// SPDX-License-Identifier: GPL-2.0
/* Validates a session's counters, and checks that they fit on the PMU together. */
#include <linux/bitmap.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "compat/perf.h"
#include "counter.h"
#include "counter_instance.h"
#include "cpu_counters.h"
#include "lib/cpus.h"
#include "lib/user_array.h"
#include "lib/user_memory.h"
#include "sampler.h"
#include "types/counter.h"
#include "types/session.h"

#define COUNTER_FLAGS                                                                        \
	(PROBESTAT_COUNTER_PER_CPU | PROBESTAT_COUNTER_EXCLUDE_USER |                        \
	 PROBESTAT_COUNTER_EXCLUDE_KERNEL | PROBESTAT_COUNTER_EXCLUDE_HV |                   \
	 PROBESTAT_COUNTER_INSTRUCTIONS | PROBESTAT_COUNTER_BRANCHES |                       \
	 PROBESTAT_COUNTER_EXCLUDE_IDLE | PROBESTAT_COUNTER_HOST | PROBESTAT_COUNTER_GUEST | \
	 PROBESTAT_COUNTER_FREQUENCY | PROBESTAT_COUNTER_TAKEN_ONLY | PS_CLOCK_FLAGS)

/* perf's own default limit, which it checks only in the system call. */
#define MAX_FREQUENCY 100000

static bool counts_faults(const struct probestat_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE &&
	       (event->config == PERF_COUNT_SW_PAGE_FAULTS ||
		event->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
		event->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static bool counts_cpu_time(const struct probestat_counter *def)
{
	return def->nr_events == 1 && def->events[0].type == PERF_TYPE_SOFTWARE &&
	       (def->events[0].config == PERF_COUNT_SW_CPU_CLOCK ||
		def->events[0].config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool is_software_type(const struct probestat_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE || event->type == PERF_TYPE_TRACEPOINT;
}

static enum ps_read_method get_read_method(const struct ps_session *session,
					   const struct probestat_counter *def)
{
	if (def->flags & PROBESTAT_COUNTER_WALL_CLOCK)
		return PS_READ_WALL_CLOCK;
	if (def->nr_events != 1 || def->flags & PROBESTAT_COUNTER_OFF_CPU)
		return PS_READ_OTHER;
	if (session->config.flags & PROBESTAT_CONFIG_DIRECT_READ)
		return PS_READ_DIRECT;
	return is_software_type(def->events) && !counts_cpu_time(def) ? PS_READ_ON_CHANGE :
									PS_READ_VALUE;
}

/* Records how a handler measures what its own work adds to the thread counter @index. */
static void classify_counter(struct ps_session *session, unsigned int index)
{
	const struct ps_counter *counter = &session->counters[index];
	const struct probestat_counter *def = &counter->def;

	if (counter->read_method == PS_READ_ON_CHANGE)
		__set_bit(index, &session->on_change_counters);
	else if (def->flags & PROBESTAT_COUNTER_OFF_CPU)
		return;
	else if (counts_cpu_time(def) && !(def->flags & PROBESTAT_COUNTER_WALL_CLOCK))
		__set_bit(index, &session->cpu_time_counters);
	else if (is_software_type(def->events) || !(def->flags & PROBESTAT_COUNTER_EXCLUDE_KERNEL))
		__set_bit(index, &session->reread_counters);
}

static bool is_valid_clock(const struct probestat_counter *def)
{
	return is_power_of_2(def->flags) && !def->period && def->nr_events == 1 &&
	       def->events[0].type == PERF_TYPE_SOFTWARE &&
	       def->events[0].config == PERF_COUNT_SW_TASK_CLOCK;
}

static int check_events(const struct probestat_event *events, unsigned int count)
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		if (events[i].reserved)
			return -EINVAL;
		/* These take addresses that only the system call checks. */
		if (events[i].type == PERF_TYPE_BREAKPOINT)
			return -EOPNOTSUPP;
	}
	return 0;
}

static int check_definition(const struct probestat_counter *def)
{
	if (def->flags & ~COUNTER_FLAGS)
		return -EOPNOTSUPP;
	if (!def->nr_events || def->nr_events > PROBESTAT_MAX_PMUS || def->period > S64_MAX ||
	    def->precise > (def->period ? 3 : 0) || !memchr(def->name, 0, sizeof(def->name)))
		return -EINVAL;
	if (def->cpus.count && !(def->flags & PROBESTAT_COUNTER_PER_CPU))
		return -EINVAL;
	if (def->more_events.count && (!def->cpus.count || def->nr_events < PROBESTAT_MAX_PMUS))
		return -EINVAL;
	if (def->flags & PROBESTAT_COUNTER_FREQUENCY &&
	    (!def->period || def->period > MAX_FREQUENCY))
		return -EINVAL;
	if (def->flags & PS_CLOCK_FLAGS && !is_valid_clock(def))
		return -EINVAL;
	return check_events(def->events, def->nr_events);
}

/*
 * Enables the first @count counters together on the caller.  Returns whether all were scheduled on
 * the PMU of its CPU.
 */
static bool counters_fit_pmu(struct ps_session *session, unsigned int count)
{
	struct ps_counter *counter, *end = session->counters + count;
	bool fit = true;
	unsigned int i;

	for (counter = session->counters; counter < end; counter++)
		for (i = 0; i < counter->keepalive_event.nr_events; i++)
			perf_event_enable(counter->keepalive_event.events[i]);

	for (counter = session->counters; counter < end; counter++) {
		for (i = 0; i < counter->keepalive_event.nr_events; i++) {
			fit &= ps_event_get_state(counter->keepalive_event.events[i]) !=
			       PERF_EVENT_STATE_ERROR;
			perf_event_disable(counter->keepalive_event.events[i]);
		}
	}
	return fit;
}

/* The arithmetic is unsigned, since the caller's costs may make it wrap around. */
static u64 get_cost(const struct probestat_costs *costs, unsigned int cost_class, unsigned int step)
{
	bool closes = cost_class < PS_COST_UNKNOWN && cost_class & PS_COST_CLOSE;
	u64 cost = closes ? costs->close_cost[step] : costs->open_cost[step];

	if (cost_class == PS_COST_UNKNOWN)
		return cost + costs->reread_cost;
	if (cost_class > PS_COST_UNKNOWN)
		return cost + costs->unread_cost[cost_class == PS_COST_TAIL];
	return cost_class & PS_COST_SLOW_PATH ? cost + costs->detour_cost[closes] : cost;
}

static void fill_cost_table(struct ps_costs *table, const struct ps_session *session,
			    unsigned int index, const struct probestat_costs *costs)
{
	bool raw = session->config.flags & PROBESTAT_CONFIG_RAW;
	unsigned int cost_class, step, kprobe;

	/* A sampling counter has no value at a probe. */
	if (session->counters[index].def.period)
		return;
	for (cost_class = 0; cost_class < PS_NR_COST_CLASSES; cost_class++) {
		for (step = 0; step < PROBESTAT_NR_STEPS; step++) {
			u64 cost = raw ? 0 : get_cost(costs, cost_class, step);

			WRITE_ONCE(table->values[cost_class][step][false][index], cost);
			/* The PMU does not see an emulated branch. */
			if (step != PROBESTAT_STEP_SINGLE)
				cost -= session->counters[index].per_branch * PS_COST_UNIT;
			WRITE_ONCE(table->values[cost_class][step][true][index], cost);
		}
	}
	for (kprobe = 0; !raw && kprobe < PROBESTAT_NR_KPROBES; kprobe++) {
		WRITE_ONCE(table->kernel_values[kprobe][false][index],
			   costs->kernel_inner_cost[kprobe]);
		WRITE_ONCE(table->kernel_values[kprobe][true][index],
			   costs->kernel_outer_cost[kprobe]);
	}
}

/* Sets the costs of counter @index on the CPUs in the bitmap @cpus, or on all if that is NULL. */
static void store_costs(struct ps_session *session, unsigned int index,
			const struct probestat_costs *costs, const unsigned long *cpus)
{
	unsigned int cpu;

	if (!cpus)
		fill_cost_table(&session->costs, session, index, costs);
	ps_for_each_possible_cpu(cpu)
		if (session->cpu_costs && (!cpus || test_bit(cpu, cpus)))
			fill_cost_table(per_cpu_ptr(session->cpu_costs, cpu), session, index,
					costs);
}

static void set_initial_costs(struct ps_session *session, unsigned int index)
{
	const struct probestat_counter *def = &session->counters[index].def;
	struct probestat_costs costs = {};
	unsigned int i;

	for (i = 0; i < PROBESTAT_NR_STEPS; i++) {
		costs.open_cost[i] = (u64)def->open_cost[i] * PS_COST_UNIT;
		costs.close_cost[i] = (u64)def->close_cost[i] * PS_COST_UNIT;
	}
	for (i = 0; i < ARRAY_SIZE(costs.detour_cost); i++)
		costs.detour_cost[i] = (u64)def->detour_cost[i] * PS_COST_UNIT;
	store_costs(session, index, &costs, NULL);
}

static int allocate_cpu_costs(struct ps_session *session)
{
	struct ps_costs __percpu *tables;
	unsigned int cpu;

	if (session->cpu_costs)
		return 0;
	tables = alloc_percpu_gfp(struct ps_costs, GFP_KERNEL_ACCOUNT);
	if (!tables)
		return -ENOMEM;
	ps_for_each_possible_cpu(cpu)
		memcpy(per_cpu_ptr(tables, cpu), &session->costs, sizeof(session->costs));
	/* Pairs with the dependent reads in ps_session_get_costs(). */
	smp_store_release(&session->cpu_costs, tables);
	WRITE_ONCE(session->depends_on_cpu, true);
	return 0;
}

/* Sets *@bitmap to the CPUs of @array, unless it is empty.  The caller frees that in any case. */
static int copy_cpus(unsigned long **bitmap, const struct probestat_array *array)
{
	if (!array->count)
		return 0;
	*bitmap = bitmap_zalloc(nr_cpu_ids, GFP_KERNEL_ACCOUNT);
	return *bitmap ? ps_copy_user_cpus(*bitmap, array) : -ENOMEM;
}

int ps_counter_set_costs(struct ps_session *session, const struct probestat_costs *costs)
{
	unsigned long *cpus = NULL;
	int err;

	if (costs->counter >= session->nr_counters || costs->reserved)
		return -EINVAL;
	if (session->control.state == PS_STOPPED)
		return -EBUSY;
	err = copy_cpus(&cpus, &costs->cpus);
	if (!err && cpus)
		err = allocate_cpu_costs(session);
	if (!err)
		store_costs(session, array_index_nospec(costs->counter, PROBESTAT_MAX_COUNTERS),
			    costs, cpus);
	bitmap_free(cpus);
	if (err)
		return err;
	WRITE_ONCE(session->removal_traps, max(session->removal_traps, costs->removal_traps));
	return 0;
}

static int copy_more_events(struct ps_counter *counter)
{
	const struct probestat_array *array = &counter->def.more_events;
	struct probestat_event *events;

	if (!array->count)
		return 0;
	events = ps_copy_user_array(array, sizeof(*events), PROBESTAT_MAX_MORE_EVENTS);
	if (IS_ERR(events))
		return PTR_ERR(events);
	counter->more_events = events;
	return check_events(events, array->count);
}

static void release_counter(struct ps_session *session, unsigned int index)
{
	struct ps_counter *counter = &session->counters[index];

	ps_cpus_close(session, index);
	ps_counter_instance_close(&counter->keepalive_event);
	bitmap_free(counter->cpus);
	counter->cpus = NULL;
	kvfree(counter->more_events);
	counter->more_events = NULL;
}

int ps_counter_add(struct ps_session *session, const struct probestat_counter *def)
{
	bool per_cpu = def->flags & PROBESTAT_COUNTER_PER_CPU;
	unsigned int index = session->nr_counters;
	struct ps_counter *counter;
	int err;

	err = check_definition(def) ?: ps_session_prepare(session, PS_CONFIGURED);
	if (err)
		return err;
	if (index == PROBESTAT_MAX_COUNTERS)
		return -ENOSPC;

	counter = &session->counters[index];
	*counter = (struct ps_counter){
		.def = *def,
		.session = session,
		.per_insn = !!(def->flags & PROBESTAT_COUNTER_INSTRUCTIONS),
		.per_branch = !!(def->flags & PROBESTAT_COUNTER_BRANCHES),
		.read_method = get_read_method(session, def),
	};
	if (def->period && !session->config.ring_size)
		return -EINVAL;

	if (per_cpu)
		err = copy_cpus(&counter->cpus, &def->cpus) ?:
			      copy_more_events(counter)	    ?:
							      ps_cpus_open(session, index);
	else
		err = ps_counter_instance_open(&counter->keepalive_event, counter, current, -1,
					       PS_INSTANCE_KEEPALIVE);
	if (!err && !counters_fit_pmu(session, index + 1))
		err = -ENOSPC;
	if (err) {
		release_counter(session, index);
		return err;
	}

	set_initial_costs(session, index);
	if (counter->per_branch && def->flags & PROBESTAT_COUNTER_TAKEN_ONLY && !def->period)
		__set_bit(index, &session->taken_only_counters);
	/* A fetch that faulted a page in would remove that fault from the target's count. */
	if (counts_faults(&def->events[0]))
		session->memory = PS_MEMORY_USER_NO_FAULT;
	if (!def->period)
		__set_bit(index, per_cpu ? &session->cpu_counters : &session->thread_counters);
	if (!def->period && !per_cpu)
		classify_counter(session, index);
	if (counter->cpus && !def->period)
		__set_bit(index, &session->shared_counters);
	if (session->cpu_counters)
		session->depends_on_cpu = true;
	session->nr_counters++;
	return 0;
}

/* Releases the samplers, per-CPU instances and keepalive events.  Their totals remain readable. */
void ps_counters_release(struct ps_session *session)
{
	unsigned int i;

	ps_samplers_release(session);
	for (i = 0; i < session->nr_counters; i++)
		release_counter(session, i);
}
