/* SPDX-License-Identifier: GPL-2.0 */
/* Accessors for the internals of struct perf_event, and for what differs between kernels. */
#ifndef PROBESTAT_COMPAT_PERF_H
#define PROBESTAT_COMPAT_PERF_H

#include <linux/perf_event.h>

/*
 * Returns the data address of a sample, or 0.  Since Linux 6.1, data->addr is uninitialised unless
 * PERF_SAMPLE_ADDR is in data->sample_flags.
 */
static inline u64 ps_get_sample_address(const struct perf_sample_data *data)
{
#ifdef PS_HAS_SAMPLE_FLAGS
	if (!(data->sample_flags & PERF_SAMPLE_ADDR))
		return 0;
#endif
	return data->addr;
}

/*
 * Returns event->state, which perf changes concurrently.  States below PERF_EVENT_STATE_INACTIVE do
 * not count.  Checked against the source of Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static __always_inline enum perf_event_state ps_event_get_state(const struct perf_event *event)
{
	return READ_ONCE(event->state);
}

/*
 * Returns the local_clock() at which @event, in PERF_EVENT_STATE_EXIT, stopped counting: the last
 * update of its context's time.  Checked against the source of Linux 6.12, and the headers of 5.10,
 * 6.1 and 7.3.
 */
static inline u64 ps_event_get_exit_clock(const struct perf_event *event)
{
#ifdef PS_HAS_PERF_TIME_CTX
	return event->ctx->time.stamp;
#else
	return event->ctx->timestamp;
#endif
}

/*
 * Returns the context argument that perf_event_create_kernel_counter() was given for @event.
 * Checked against the source of Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static __always_inline void *ps_event_get_context(const struct perf_event *event)
{
	return event->overflow_handler_context;
}

/*
 * In an overflow handler: whether perf has just throttled @event, for which it sets hw.interrupts
 * to its private MAX_INTERRUPTS. Checked against the source of Linux 6.12, and the headers of 5.10,
 * 6.1 and 7.3.
 */
static __always_inline bool ps_event_is_throttled(const struct perf_event *event)
{
	return event->hw.interrupts == ~0ULL;
}

/*
 * Returns the count of @event as of its last update, without reading the PMU.  Checked against the
 * source of Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static __always_inline u64 ps_event_get_cached_count(struct perf_event *event)
{
	return local64_read(&event->count);
}

/*
 * Returns the time of the context of @event, minus the running time of @event.  That is constant
 * while @event is active, and it must be so on this CPU, with interrupts off.  Checked against the
 * source of Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static inline u64 ps_event_get_stopped_time(const struct perf_event *event)
{
	return event->tstamp - event->total_time_running;
}

/*
 * Returns the running time of @event, which must not be active.  Checked against the source of
 * Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static inline u64 ps_event_get_running_time(const struct perf_event *event)
{
	/* Other readers of the event store only the same value. */
	return data_race(event->total_time_running);
}

/*
 * Whether the hardware @event has no running counter, although it may be active: perf sets that
 * state before the driver adds the event.  Checked against the x86 and Arm drivers of Linux 6.12.
 */
static __always_inline bool ps_event_is_stopped(struct perf_event *event)
{
	return !is_software_event(event) &&
	       (event->hw.idx < 0 || event->hw.state & PERF_HES_STOPPED);
}

/*
 * Whether the context of @event, which belongs to current, is scheduled in.  It is not during a
 * context switch.  Checked against the source of Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static inline bool ps_event_has_active_context(const struct perf_event *event)
{
	return READ_ONCE(event->ctx->is_active);
}

/* Whether @event is active on this CPU.  Interrupts must be off. */
static __always_inline bool ps_event_is_active_here(const struct perf_event *event)
{
	return event->state == PERF_EVENT_STATE_ACTIVE && event->oncpu == smp_processor_id();
}

/*
 * Returns a value that changes whenever @event is scheduled in or out, and sometimes otherwise.
 * Checked against the source of Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static __always_inline u64 ps_event_get_timestamp(const struct perf_event *event)
{
	/* A torn or newer value only makes the caller read the counter again. */
	return data_race(event->tstamp);
}

/*
 * Returns the count of @event through pmu->read(), as the unexported perf_event_read_local() does,
 * and sets *@gap to its enabled time minus its running time.  @event is active on this CPU, and
 * interrupts are off.  Checked against the source of Linux 6.12, and the headers of 5.10, 6.1 and
 * 7.3.
 */
static __always_inline u64 ps_event_read_active(struct perf_event *event, u64 *gap)
{
	event->pmu->read(event);
	*gap = event->total_time_enabled - event->total_time_running;
	return local64_read(&event->count);
}

/* The same into *@value, in any context.  Returns false if @event is not active on this CPU. */
static inline bool ps_event_read_direct(struct perf_event *event, u64 *value, u64 *gap)
{
	unsigned long flags;

	local_irq_save(flags);
	if (unlikely(!ps_event_is_active_here(event))) {
		local_irq_restore(flags);
		return false;
	}
	*value = ps_event_read_active(event, gap);
	local_irq_restore(flags);
	return true;
}

#endif
