/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fast path for the most common hits: a call is entered in a new stack frame, or the only span
 * in a frame makes a tail call or returns, in a session without tracing or windows.  It has the
 * same effect as span_stack.c and accounting.c; see tests/span_test.c.  In every other case it
 * changes nothing, and the caller takes the slow path.
 *
 * The caller does not hold thread->lock.  In a session that is not scheduled, no other task opens
 * or closes spans during a hit, so only their outcomes, the claim and the rows need exclusion.
 *
 * @count is the number of counters.  If it is a constant, the compiler unrolls the loops.
 */
#ifndef PROBESTAT_HANDLER_FAST_PATH_H
#define PROBESTAT_HANDLER_FAST_PATH_H

#include <linux/types.h>

#include "accounting.h"
#include "arch/arch.h"
#include "call_tree.h"
#include "hit.h"
#include "lib/histogram.h"
#include "lib/row_table.h"
#include "probestat.h"
#include "return_site.h"
#include "span_stack.h"
#include "stack_position.h"
#include "types/counter.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/site_set.h"
#include "types/span.h"
#include "types/thread.h"

struct pt_regs;

/*
 * The calibration has no return sites, so it lacks their lookup and the depth that they add to the
 * kernel's tree of uprobes.  This many further traps widen a tail call's error bound by that much.
 */
#define PS_RETURN_SITE_ERROR_TRAPS 1

static inline enum ps_fast_path ps_fast_path_select(const struct ps_session_site *site)
{
	const struct ps_session *session = site->session;
	const struct probestat_action *action = site->actions;
	const struct ps_probe *probe;

	if (session->restriction || session->is_scheduled || site->nr_active > 1 ||
	    session->config.flags & (PROBESTAT_CONFIG_GO | PROBESTAT_CONFIG_TRACE))
		return PS_FAST_PATH_NONE;
	if (!site->nr_active)
		return PS_FAST_PATH_NO_ACTION;
	if (action->flags &
	    (PROBESTAT_ACTION_PIECE | PROBESTAT_ACTION_AT_ENTRY | PROBESTAT_ACTION_FRAME_INDIRECT))
		return PS_FAST_PATH_NONE;
	if (action->kind == PROBESTAT_ACTION_TAIL)
		return PS_FAST_PATH_TAIL;
	if (action->flags & PS_ACTION_CONDITIONS)
		return PS_FAST_PATH_NONE;
	if (action->kind == PROBESTAT_ACTION_RETURN)
		return PS_FAST_PATH_RETURN;

	probe = session->probes[action->probe];
	if (action->kind == PROBESTAT_ACTION_ENTER && probe->kind == PROBESTAT_PROBE_SPAN &&
	    !probe->has_programs && ps_keys_are_constant(&session->config))
		return PS_FAST_PATH_ENTER;
	return PS_FAST_PATH_NONE;
}

/* Sets site->fast_path and site->may_skip_read, from its actions and its session. */
static inline void ps_fast_path_classify_site(struct ps_session_site *site)
{
	const struct ps_session *session = site->session;

	site->fast_path = ps_fast_path_select(site);
	if (!(session->config.flags & PROBESTAT_CONFIG_SKIP_READS))
		return;
	if (site->fast_path == PS_FAST_PATH_RETURN)
		site->may_skip_read = session->probes[site->actions->probe]->filter.count;
	else
		site->may_skip_read = site->fast_path >= PS_FAST_PATH_TAIL;
}

static __always_inline unsigned long ps_get_action_position(struct ps_span_stack *spans,
							    const struct probestat_action *action,
							    struct pt_regs *regs)
{
	return ps_get_position(spans, ps_get_reg(regs, action->frame_reg) + action->frame_offset);
}

/*
 * As ps_get_action_position(), but may return 0 or ULONG_MAX for an invalid frame address.  No
 * claim includes either, and the only span at either is the sentinel, which has no row.
 */
static __always_inline unsigned long ps_get_raw_position(struct ps_span_stack *spans,
							 const struct probestat_action *action,
							 struct pt_regs *regs)
{
	unsigned long cfa = ps_get_reg(regs, action->frame_reg) + action->frame_offset;

