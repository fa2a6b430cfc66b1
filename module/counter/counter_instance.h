/* SPDX-License-Identifier: GPL-2.0 */
/* Creates, reads and releases the perf events of one counter on one thread or CPU. */
#ifndef PROBESTAT_COUNTER_COUNTER_INSTANCE_H
#define PROBESTAT_COUNTER_COUNTER_INSTANCE_H

#include <linux/perf_event.h>

#include "clock.h"
#include "compat/perf.h"
#include "lib/row_table.h"
#include "types/counter.h"

struct perf_event;

/* Flags of ps_counter_instance_open(): start counting at the next exec. */
#define PS_INSTANCE_ON_EXEC BIT(0)
/* Tasks that the counted task creates inherit the events. */
#define PS_INSTANCE_INHERIT BIT(1)
/* The instance is a keepalive event, and writes no samples. */
#define PS_INSTANCE_KEEPALIVE BIT(2)

int ps_counter_instance_open(struct ps_counter_instance *instance, struct ps_counter *counter,
			     struct task_struct *task, int cpu, unsigned int flags);
void ps_counter_instance_start(struct ps_counter_instance *instance, u64 exec_time);
void ps_counter_instance_close(struct ps_counter_instance *instance);
bool ps_event_has_missed(struct perf_event *event, u64 *gap);
bool ps_counter_instance_read_total(const struct ps_counter_instance *instance, u64 *value);
unsigned int ps_counter_instance_recover(struct ps_counter_instance *instance);
unsigned int ps_counter_instance_read_hybrid(struct ps_counter_instance *instance, bool direct,
					     u64 *value, bool *interrupted);
bool ps_counter_instance_is_counting(const struct ps_counter_instance *instance, u64 *gap);
bool ps_counter_instance_read_atomic(const struct ps_counter_instance *instance, u64 *value);

/*
 * Sets *@value to the count of @instance, which belongs to the current thread or CPU. With @direct,
 * tries the PMU before perf_event_read_value().  Returns PS_MEASURED, or the enum probestat_reason
 * why *@value is invalid.  Sets *@interrupted if *@value is valid but the event was off the PMU at
 * some time since the last call.
 */
static __always_inline unsigned int ps_counter_instance_read(struct ps_counter_instance *instance,
							     bool direct, u64 *value,
							     bool *interrupted)
{
	struct perf_event *event = instance->events[0];
	u64 gap;

	if (unlikely(instance->nr_events != 1 || instance->clock_flags)) {
		if (!instance->clock_flags)
			return ps_counter_instance_read_hybrid(instance, direct, value,
							       interrupted);
		*value = ps_clock_read(instance);
		return PS_MEASURED;
	}
	if (!direct || unlikely(!ps_event_read_direct(event, value, &gap))) {
		*value = perf_event_read_value(event, &instance->enabled, &instance->running);
		gap = instance->enabled - instance->running;
		if (unlikely(ps_event_get_state(event) != PERF_EVENT_STATE_ACTIVE))
			return ps_counter_instance_recover(instance);
	}
	if (unlikely(gap != instance->gap) && ps_event_has_missed(event, &instance->gap))
		*interrupted = true;
	return PS_MEASURED;
}

/* Whether the PS_READ_ON_CHANGE @instance would not read as instance->count. */
static __always_inline bool ps_counter_instance_has_changed(struct ps_counter_instance *instance)
{
	struct perf_event *event = instance->events[0];

	return ps_event_get_cached_count(event) != instance->count ||
	       ps_event_get_state(event) != PERF_EVENT_STATE_ACTIVE;
}

/*
 * The common cases of ps_counter_instance_read(), by instance->read_method.  Returns true if
 * *@value is valid, and the event has not been off the PMU since the last read.
 */
static __always_inline bool ps_counter_instance_try_read(struct ps_counter_instance *instance,
							 u64 *value)
{
	u64 gap;

	if (likely(instance->read_method == PS_READ_VALUE)) {
		*value = perf_event_read_value(instance->events[0], &instance->enabled,
					       &instance->running);
		return ps_event_get_state(instance->events[0]) == PERF_EVENT_STATE_ACTIVE &&
		       instance->enabled - instance->running == instance->gap;
	}
	*value = instance->count;
	if (instance->read_method == PS_READ_ON_CHANGE)
		return !ps_counter_instance_has_changed(instance);
	if (instance->read_method == PS_READ_DIRECT)
		return ps_event_read_direct(instance->events[0], value, &gap) &&
		       gap == instance->gap;
	if (instance->read_method != PS_READ_WALL_CLOCK)
		return false;
	*value = ps_get_wall_clock() - instance->clock.origin;
	return true;
}

#endif
