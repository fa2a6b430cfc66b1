// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/task.h>

#include "compat/mm.h"
#include "target_mm.h"
#include "task/task_table.h"
#include "types/session.h"
#include "types/task.h"
#include "types/thread.h"

static bool is_excluded_mm(struct ps_session *session, struct mm_struct *mm)
{
	struct task_struct *excluded_tgid;
	bool is_excluded;

	rcu_read_lock();
	excluded_tgid = pid_task(session->excluded_tgid, PIDTYPE_PID);
	is_excluded = excluded_tgid && READ_ONCE(excluded_tgid->mm) == mm;
	rcu_read_unlock();
	return is_excluded;
}

/* Whether fork() may have copied @mm from a target of the session with @session_bit. */
static bool is_copy_of_target_mm(struct mm_struct *mm, unsigned long session_bit)
{
	struct ps_task *task;
	bool is_copy = false;
	unsigned int i;

	rcu_read_lock();
	hash_for_each_rcu(ps_tasks, i, task, by_task) {
		/* The bit of a task that is in fork() was set before this site was armed. */
		if (!(data_race(task->inherit_mask) & ~READ_ONCE(task->wait_exec_mask) &
		      session_bit))
			continue;
		task_lock(task->tsk);
		is_copy = task->tsk->mm && ps_mm_may_be_copy(mm, task->tsk->mm);
		task_unlock(task->tsk);
		if (is_copy)
			goto out;
	}
out:
	rcu_read_unlock();
	return is_copy;
}

/*
 * Whether @mm belongs to a target of @session.  If @return_site_id is not 0, a thread in @mm must
 * also have requested that return site since its last exec, because a target controls its return
 * addresses and must not cause breakpoints in other processes.
 */
bool ps_mm_needs_breakpoint(struct mm_struct *mm, struct ps_session *session,
			    unsigned long return_site_id)
{
	unsigned long bit = BIT(session->slot);
	struct ps_thread *thread;
	struct ps_task *task;
	bool is_needed;

	/*
	 * fork() copies the address space before task_newtask fires, and the child must not miss
	 * sites that are armed in between.  Test this first: a child that fails it is in ps_tasks.
	 */
	if (!return_site_id && mm != current->mm && ps_mm_may_be_forking(mm) &&
	    is_copy_of_target_mm(mm, bit))
		return true;

	raw_spin_lock(&ps_tasks_lock);
	is_needed = !return_site_id && ps_system_wide_sessions & bit &&
		    !is_excluded_mm(session, mm);
	hash_for_each_possible(ps_tasks_by_mm, task, by_mm, (unsigned long)mm) {
		if (is_needed)
			break;
		if (!(task->session_mask & ~task->wait_exec_mask & bit) ||
		    READ_ONCE(task->tsk->mm) != mm)
			continue;
		thread = task->threads[session->slot];
		is_needed = !return_site_id;
		if (is_needed || !thread)
			continue;
		/* Pairs with reset_after_exec(). */
		if (smp_load_acquire(&thread->exec_count) == task->exec_count)
			is_needed = xa_load(&thread->return_site_permits, return_site_id);
	}
	raw_spin_unlock(&ps_tasks_lock);
	return is_needed;
}