	return unlikely(ps_has_signal_stack(spans)) ? ps_get_unusual_position(spans, cfa) : cfa;
}

static noinline __flatten bool ps_may_be_return_site(struct ps_span_stack *spans,
						     struct pt_regs *regs)
{
	unsigned long position = ps_get_position(spans, user_stack_pointer(regs));
	const struct ps_span *top = spans->top;

	if (top->position != position)
		return top->position < position || spans->nr_segments;
	return top->in_tail_call &&
	       instruction_pointer(regs) - top->return_address < sizeof(PS_REWRITTEN_NOP);
}

/* Whether the site at @regs may be the return address of an open tail call. */
static __always_inline bool ps_fast_path_may_end_tail_call(struct ps_span_stack *spans,
							   struct pt_regs *regs)
{
	return unlikely(spans->nr_tails) && ps_may_be_return_site(spans, regs);
}

/* Whether @top is a call, and the only span at @position. */
static __always_inline bool ps_fast_path_is_sole_call(const struct ps_span_stack *spans,
						      struct ps_span *top, unsigned long position)
{
	return top->position == position && top->kind == PS_SPAN_CALL &&
	       ps_span_get_below(spans, top)->position != position;
}

/* Pushes a span for the ENTER @action at @position.  Returns false if it needs the slow path. */
static __always_inline bool ps_fast_path_enter(struct ps_thread *thread,
					       const struct probestat_action *action,
					       unsigned long position, struct pt_regs *regs,
					       size_t count)
{
	struct ps_span_stack *spans = &thread->spans;
	struct ps_row *node = unlikely(ps_has_tree(thread->session)) ?
				      ps_tree_find_node(thread, action->probe) :
				      ps_row_table_find_base(&thread->table, action->probe);
	struct ps_probe *probe = thread->session->probes[action->probe];
	struct ps_span *span;

	if (unlikely(!node || !node->constant_row || spans->top == spans->last ||
		     spans->top->position <= position ||
		     (spans->loop_position | spans->nr_segments) ||
		     !ps_is_claimed(spans, position) || !ps_probe_is_enabled(probe)))
		return false;

	span = ps_span_get_above(spans, spans->top);
	spans->top = span;
	span->position = position;
	span->goroutine = 0;
	ps_span_init(spans, span, action, PS_SPAN_CALL);

	span->probe = probe;
	span->base = node->base;
	span->row = node->constant_row;
	span->tree_node = node;
	span->start_address = instruction_pointer(regs) + action->distance;
	ps_span_start(thread, action, span, PS_MEASURED, count);
	return true;
}

static __always_inline void ps_fast_path_pop(struct ps_span_stack *spans, struct ps_span *top)
{
	spans->nr_tails -= top->in_tail_call;
	spans->top = ps_span_get_below(spans, top);
}

static __always_inline void ps_fast_path_count_traps(struct ps_thread *thread,
						     const struct ps_span *span, struct ps_row *row,
						     struct ps_row *base)
{
	u64 count = thread->trap_count - span->traps.value;
	u64 self = count - (thread->self_traps - span->traps.child_self);
	u64 running = base->running_traps;

	thread->self_traps += self;
	base->running_traps = running +
			      ps_record_traps(row, count, self, running - span->traps.nested_total);
}

/* Sets thread->values and thread->buckets for @top.  Returns false if a bucket is missing. */
static __always_inline bool ps_fast_path_find_buckets(struct ps_thread *thread,
						      const struct probestat_action *action,
						      const struct ps_span *top, size_t count)
{
	const struct ps_counter_snapshot *snapshot = top->snapshots;
	const struct ps_summary *summary = top->row->summaries;
	size_t i;

	for (i = 0; i < count; i++, snapshot++, summary++) {
		u64 value = ps_get_adjusted_reading(thread, action, i) - snapshot->value;
		u64 *bucket = ps_summary_find_bucket(summary, ps_clamp_to_zero(value));

		if (unlikely(!bucket))
			return false;
		thread->values[i] = value;
		thread->buckets[i] = bucket;
	}
	return true;
}

