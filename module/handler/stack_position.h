/* SPDX-License-Identifier: GPL-2.0 */
/* Derives a hit's stack position, return address and jump target from the user registers. */
#ifndef PROBESTAT_HANDLER_STACK_POSITION_H
#define PROBESTAT_HANDLER_STACK_POSITION_H

#include <linux/sched.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "hit.h"
#include "probestat.h"
#include "types/session.h"
#include "types/span.h"
#include "types/thread.h"

/**
 * struct ps_stack_position - identifies a stack frame, and orders it among the thread's frames
 * @position: lower is deeper.  Usually the canonical frame address (CFA); never 0 or ULONG_MAX.
 * @goroutine: the address of Go's struct g if the frame is on a goroutine's stack, else 0
 */
struct ps_stack_position {
	unsigned long position;
	unsigned long goroutine;
};

struct ps_stack_position ps_get_go_stack_position(struct pt_regs *regs, unsigned long cfa);
unsigned long ps_read_stack_word(unsigned long address);
unsigned long ps_get_unusual_position(struct ps_span_stack *spans, unsigned long cfa);
unsigned long ps_get_return_address(const struct ps_hit *hit,
				    const struct probestat_action *action);
unsigned long ps_get_jump_target(const struct ps_hit *hit, const struct probestat_action *action);
bool ps_is_after_return(struct pt_regs *regs, unsigned long return_address);

/* Returns the canonical frame address at the site of @action. */
static __always_inline unsigned long ps_get_frame_address(const struct ps_hit *hit,
							  const struct probestat_action *action)
{
	unsigned long address = ps_get_reg(hit->regs, action->frame_reg) + action->frame_offset;

	if (unlikely(action->flags & PROBESTAT_ACTION_FRAME_INDIRECT))
		return ps_read_stack_word(address);
	return address;
}

/* Whether current has an alternate signal stack, or had one when @spans was last updated. */
static __always_inline bool ps_has_signal_stack(const struct ps_span_stack *spans)
{
	return current->sas_ss_size | spans->signal_stack_size;
}

/*
 * Whether @cfa is on current's alternate signal stack.  Updates the copy of its bounds in @spans.
 */
static __always_inline bool ps_is_on_signal_stack(struct ps_span_stack *spans, unsigned long cfa)
{
	if (likely(!ps_has_signal_stack(spans)))
		return false;
	/* With SS_AUTODISARM, sas_ss_size is 0 while a signal handler uses the stack. */
	if (current->sas_ss_size) {
		spans->signal_stack = current->sas_ss_sp;
		spans->signal_stack_size = current->sas_ss_size;
	}
	return cfa - spans->signal_stack < spans->signal_stack_size;
}

/*
 * Returns the position of the frame at @cfa, outside Go.  Stacks grow down, so that is normally
 * @cfa.  On the alternate signal stack it is the offset in that stack plus 1, which orders a signal
 * handler below the code that it interrupted.
 */
static __always_inline unsigned long ps_get_position(struct ps_span_stack *spans, unsigned long cfa)
{
	if (unlikely(ps_has_signal_stack(spans) || !cfa || cfa == ULONG_MAX))
		return ps_get_unusual_position(spans, cfa);
	return cfa;
}

/* Returns the stack position of the frame at @cfa, in Go or elsewhere. */
static __always_inline struct ps_stack_position ps_get_stack_position(const struct ps_hit *hit,
								      unsigned long cfa)
{
	struct ps_span_stack *spans = &hit->thread->spans;

	if (unlikely(hit->session->config.flags & PROBESTAT_CONFIG_GO) &&
	    !ps_is_on_signal_stack(spans, cfa))
		return ps_get_go_stack_position(hit->regs, cfa);
	return (struct ps_stack_position){ ps_get_position(spans, cfa) };
}

#endif
