// SPDX-License-Identifier: GPL-2.0
/*
 * A task's record is removed at sched_process_exit, but the task then closes its files, and no
 * later tracepoint runs in its context.  So a session with kernel functions has a bitmap of the
 * PIDs of its targets that have exited, which needs no allocation at exit and no cleanup.
 */
#include <linux/bitops.h>
#include <linux/sched.h>

#include "exited_targets.h"
#include "task_table.h"
#include "types/session.h"

/*
 * Makes @thread an exited target of the sessions in the mask @sessions, and of no others.  The
 * caller holds ps_tasks_lock.
 */
void ps_set_exited_target(const struct task_struct *thread, unsigned long sessions)
{
	unsigned long remaining, pid = (u32)thread->pid;

	for (remaining = ps_sessions_with_targets; remaining; remaining &= remaining - 1) {
		unsigned long slot = __ffs(remaining), word;
		unsigned long *bitmap = ps_sessions[slot]->functions.exited_pids;

		if (!bitmap)
			continue;
		word = bitmap[BIT_WORD(pid)] & ~BIT_MASK(pid);
		word |= (sessions >> slot & 1) << pid % BITS_PER_LONG;
		WRITE_ONCE(bitmap[BIT_WORD(pid)], word);
	}
}

/* Whether current has exited as a target of @session, which has kernel functions. */
bool ps_current_is_exited_target(const struct ps_session *session)
{
	return current->flags & PF_EXITING &&
	       test_bit((u32)current->pid, session->functions.exited_pids);
}