static __always_inline void ps_fast_path_measure(struct ps_thread *thread, struct ps_span *top,
						 struct ps_summary *summary,
						 struct ps_summary *base, size_t count)
{
	const struct ps_counter_snapshot *snapshot = top->snapshots;
	size_t i;

	for (i = 0; i < count; i++, snapshot++, summary++, base++) {
		u64 value = thread->values[i], children, nested;

		if (!__builtin_constant_p(count) && !value &&
		    thread->self_total[i] == snapshot->child_self &&
		    base->running == snapshot->nested_total) {
			ps_summary_add_zero(summary, thread->buckets[i]);
			continue;
		}
		children = thread->self_total[i] - snapshot->child_self;
		nested = base->running - snapshot->nested_total;
		thread->self_total[i] += value - children;
		base->running += ps_record_measurement(summary, thread->buckets[i], value,
						       value - children, nested);
	}
}

/*
 * Measures and pops @top, whose frame at @position returns with @action.  Returns false if it needs
 * the slow path.
 */
static __always_inline bool ps_fast_path_return(struct ps_thread *thread, struct ps_span *top,
						const struct probestat_action *action,
						unsigned long position, size_t count)
{
	struct ps_row *row = top->row, *base;

	if (unlikely(!row || !ps_fast_path_is_sole_call(&thread->spans, top, position) ||
		     !top->probe->has_simple_end || top->outcome != PS_MEASURED ||
		     top->epoch != thread->epoch || !list_empty(&thread->spans.ranges)))
		return false;
	if (unlikely(!ps_fast_path_find_buckets(thread, action, top, count) ||
		     (count && ps_slowest_admits(&top->probe->slowest, thread->values[0]))))
		return false;

	base = top->base;
	ps_fast_path_measure(thread, top, row->summaries, base->summaries, count);
	row->outcomes[PS_MEASURED]++;
	ps_fast_path_count_traps(thread, top, row, base);
	ps_fast_path_pop(&thread->spans, top);
	return true;
}

/* Returns the position of the tail call that has returned to @regs if it is the top span, or 0. */
static noinline __flatten unsigned long ps_find_ended_tail_call(struct ps_span_stack *spans,
								struct pt_regs *regs)
{
	const struct ps_span *top = spans->top;

	if (!spans->nr_tails || !top->in_tail_call ||
	    top->position != ps_get_position(spans, user_stack_pointer(regs)))
		return 0;
	return ps_is_after_return(regs, top->return_address) ? top->position : 0;
}

/* For a thread with open tail calls: whether the RETURN @action can end just the top span. */
static noinline __flatten bool ps_may_end_top_span(struct ps_span_stack *spans,
						   const struct probestat_action *action,
						   struct pt_regs *regs)
{
	const struct ps_hit hit = { .regs = regs };
	const struct ps_span *top = spans->top;

	if (top->function != action->function &&
	    (!top->in_tail_call || top->return_address != ps_get_return_address(&hit, action)))
		return false;
	return !ps_may_be_return_site(spans, regs);
}

/* Handles a hit at @site, given valid thread->readings.  Returns false if it changed nothing. */
static __always_inline bool ps_fast_path_run(struct ps_thread *thread,
					     const struct ps_session_site *site,
					     struct pt_regs *regs, size_t count)
{
	static const struct probestat_action no_action;
	const struct probestat_action *action = site->actions;
	struct ps_span_stack *spans = &thread->spans;
	unsigned long position;

	if (site->fast_path == PS_FAST_PATH_ENTER) {
		if (unlikely(ps_fast_path_may_end_tail_call(spans, regs)))
			return false;
		position = ps_get_raw_position(spans, action, regs);
		if (unlikely(!ps_row_table_begin_update(&thread->table) ||
			     !ps_fast_path_enter(thread, action, position, regs, count)))
			goto cancel;
		ps_row_table_end_update(&thread->table);
		return true;
	}
	if (likely(site->fast_path == PS_FAST_PATH_RETURN)) {
		if (unlikely(!spans->top) ||
		    (unlikely(spans->nr_tails) ? !ps_may_end_top_span(spans, action, regs) :
						 spans->top->function != action->function))
			return false;
		position = ps_get_raw_position(spans, action, regs);
	} else {
		if (site->fast_path != PS_FAST_PATH_NO_ACTION)
			return false;
		position = ps_find_ended_tail_call(spans, regs);
		if (!position)
			return false;
		action = &no_action;
	}
	if (unlikely(!ps_row_table_begin_update(&thread->table) ||
		     !ps_fast_path_return(thread, spans->top, action, position, count)))
		goto cancel;
	ps_row_table_end_update(&thread->table);
	return true;

cancel:
	ps_row_table_end_update(&thread->table);
	return false;
}

