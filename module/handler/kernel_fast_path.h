/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fast path for the most common hits of a kernel function: its site has one span probe without
 * variables, the thread's log is empty, and the row and its buckets exist.  It has the same effect
 * as writing a record and replaying it, so a call can enter on one path and return on the other.
 * In every other case it changes no span or row, and the caller writes a record.
 *
 * It runs between the two readings of a hit, so the calibrated cost is the same on both paths.
 */
#ifndef PROBESTAT_HANDLER_KERNEL_FAST_PATH_H
#define PROBESTAT_HANDLER_KERNEL_FAST_PATH_H

#include "arch/kprobes.h"
#include "fast_path.h"
#include "kernel_log.h"
#include "types/function_site.h"

/* Whether the hits of @site can take the fast path.  Its session is starting. */
static inline bool ps_kernel_fast_path_applies(const struct ps_function_site *site)
{
	const struct ps_session_site *session_site = site->session_site;
	const struct ps_session *session = site->session;

	return PS_HAS_KERNEL_FAST_PATH && session_site &&
	       ps_fast_path_select(session_site) == PS_FAST_PATH_ENTER && !session->cpu_counters &&
	       !session->probes[session_site->actions->probe]->total_owner;
}

/* Returns the thread's row for a call of @probe in the kernel span @parent or none, or NULL. */
static __always_inline struct ps_row *ps_find_kernel_node(const struct ps_thread *thread,
							  const struct ps_span *parent, u32 probe)
{
	if (likely(!ps_has_tree(thread->session)))
		return ps_row_table_find_base(&thread->table, probe);
	if (parent && parent->tree_node)
		return ps_row_table_find_node(&thread->table, probe, parent->tree_node->node_id);
	return parent ? NULL : ps_tree_find_node(thread, probe);
}

/* Opens a span for the ENTER @action.  Returns false if it needs a record. */
static __always_inline bool ps_kernel_fast_path_enter(struct ps_thread *thread,
						      const struct probestat_action *action,
						      struct pt_regs *regs, size_t count)
{
	struct ps_kernel_log *log = thread->kernel_log;
	struct ps_span *parent = ps_get_last_span(&log->open_spans);
	struct ps_span *span = ps_get_last_span(&log->free_spans);
	struct ps_probe *probe = thread->session->probes[action->probe];
	struct ps_row *node = ps_find_kernel_node(thread, parent, action->probe);

	/* The log must have room for the return.  A parent at this position made a tail call. */
	if (unlikely(!span || !node || !node->constant_row || !ps_probe_is_enabled(probe) ||
		     ps_has_stale_tid(thread, thread_group_leader(current)) ||
		     log->depth >= log->buffer->capacity - 1 ||
		     (parent && parent->position == kernel_stack_pointer(regs))))
		return false;

	ps_kernel_log_replay_traps(log, ps_kernel_log_get_trap_count(log));
	ps_span_init(&thread->spans, span, action, PS_SPAN_CALL);
	span->position = kernel_stack_pointer(regs);
	span->probe = probe;
	span->base = node->base;
	span->row = node->constant_row;
	span->tree_node = node;
	span->start_address = action->distance;
	span->valid_vars = 0;
	ps_span_start(thread, action, span, PS_MEASURED, count);
	list_move_tail(&span->node, &log->open_spans);
	log->depth++;
	return true;
}

/* Measures and closes the innermost kernel span.  Returns false if it needs a record. */
static __always_inline bool ps_kernel_fast_path_return(struct ps_thread *thread, size_t count)
{
	static const struct probestat_action no_action;
	struct ps_kernel_log *log = thread->kernel_log;
	struct ps_span *span = list_last_entry(&log->open_spans, struct ps_span, node);

	if (unlikely(!span->row || !span->probe->has_simple_end || span->outcome != PS_MEASURED ||
		     span->epoch != thread->epoch))
		return false;
	if (unlikely(!ps_fast_path_find_buckets(thread, &no_action, span, count) ||
		     (count && ps_slowest_admits(&span->probe->slowest, thread->values[0]))))
		return false;

	ps_kernel_log_replay_traps(log, ps_kernel_log_get_trap_count(log));
	ps_fast_path_measure(thread, span, span->row->summaries, span->base->summaries, count);
	span->row->outcomes[PS_MEASURED]++;
	ps_fast_path_count_traps(thread, span, span->row, span->base);
	list_move_tail(&span->node, &log->free_spans);
	log->depth--;
	return true;
}

/*
 * Handles a hit of @call at @site, given valid log->readings of @count counters.  Interrupts are
 * off.  Returns false if it needs a record.
 */
static __always_inline bool ps_kernel_fast_path_run(struct ps_thread *thread,
						    const struct ps_function_site *site,
						    struct ps_kernel_call *call,
						    struct pt_regs *regs, bool is_return,
						    size_t count)
{
	struct ps_kernel_log *log = thread->kernel_log;
	bool is_handled = false;
	size_t i;

	if (unlikely(log->gap_status != PS_MEASURED ||
		     (is_return && !(call->variables[0] & PS_CALL_IS_OPEN)) ||
		     !ps_row_table_begin_atomic(&thread->table)))
		return false;
	if (unlikely(log->tail != log->head || log->lost_depth))
		goto out;

	for (i = 0; i < count; i++)
		thread->readings[i] = log->readings[i] -
				      ps_cost_to_count(thread->instances[i].overhead);
	if (is_return) {
		is_handled = ps_kernel_fast_path_return(thread, count);
	} else {
		is_handled = ps_kernel_fast_path_enter(thread, site->session_site->actions, regs,
						       count);
		call->variables[0] = is_handled ? PS_CALL_IS_OPEN : 0;
	}
out:
	ps_row_table_end_atomic(&thread->table);
	return is_handled;
}

#endif
