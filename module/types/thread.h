/* SPDX-License-Identifier: GPL-2.0 */
/* struct ps_thread: one session's counters, open spans and statistics for one thread. */
#ifndef PROBESTAT_TYPES_THREAD_H
#define PROBESTAT_TYPES_THREAD_H

#include <linux/completion.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "arch/arch.h"
#include "counter.h"
#include "lib/address_set.h"
#include "lib/row_table.h"
#include "probestat.h"
#include "span.h"

struct file;
struct ps_kernel_log;
struct ps_session;
struct ps_session_site;
struct ps_task;

/* As ps_thread.read_status: a PS_READ_ON_CHANGE counter has yet to be read at this hit. */
#define PS_COUNT_CHANGED (PS_MEASURED + 1)

#define PS_CALLER_CACHE_BITS 4

/**
 * struct ps_caller_page - an entry in a thread's direct-mapped cache of caller keys
 * @last_address: the last address of a page of code; 0 if the entry is unused
 * @generation: from get_mapping_generation() before @first_key was looked up
 * @first_key: the caller key of the page's first address
 */
struct ps_caller_page {
	unsigned long last_address;
	u64 generation;
	u64 first_key;
};

/**
 * struct ps_return_site_request - a handler's request that a worker arm a uprobe at a return
 * address
 * @work: runs register_return_site()
 * @done: completed when @error is set
 * @file: the file to probe, whose reference the worker drops.  Non-NULL until the handler has seen
 *	@done, so also after a timeout.
 * @offset: of the return address in @file
 * @insn: the instruction there, decoded by the handler
 * @probe: the probe whose tail call returns there
 * @pinned_site: NULL, or the site that the worker armed.  The request counts in its waiter_count,
 *	so that it is not parked before the handler has acquired it.
 * @error: 0 or a negative errno
 * @refused: the last return address that could not be probed, which is not tried again
 */
struct ps_return_site_request {
	struct work_struct work;
	struct completion done;
	struct file *file;
	u64 offset;
	struct ps_insn insn;
	struct ps_probe *probe;
	struct ps_session_site *pinned_site;
	int error;
	unsigned long refused;
};

/**
 * struct ps_thread - the state of one task in one session
 * @session: the owner
 * @task: with a reference
 * @slot: a copy of that of @session, which saves each hit a load
 * @nr_counters: likewise
 * @is_in_hit: its uprobe handler is using this structure, and the session, without ps_srcu
 * @handler_result: what that handler is to return: 0 or UPROBE_HANDLER_REMOVE
 * @lock: guards @table, @spans, @pid and @tid.  Other tasks take it through ps_row_table_lock(),
 *	which also excludes the fast path, and so hold it only briefly.
 * @table: the thread's rows of statistics
 * @spans: its open spans
 * @pid: process id in ps_session.pid_ns
 * @tid: thread id in ps_session.pid_ns
 * @costs: ps_session_get_costs() at the last reading
 * @pending_cost: for each counter, the overhead of the last hit.  The next reading adds it to
 *	ps_counter_instance.overhead.
 * @trap_count: the traps of all earlier hits; see struct probestat_trap_counts
 * @self_traps: the equivalent of @self_total for @trap_count
 * @overhead: the thread's part of probestat_status.out_overhead
 * @slow_path_start: local_clock() when the last hit entered the slow path
 * @preemption_count: the thread's involuntary context switches at that time
 * @switch_count: all of its context switches at that time
 * @epoch: incremented when a counter misses events, which invalidates the spans that are open
 * @invalid_reason: the enum probestat_reason for the last increment of @epoch
 * @read_status: PS_MEASURED, PS_COUNT_CHANGED, or the enum probestat_reason why @readings failed
 * @migrations: ps_get_migration_count() at the last hit; only with per-CPU counters
 * @cpu_gaps: ps_cpu.gaps at the last hit
 * @last_timestamp: the time of the thread's last trace record
 * @readings: each counter at this hit, minus its overhead
 * @values: scratch space for the counter deltas of the span that is closing
 * @buckets: scratch space for the histogram buckets of @values
 * @self_total: for each counter, the sum of the self values of all finished spans.  Its increase
 *	during a span is the part of that span that was spent in nested ones.
 * @return_site_permits: the set of return_site_id values that may have a breakpoint in the thread's
 *	address space
 * @exec_count: @return_site_permits is valid only while this equals ps_task.exec_count
 * @return_site_request: the thread's one request to a worker
 * @armed_returns: return addresses that are known to have an armed uprobe
 * @armed_entries: jump targets that are known to be entries of probed functions
 * @kernel_log: NULL unless the session has kernel functions.  Replaying it also writes
 *	@readings, @epoch and the counts of spans, under @lock, while no uprobe handler runs.
 * @caller_pages: for PROBESTAT_KEY_CALLER, the pages that recent callers were in
 * @node: in threads.list of @session
 * @instances: by counter.  For a per-CPU counter, only the overhead field is used.
 *
 * The fields after @tid, except @node, are written only by the thread, or by its worker while its
 * handlers wait.  The worker creates the structure, and frees it after the task exits unless the
 * session stops first and frees it; in both cases no handler can be using it.
 */
struct ps_thread {
	struct ps_session *session;
	struct ps_task *task;
	u8 slot;
	u8 nr_counters;
	bool is_in_hit;
	u8 handler_result;

	struct mutex lock; /* guards the next four fields */
	struct ps_row_table table;
	struct ps_span_stack spans;
	u32 pid;
	u32 tid;

	const struct ps_costs *costs;
	const long *pending_cost;
	u64 trap_count;
	u64 self_traps;
	struct probestat_overhead overhead;
	u64 slow_path_start;
	unsigned long preemption_count;
	unsigned long switch_count;
	u32 epoch;
	u8 invalid_reason;
	u8 read_status;
	u64 migrations;
	u32 cpu_gaps;
	u64 last_timestamp;
	u64 readings[PROBESTAT_MAX_COUNTERS];
	u64 values[PROBESTAT_MAX_COUNTERS];
	u64 *buckets[PROBESTAT_MAX_COUNTERS];
	u64 self_total[PROBESTAT_MAX_COUNTERS];

	struct xarray return_site_permits;
	unsigned long exec_count;
	struct ps_return_site_request return_site_request;
	struct ps_address_set armed_returns;
	struct ps_address_set armed_entries;
	struct ps_kernel_log *kernel_log;
	struct ps_caller_page caller_pages[1 << PS_CALLER_CACHE_BITS];
	struct list_head node;
	struct ps_counter_instance instances[];
};

/* Makes the spans that @thread has open unmeasured, for the enum probestat_reason @reason. */
static inline void ps_invalidate_spans(struct ps_thread *thread, unsigned int reason)
{
	thread->epoch++;
	thread->invalid_reason = reason;
}

#endif