/* Runs the TAIL @action for @top.  Returns false if it needs the slow path. */
static __always_inline bool ps_fast_path_jump(struct ps_thread *thread, struct ps_span *top,
					      const struct probestat_action *action,
					      const struct ps_insn *insn, struct pt_regs *regs)
{
	bool has_measured_span = top->in_tail_call ? top->has_measured_span : !!top->row;
	const struct ps_hit hit = { .regs = regs, .insn = insn };
	unsigned long return_address = ps_get_return_address(&hit, action);
	unsigned long target = ps_get_jump_target(&hit, action);

	if (top->function != action->function &&
	    (!top->in_tail_call || top->return_address != return_address))
		return false;
	if (has_measured_span && action->flags & PROBESTAT_ACTION_LAND) {
		if (!ps_return_site_is_cached(thread, return_address, target))
			return false;
		thread->trap_count += PS_RETURN_SITE_ERROR_TRAPS;
	}

	/* Other threads access none of these fields. */
	thread->spans.nr_tails += !top->in_tail_call;
	top->in_tail_call = true;
	top->has_measured_span = has_measured_span;
	top->return_site_error = 0;
	top->return_address = return_address;
	top->target = target;
	top->jump_address = instruction_pointer(regs);
	return true;
}

/* A quick test of whether ps_fast_path_skip_read() can succeed. */
static __always_inline bool ps_fast_path_may_skip_read(const struct ps_span_stack *spans,
						       const struct ps_session_site *site)
{
	if (likely(!site->may_skip_read) || !spans->top)
		return false;
	if (site->fast_path == PS_FAST_PATH_RETURN)
		return !spans->top->row;
	return site->fast_path == PS_FAST_PATH_TAIL || !spans->nr_tails;
}

/*
 * Handles a hit at @site if it needs no counter value: it begins a tail call, ends a call that a
 * filter rejected, or has no effect.  Returns PS_COST_TAIL or PS_COST_IDLE, or PS_COST_SLOW_PATH if
 * it changed nothing.
 */
static __always_inline enum ps_cost_class ps_fast_path_skip_read(struct ps_thread *thread,
								 const struct ps_session_site *site,
								 const struct ps_insn *insn,
								 struct pt_regs *regs)
{
	const struct probestat_action *action = site->actions;
	struct ps_span_stack *spans = &thread->spans;
	struct ps_span *top = spans->top;
	unsigned long position;
	bool is_exclusive;

	if (ps_fast_path_may_end_tail_call(spans, regs))
		return PS_COST_SLOW_PATH;
	if (site->fast_path == PS_FAST_PATH_NO_ACTION || !ps_action_applies(action, insn, regs))
		return PS_COST_IDLE;
	position = ps_get_action_position(spans, action, regs);
	if (top->position > position && !spans->nr_segments)
		return PS_COST_IDLE;
	if (!ps_fast_path_is_sole_call(spans, top, position))
		return PS_COST_SLOW_PATH;

	if (site->fast_path == PS_FAST_PATH_TAIL)
		return ps_fast_path_jump(thread, top, action, insn, regs) ? PS_COST_TAIL :
									    PS_COST_SLOW_PATH;
	if (top->function != action->function)
		return PS_COST_SLOW_PATH;
	is_exclusive = ps_row_table_begin_update(&thread->table);
	if (is_exclusive)
		ps_fast_path_pop(spans, top);
	ps_row_table_end_update(&thread->table);
	return is_exclusive ? PS_COST_IDLE : PS_COST_SLOW_PATH;
}

#endif
