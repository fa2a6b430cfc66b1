/* SPDX-License-Identifier: GPL-2.0 */
/* struct ps_hit: the context that the slow path passes between its functions. */
#ifndef PROBESTAT_HANDLER_HIT_H
#define PROBESTAT_HANDLER_HIT_H

#include <linux/ktime.h>
#include <linux/ptrace.h>

#include "arch/arch.h"
#include "probestat.h"
#include "types/kernel_log.h"
#include "types/task.h"
#include "types/thread.h"

struct ps_session;

#define PS_ACTION_CONDITIONS (PROBESTAT_ACTION_IF_TAKEN | PROBESTAT_ACTION_IF_NOT_TAKEN)

/**
 * struct ps_hit - one hit, as one session processes it
 * @session: that session
 * @thread: its state for the thread; thread->lock is held
 * @regs: the thread's user registers; NULL when a worker acts for the thread
 * @kernel_record: for a kernel function, the record that is being replayed; else NULL
 * @insn: the instruction at the site
 * @fetch: the array that probestat_action.fetch indexes
 * @jump_address: the address of the tail call that led to this entry, or 0
 * @nr_recorded: the number of spans and points that this hit has measured so far
 * @read_status: PS_MEASURED, or the enum probestat_reason why thread->readings is invalid
 * @is_uncalibrated: the hit has done work that struct ps_costs does not include
 * @is_atomic: a kprobe's handler is replaying @kernel_record, so nothing can be allocated
 * @is_deferred: ps_record_open() has done nothing, since @is_atomic kept it from adding a group
 * @is_outside: the thread is outside the session's restriction, so what begins here is not counted
 * @entered: an ENTER action has already dealt with the spans that were open at its position
 * @looped: a LOOP action led to this hit, so it is not a new call
 */
struct ps_hit {
	struct ps_session *session;
	struct ps_thread *thread;
	struct pt_regs *regs;
	const struct ps_kernel_record *kernel_record;
	const struct ps_insn *insn;
	const struct probestat_fetch *fetch;
	unsigned long jump_address;
	u32 nr_recorded;
	u8 read_status;
	bool is_uncalibrated;
	bool is_atomic;
	bool is_deferred;
	bool is_outside;
	bool entered;
	bool looped;
};

/* Returns the CLOCK_MONOTONIC time of @hit, in a session that traces or keeps its slowest calls. */
static inline u64 ps_get_hit_time(const struct ps_hit *hit)
{
	return hit->kernel_record ? hit->kernel_record->time : ktime_get_mono_fast_ns();
}

static inline unsigned int ps_get_hit_cpu(const struct ps_hit *hit)
{
	return hit->kernel_record ? hit->kernel_record->cpu : task_cpu(hit->thread->task->tsk);
}

/*
 * Whether @action is unconditional, or its IF_TAKEN or IF_NOT_TAKEN flag matches the direction that
 * the branch @insn will take with @regs.
 */
static __always_inline bool ps_action_applies(const struct probestat_action *action,
					      const struct ps_insn *insn, struct pt_regs *regs)
{
	bool taken;

	if (likely(!(action->flags & PS_ACTION_CONDITIONS)))
		return true;
	taken = !insn->is_conditional || ps_insn_is_taken(insn, regs);
	return action->flags & (taken ? PROBESTAT_ACTION_IF_TAKEN : PROBESTAT_ACTION_IF_NOT_TAKEN);
}

#endif
