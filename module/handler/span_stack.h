/* SPDX-License-Identifier: GPL-2.0 */
/* The slow path's pairing of entries with exits: which open spans a hit opens, ends or drops. */
#ifndef PROBESTAT_HANDLER_SPAN_STACK_H
#define PROBESTAT_HANDLER_SPAN_STACK_H

#include <linux/list.h>
#include <linux/types.h>

#include "types/span.h"

struct probestat_action;
struct ps_hit;

void ps_span_stack_init(struct ps_span_stack *spans);
bool ps_span_stack_end_tail_calls(struct ps_hit *hit);
void ps_span_stack_record_point(struct ps_hit *hit, const struct probestat_action *action);
void ps_span_stack_run_actions(struct ps_hit *hit, const struct probestat_action *actions,
			       u32 count);
void ps_span_stack_drop_stale(struct ps_hit *hit);
void ps_span_stack_abandon(struct ps_hit *hit);

static __always_inline bool ps_is_claimed(const struct ps_span_stack *spans, unsigned long address)
{
	return address >= spans->claim.start && address < spans->claim.end;
}

/* Returns the element before @span in spans->stack, which was opened earlier. */
static inline struct ps_span *ps_span_get_below(const struct ps_span_stack *spans,
						struct ps_span *span)
{
	return (void *)span - spans->span_size;
}

/* Returns the element after @span in spans->stack. */
static inline struct ps_span *ps_span_get_above(const struct ps_span_stack *spans,
						struct ps_span *span)
{
	return (void *)span + spans->span_size;
}

/* Initialises the pairing fields of @span from @action, except its position and goroutine. */
static __always_inline void ps_span_init(struct ps_span_stack *spans, struct ps_span *span,
					 const struct probestat_action *action,
					 enum ps_span_kind kind)
{
	span->function = action->function;
	span->copy = action->copy;
	span->kind = kind;
	span->paused = false;
	span->bypassed = false;
	span->in_tail_call = false;
	span->return_site = NULL;
	span->sequence = ++spans->sequence;
}

#endif
