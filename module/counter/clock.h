/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The counters of wall-clock and off-CPU time.  The instance of either has a task-clock event, and
 * starts with it.  Off-CPU time is wall-clock time minus that event, so it changes only at a
 * context switch.  An ordinary hit therefore reads no perf event for either.
 */
#ifndef PROBESTAT_COUNTER_CLOCK_H
#define PROBESTAT_COUNTER_CLOCK_H

#include <linux/timekeeping.h>

#include "compat/perf.h"
#include "compat/sched.h"
#include "types/counter.h"

#define PS_CLOCK_FLAGS (PROBESTAT_COUNTER_WALL_CLOCK | PROBESTAT_COUNTER_OFF_CPU)

/* The same on all CPUs, and safe in any context.  As for task-clock, NTP does not slew it. */
static __always_inline u64 ps_get_wall_clock(void)
{
	return ktime_get_raw_fast_ns();
}

/* Returns the value of the clock @instance at @now, when its task-clock reads @cpu_time. */
static inline u64 ps_clock_get_value(const struct ps_counter_instance *instance, u64 now,
				     u64 cpu_time)
{
	/* The worker may be starting the clock while another task reads the totals. */
	u64 origin = data_race(instance->clock.origin);

	if (!origin)
		return 0;
	return now - origin - (instance->clock_flags & PROBESTAT_COUNTER_OFF_CPU ? cpu_time : 0);
}

/*
 * Sets the origin of the clock @instance, unless it has one.  Its event has been enabled since the
 * wall-clock time @enable_time, or was just enabled if that is 0.
 */
static inline void ps_clock_start(struct ps_counter_instance *instance, u64 enable_time)
{
	u64 enabled, running, cpu_time, origin;

	if (instance->clock.origin)
		return;
	cpu_time = perf_event_read_value(instance->events[0], &enabled, &running);
	origin = ps_get_wall_clock() - cpu_time;
	instance->clock.origin = min_not_zero(enable_time, origin);
	instance->clock.switch_count = ULONG_MAX;
}

/* Returns the value of the clock @instance, which belongs to current.  May sleep. */
static __always_inline u64 ps_clock_read(struct ps_counter_instance *instance)
{
	struct ps_clock *clock = &instance->clock;

	if (instance->clock_flags & PROBESTAT_COUNTER_WALL_CLOCK)
		return ps_get_wall_clock() - clock->origin;
	/* A loop, since a switch between the two reads would be counted in only one. */
	while (unlikely(clock->switch_count != ps_get_switch_count())) {
		u64 cpu_time;

		clock->switch_count = ps_get_switch_count();
		cpu_time = perf_event_read_value(instance->events[0], &instance->enabled,
						 &instance->running);
		clock->off_cpu = ps_get_wall_clock() - clock->origin - cpu_time;
	}
	return clock->off_cpu;
}

#endif
