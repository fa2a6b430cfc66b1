/* SPDX-License-Identifier: GPL-2.0 */
/* A session's counters, and their instances: the perf events on one thread or CPU. */
#ifndef PROBESTAT_TYPES_COUNTER_H
#define PROBESTAT_TYPES_COUNTER_H

#include <linux/perf_event.h>

#include "probestat.h"

struct perf_event;
struct ps_session;

/**
 * struct ps_clock - a thread's wall-clock or off-CPU time
 * @origin: ps_get_wall_clock() at which the thread's task-clock was 0; 0 until that is enabled
 * @off_cpu: the off-CPU time at the last hit
 * @timestamp: ps_event_get_timestamp() when a kernel function's handler last computed @off_cpu
 * @switch_count: the thread's number of context switches when @off_cpu was computed
 */
struct ps_clock {
	u64 origin;
	u64 off_cpu;
	u64 timestamp;
	unsigned long switch_count;
};

/**
 * enum ps_read_method - how an ordinary hit gets the value of a counter
 * @PS_READ_OTHER: through ps_counter_instance_read(), which handles every case
 * @PS_READ_VALUE: from perf_event_read_value()
 * @PS_READ_DIRECT: from the PMU
 * @PS_READ_ON_CHANGE: from perf_event_read_value() if the event has occurred since the last read.
 *	For software and tracepoint events, whose count the kernel updates at each occurrence.
 * @PS_READ_WALL_CLOCK: from ps_get_wall_clock()
 */
enum ps_read_method {
	PS_READ_OTHER,
	PS_READ_VALUE,
	PS_READ_DIRECT,
	PS_READ_ON_CHANGE,
	PS_READ_WALL_CLOCK,
};

/**
 * struct ps_counter_instance - the perf events of one counter on one thread or CPU
 * @events: one for each PMU of the counter; more than one only for a thread on a hybrid CPU
 * @more_events: those that follow @events, for probestat_counter.more_events; else NULL
 * @nr_events: used entries of both; 0 if they could not be created
 * @clock_flags: PROBESTAT_COUNTER_WALL_CLOCK, PROBESTAT_COUNTER_OFF_CPU or 0; see clock.h
 * @restarted: an event was re-enabled from PERF_EVENT_STATE_ERROR, so the total is incomplete
 * @read_method: ps_counter.read_method while a thread's events are open, else PS_READ_OTHER
 * @count: with PS_READ_ON_CHANGE, the result of the last read
 * @overhead: the part of the count that probe hits caused, in the fixed point of struct
 *	probestat_costs.  Only the counted thread writes it.
 * @gap: the time in which no event was running, plus a constant, at the last hit
 * @enabled: output of perf_event_read_value().  A local variable would add a stack canary to each
 *	hit.
 * @running: its second output, here for the same reason
 * @clock: the state of an instance with @clock_flags
 */
struct ps_counter_instance {
	struct perf_event *events[PROBESTAT_MAX_PMUS];
	struct perf_event **more_events;
	u16 nr_events;
	u16 clock_flags;
	bool restarted;
	u8 read_method;
	u64 count;
	u64 overhead;
	u64 gap;
	u64 enabled;
	u64 running;
	struct ps_clock clock;
};

/* A count of 1 in ps_counter_instance.overhead and struct ps_costs. */
#define PS_COST_UNIT BIT_ULL(PROBESTAT_COST_FRACTION_BITS)

/* Returns the fixed-point @cost as a count, rounded down. */
static __always_inline u64 ps_cost_to_count(u64 cost)
{
	return (s64)cost >> PROBESTAT_COST_FRACTION_BITS;
}

/**
 * struct ps_counter - an event that a session counts or samples
 * @def: the argument of ADD_COUNTER
 * @session: the owner
 * @cpus: for a shared counter, a bitmap of the CPUs that have its events; else NULL
 * @more_events: a copy of def.more_events
 * @per_insn: 1 if it counts user-mode instructions, else 0; multiplies probestat_action.adjust
 * @per_branch: 1 if it counts user-mode branches, else 0
 * @read_method: enum ps_read_method
 * @error: 0, or the first negative errno from creating an instance
 * @keepalive_event: a disabled instance on the caller of ADD_COUNTER. Creating the first event of a
 *	type, or releasing the last, patches the kernel and waits for grace periods; with this one
 *	open, targets never do either.
 */
struct ps_counter {
	struct probestat_counter def;
	struct ps_session *session;
	unsigned long *cpus;
	struct probestat_event *more_events;
	int per_insn;
	int per_branch;
	u8 read_method;
	int error;
	struct ps_counter_instance keepalive_event;
};

/**
 * enum ps_cost_class - which calibrated overhead applies to a hit; the first index of
 * ps_costs.values
 * @PS_COST_OPEN: the hit recorded no measurement
 * @PS_COST_CLOSE: the hit recorded one span or point
 * @PS_COST_SLOW_PATH: added to either of those if the hit did not take the fast path
 * @PS_COST_UNKNOWN: the hit's work varies, so the handler measures it.  The calibrated cost is that
 *	of the rest of the hit.
 * @PS_COST_IDLE: the hit read no counter, and changed no span that has a row
 * @PS_COST_TAIL: the hit read no counter, and began a tail call
 * @PS_NR_COST_CLASSES: the number of classes
 */
enum ps_cost_class {
	PS_COST_OPEN,
	PS_COST_CLOSE,
	PS_COST_SLOW_PATH,
	PS_COST_UNKNOWN = 2 * PS_COST_SLOW_PATH,
	PS_COST_IDLE,
	PS_COST_TAIL,
	PS_NR_COST_CLASSES
};

/**
 * struct ps_costs - the calibrated overhead of one hit
 * @values: indexed by enum ps_cost_class, enum probestat_step, whether the instruction is a branch,
 *	and counter.  In units of 1 / PS_COST_UNIT, and of the size of a word, since SET_COSTS
 *	writes them while handlers read them.
 * @kernel_values: those of kernel functions, by enum probestat_kprobe, whether the hit is a return,
 *	and counter
 */
struct ps_costs {
	long values[PS_NR_COST_CLASSES][PROBESTAT_NR_STEPS][2][PROBESTAT_MAX_COUNTERS];
	long kernel_values[PROBESTAT_NR_KPROBES][2][PROBESTAT_MAX_COUNTERS];
};

/* Returns the byte offset in ps_costs.values of the costs of @cost_class with the first step. */
static __always_inline size_t ps_get_cost_offset(size_t cost_class, bool is_branch)
{
	return cost_class * sizeof_field(struct ps_costs, values[0]) +
	       is_branch * sizeof_field(struct ps_costs, values[0][0][0]);
}

#endif
