// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>

#include "compat/perf.h"
#include "counter_instance.h"
#include "cpu_counters.h"
#include "lib/cpus.h"
#include "lib/row_table.h"
#include "task/restriction.h"
#include "types/counter.h"
#include "types/session.h"

static bool is_per_cpu(const struct ps_session *session, unsigned int index)
{
	return session->counters[index].def.flags & PROBESTAT_COUNTER_PER_CPU;
}

/* Whether counter @index has an instance on @cpu when that is online. */
static bool uses_cpu(const struct ps_session *session, unsigned int index, unsigned int cpu)
{
	const unsigned long *cpus = session->counters[index].cpus;

	/* The CPU that serves a shared PMU need not be in the restriction. */
	return cpus ? test_bit(cpu, cpus) : ps_session_allows_cpu(session, cpu);
}

static bool is_detached(const struct ps_counter_instance *instance)
{
	enum perf_event_state state;

	if (!instance->nr_events)
		return true;
	state = ps_event_get_state(instance->events[0]);
	return state < PERF_EVENT_STATE_INACTIVE && state != PERF_EVENT_STATE_ERROR;
}

/* Makes @instance the instance of counter @index in @state, and closes the previous one. */
static void replace_instance(struct ps_cpu *state, unsigned int index,
			     struct ps_counter_instance *instance)
{
	u64 value;

	mutex_lock(&state->lock);
	swap(state->instances[index], *instance);
	state->gaps++;
	if (instance->nr_events && !ps_counter_instance_read_total(instance, &value))
		__set_bit(index, &state->invalid_mask);
	if (instance->nr_events)
		state->closed_totals[index] += value;
	mutex_unlock(&state->lock);
	ps_counter_instance_close(instance);
}

static int open_instance(struct ps_session *session, unsigned int cpu, unsigned int index)
{
	struct ps_counter_instance instance = {};
	int err;

	if (!uses_cpu(session, index, cpu))
		return -ENODEV;
	err = ps_counter_instance_open(&instance, &session->counters[index], NULL, cpu, 0);
	if (err)
		return err;
	replace_instance(per_cpu_ptr(session->cpus, cpu), index, &instance);
	return 0;
}

/*
 * Opens counter @index on each CPU that has its PMU.  This does not hold off hotplug, whose lock
 * perf takes itself; ps_cpus_reopen() follows any CPU that comes online.
 */
int ps_cpus_open(struct ps_session *session, unsigned int index)
{
	int err, result = -ENODEV;
	unsigned int cpu;

	if (!session->cpus) {
		session->cpus = alloc_percpu(struct ps_cpu);
		if (!session->cpus)
			return -ENOMEM;
		ps_for_each_possible_cpu(cpu)
			mutex_init(&per_cpu_ptr(session->cpus, cpu)->lock);
	}

	ps_for_each_possible_cpu(cpu) {
		struct ps_cpu *state = per_cpu_ptr(session->cpus, cpu);
		u64 value;

		state->closed_totals[index] = 0;
		__clear_bit(index, &state->invalid_mask);
		err = cpu_online(cpu) ? open_instance(session, cpu, index) : -ENODEV;
		if (!err && !ps_counter_instance_read_total(&state->instances[index], &value))
			return -ENOSPC;
		if (err && err != -ENODEV && err != -ENOENT)
			return err;
		if (result && err != -ENODEV)
			result = err;
	}
	return result;
}

/* No handler may be running in the session. */
void ps_cpus_close(struct ps_session *session, unsigned int index)
{
	unsigned int cpu;

	if (!session->cpus)
		return;
	ps_for_each_possible_cpu(cpu) {
		struct ps_counter_instance empty_instance = {};

		replace_instance(per_cpu_ptr(session->cpus, cpu), index, &empty_instance);
	}
}

static void reopen_cpu(struct ps_session *session, unsigned int cpu)
{
	struct ps_cpu *state = per_cpu_ptr(session->cpus, cpu);
	unsigned int i;
	int err;

	for (i = 0; i < session->nr_counters; i++) {
		if (!is_per_cpu(session, i) || !is_detached(&state->instances[i]))
			continue;
		if (!state->changing) {
			WRITE_ONCE(state->changing, true);
			synchronize_rcu_expedited();
		}
		err = open_instance(session, cpu, i);
		if (err && err != -ENODEV && err != -ENOENT)
			cmpxchg(&session->counters[i].error, 0, err);
	}
	/* Pairs with ps_cpu_read_atomic(). */
	smp_store_release(&state->changing, false);
}

/* A hotplug callback cannot do this itself: creating an event can take the hotplug lock. */
void ps_cpus_reopen(struct work_struct *work)
{
	struct ps_session *session = container_of(work, struct ps_session, hotplug_work);
	unsigned int cpu;

	mutex_lock(&session->control.lock);
	if (session->cpus && session->control.state != PS_STOPPED)
		for_each_online_cpu(cpu)
			reopen_cpu(session, cpu);
	mutex_unlock(&session->control.lock);
}

