/* SPDX-License-Identifier: GPL-2.0 */
/* struct ps_probe: a function, range or point for which a session keeps statistics. */
#ifndef PROBESTAT_TYPES_PROBE_H
#define PROBESTAT_TYPES_PROBE_H

#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/list.h>

#include "lib/fetch.h"
#include "lib/slowest.h"
#include "probestat.h"
#include "window.h"

/* A copy of the atomic counts of the same names in struct ps_probe. */
struct ps_probe_counts {
	u64 lost;
	u64 timeouts;
	u64 kernel_hits;
	u64 missed;
	u64 interrupts;
	u64 filtered;
};

/**
 * struct ps_probe - one probe, which lives as long as its session
 * @index: in ps_session.probes
 * @kind: enum probestat_probe_kind
 * @is_done: it has reached max_calls
 * @has_loops: it has a LOOP action, so a hit at its entry need not be a new call
 * @needs_worker: it has a site that a handler cannot park: a kprobe, or one with a semaphore
 * @has_programs: it has variables or a filter
 * @has_simple_end: it measures spans, and has no program or summed variable for their end
 * @late_filter: @filter runs at the end of a span (PROBESTAT_PROBE_LATE_FILTER)
 * @shares_total: it has PROBESTAT_PROBE_SHARED_TOTAL
 * @total_owner: NULL, or the first of the probes that share a running total, whose base row stores
 *	it
 * @layout: the offsets of its variables
 * @summed_vars: a bit for each variable that its rows have a summary of
 * @signed_vars: a bit for each of those that has a second summary, for its negative values
 * @filter: the program that decides whether a hit counts
 * @retval: the program that runs when a call ends
 * @kprobe_kinds: probestat_probe_status.kprobes
 * @error: 0, or the negative errno with which a site failed to arm
 * @error_offset: the offset of that site
 * @node: in ps_session.lifetime_probes
 * @name: for debugfs
 * @slowest: its most expensive calls
 * @window: whether it is enabled
 * @incomplete_flags: the PROBESTAT_STATUS_* reasons why it may have missed calls; never cleared
 * @admitted: with max_calls, the number of calls of ps_probe_admit()
 * @lost: hits for which no row could be allocated
 * @timeouts: hits of a thread that its worker had not set up within PS_WORKER_TIMEOUT
 * @kernel_hits: kprobe hits, which cannot use a thread's rows
 * @missed: hits of its kernel functions that count as PROBESTAT_MISSED
 * @interrupts: those that count as PROBESTAT_INTERRUPT
 * @filtered: hits that @filter rejected and that are not counted in any row
 * @interval_start: the six counts above at the previous END_INTERVAL; under control.lock
 * @interval_end: the same counts at the latest END_INTERVAL
 *
 * After START, handlers write only @is_done, @slowest and the atomic fields.
 */
struct ps_probe {
	u32 index;
	u8 kind;
	bool is_done;
	bool has_loops;
	bool needs_worker;
	bool has_programs;
	bool has_simple_end;
	bool late_filter;
	bool shares_total;
	struct ps_probe *total_owner;
	struct ps_layout layout;
	u16 summed_vars;
	u16 signed_vars;
	struct ps_program filter;
	struct ps_program retval;
	u32 kprobe_kinds;
	int error;
	u64 error_offset;
	struct list_head node;
	char name[PROBESTAT_NAME_LEN];

	struct ps_slowest slowest;
	struct ps_window window;
	atomic_t incomplete_flags;
	atomic64_t admitted;
	atomic64_t lost;
	atomic64_t timeouts;
	atomic64_t kernel_hits;
	atomic64_t missed;
	atomic64_t interrupts;
	atomic64_t filtered;
	struct ps_probe_counts interval_start;
	struct ps_probe_counts interval_end;
};

static __always_inline bool ps_probe_is_enabled(const struct ps_probe *probe)
{
	return ps_window_get_state(&probe->window) == PS_WINDOW_ENABLED;
}

/* Returns the number of summaries that follow those of the counters in a row of @probe. */
static inline unsigned int ps_count_var_summaries(const struct ps_probe *probe)
{
	return hweight16(probe->summed_vars) + hweight16(probe->signed_vars);
}

#endif
