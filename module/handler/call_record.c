// SPDX-License-Identifier: GPL-2.0
#include "call_record.h"
#include "hit.h"
#include "lib/slowest.h"
#include "lib/stack_copy.h"
#include "stack_position.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/span.h"
#include "types/task.h"
#include "types/thread.h"
#include "uprobe/file_table.h"

/* Whether @span ends at no site of its own: after a tail call, or because it was unwound. */
static bool ends_outside_frame(const struct probestat_action *action, const struct ps_span *span)
{
	return action->kind == PROBESTAT_ACTION_POINT && span->kind != PS_SPAN_POINT;
}

/* Sets the fields of @stack that describe the frame of @span. */
static void describe_frame(struct probestat_stack *stack, struct ps_hit *hit,
			   const struct probestat_action *action, const struct ps_span *span)
{
	if (!(action->flags & PROBESTAT_ACTION_THREAD)) {
		stack->start_address = span->start_address;
		stack->instance = span->kind == PS_SPAN_CALL ? 0 : span->start_instance;
	}
	if (!ends_outside_frame(action, span)) {
		if (action->frame_reg == PROBESTAT_NO_FRAME)
			return;
		stack->frame_address = ps_get_frame_address(hit, action);
		stack->return_address = ps_get_return_address(hit, action);
	} else if (span->in_tail_call && ps_is_after_return(hit->regs, span->return_address)) {
		stack->flags |= PROBESTAT_STACK_RETURNED;
		stack->frame_address = user_stack_pointer(hit->regs);
		stack->return_address = span->return_address;
	} else {
		stack->ip = 0;
	}
}

/* Returns the stack of @span, which @action ends, for ps_stack_free(); or NULL. */
struct probestat_stack *ps_capture_stack(struct ps_hit *hit, const struct probestat_action *action,
					 const struct ps_span *span)
{
	struct ps_session *session = hit->session;
	struct probestat_stack *stack;

	if (!session->config.stack_size || !hit->regs)
		return NULL;
	hit->is_uncalibrated = true;
	stack = ps_stack_alloc_copy(&session->budget, hit->regs, session->config.stack_size);
	if (!stack)
		return NULL;
	describe_frame(stack, hit, action, span);
	ps_add_stack_mappings(session, stack);
	return stack;
}

/* Adds the measured @span, which ps_slowest_admits(), to the slowest calls of its probe. */
void ps_keep_slow_call(struct ps_hit *hit, const struct probestat_action *action,
		       const struct ps_span *span, const u64 *values)
{
	struct ps_session *session = hit->session;
	unsigned int count = session->nr_counters;
	struct ps_probe *probe = span->probe;
	struct probestat_hit *record;
	struct ps_slow_call *call;

	/* END_INTERVAL can lower the threshold after ps_record_can_finish_atomic(). */
	if (!count || hit->is_atomic)
		return;
	hit->is_uncalibrated = true;
	call = ps_slowest_alloc_call(&probe->slowest, &session->budget,
				     struct_size(record, data, count + probe->layout.nr_words));
	if (!call)
		return;
	record = ps_slow_call_get_record(call);
	record->time = ps_get_hit_time(hit);
	record->pid = hit->thread->pid;
	record->tid = hit->thread->tid;
	record->cpu = ps_get_hit_cpu(hit);
	record->probe = probe->index;
	record->valid_counters = session->thread_counters | session->cpu_counters;
	/* ps_fast_path_enter() does not set span->valid_vars. */
	record->valid_vars = probe->has_programs ? span->valid_vars : 0;
	memcpy(record->data, values, count * sizeof(u64));
	memcpy(record->data + count, &span->snapshots[count], probe->layout.nr_words * sizeof(u64));

	call->value = values[0];
	call->stack = ps_capture_stack(hit, action, span);
	ps_slowest_add(&probe->slowest, &session->budget, call);
}