/* Adds the counts of @cpu to @values.  Returns a mask of the counters that are incomplete. */
unsigned long ps_cpu_add_totals(struct ps_session *session, unsigned int cpu, u64 *values)
{
	unsigned long invalid_mask = 0;
	struct ps_cpu *state;
	unsigned int i;
	u64 value;

	if (!session->cpus)
		return 0;
	state = per_cpu_ptr(session->cpus, cpu);
	mutex_lock(&state->lock);
	for (i = 0; i < session->nr_counters; i++) {
		/* The index may have the state of a per-CPU counter whose ADD_COUNTER failed. */
		if (!is_per_cpu(session, i))
			continue;
		invalid_mask |= state->invalid_mask & BIT(i);
		if (!ps_counter_instance_read_total(&state->instances[i], &value) &&
		    state->instances[i].nr_events)
			__set_bit(i, &invalid_mask);
		values[i] += state->closed_totals[i] + value;
	}
	mutex_unlock(&state->lock);
	return invalid_mask;
}

/* As ps_cpu_add_totals(), but adds the counts of all CPUs for a shared counter, as a hit does. */
unsigned long ps_cpu_add_visible_totals(struct ps_session *session, unsigned int cpu, u64 *values)
{
	unsigned long invalid_mask = ps_cpu_add_totals(session, cpu, values);
	unsigned int other_cpu, i;

	if (!session->shared_counters)
		return invalid_mask;
	ps_for_each_possible_cpu(other_cpu) {
		u64 counts[PROBESTAT_MAX_COUNTERS] = {};

		if (other_cpu == cpu)
			continue;
		invalid_mask |= ps_cpu_add_totals(session, other_cpu, counts) &
				session->shared_counters;
		for_each_set_bit(i, &session->shared_counters, PROBESTAT_MAX_COUNTERS)
			values[i] += counts[i];
	}
	return invalid_mask;
}

/* Adds the @counters of @cpu to @values, and its ps_cpu.gaps to *@gaps.  Returns a read status. */
static unsigned int add_readings(struct ps_session *session, unsigned int cpu,
				 unsigned long counters, u64 *values, u32 *gaps)
{
	bool direct = session->config.flags & PROBESTAT_CONFIG_DIRECT_READ;
	struct ps_cpu *state = per_cpu_ptr(session->cpus, cpu);
	unsigned int outcome = PS_MEASURED, i;
	bool interrupted = false;
	u64 value;

	mutex_lock(&state->lock);
	for_each_set_bit(i, &counters, PROBESTAT_MAX_COUNTERS) {
		outcome = min(outcome, ps_counter_instance_read(&state->instances[i], direct,
								&value, &interrupted));
		values[i] += value + state->closed_totals[i];
	}
	state->gaps += interrupted || outcome != PS_MEASURED;
	*gaps += state->gaps;
	mutex_unlock(&state->lock);
	return outcome;
}

/*
 * At a hit on @cpu: sets the per-CPU counters in @values, and *@gaps to the sum of ps_cpu.gaps over
 * the CPUs read.  Returns PS_MEASURED, or the enum probestat_reason why a value is invalid.
 */
unsigned int ps_cpu_read(struct ps_session *session, unsigned int cpu, u64 *values, u32 *gaps)
{
	unsigned long local_counters = session->cpu_counters & ~session->shared_counters;
	unsigned int outcome = PS_MEASURED, i;

	*gaps = 0;
	for_each_set_bit(i, &session->cpu_counters, PROBESTAT_MAX_COUNTERS)
		values[i] = 0;
	if (local_counters)
		outcome = add_readings(session, cpu, local_counters, values, gaps);
	for_each_set_bit(i, &session->shared_counters, PROBESTAT_MAX_COUNTERS)
		for_each_set_bit(cpu, session->counters[i].cpus, nr_cpu_ids)
			outcome = min(outcome, add_readings(session, cpu, BIT(i), values, gaps));
	return outcome;
}

/* With preemption off: sets this CPU's counters in @values.  Returns a mask of the valid ones. */
unsigned long ps_cpu_read_atomic(struct ps_session *session, u64 *values)
{
	unsigned long valid = 0;
	struct ps_cpu *state;
	unsigned int i;

	if (!session->cpu_counters)
		return 0;
	state = this_cpu_ptr(session->cpus);
	/* Pairs with reopen_cpu(). */
	if (smp_load_acquire(&state->changing))
		return 0;
	for_each_set_bit(i, &session->cpu_counters, PROBESTAT_MAX_COUNTERS) {
		if (ps_counter_instance_read_atomic(&state->instances[i], &values[i]))
			__set_bit(i, &valid);
		values[i] += state->closed_totals[i];
	}
	return valid & ~session->shared_counters;
}
