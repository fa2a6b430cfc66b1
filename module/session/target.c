// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "lib/sync.h"
#include "target.h"
#include "task/task_pool.h"
#include "task/task_table.h"
#include "types/session.h"
#include "types/task.h"
#include "types/thread.h"

/* Returns a reference to the task with the virtual PID @number, or to current for 0; or NULL. */
struct task_struct *ps_find_task_by_pid(pid_t number)
{
	struct task_struct *task;

	rcu_read_lock();
	task = get_pid_task(number ? find_vpid(number) : task_pid(current), PIDTYPE_PID);
	rcu_read_unlock();
	return task;
}

/* Returns 1 if @thread is new to @session, 0 if it is known or exiting, or -ENOMEM. */
static int add_thread(struct ps_session *session, struct task_struct *thread,
		      const struct probestat_target *target, bool *first)
{
	struct ps_task *task, *preallocated = kzalloc(sizeof(*preallocated), GFP_ATOMIC);
	unsigned long bit = BIT(session->slot);
	bool is_new;

	if (!preallocated)
		return -ENOMEM;
	raw_spin_lock(&ps_tasks_lock);
	task = ps_task_find_or_insert(thread, &preallocated);
	is_new = task && !(task->session_mask & bit);
	if (task && target->kind == PROBESTAT_TARGET_PROCESS) {
		if (*first && !(task->inherit_mask & bit)) {
			task->begin_mask |= bit;
			task->end_mask |= bit;
		}
		*first = false;
		task->inherit_mask |= bit;
	}
	if (is_new) {
		if (target->flags & PROBESTAT_TARGET_ON_EXEC)
			WRITE_ONCE(task->wait_exec_mask, task->wait_exec_mask | bit);
		ps_task_add_sessions(task, bit);
	}
	raw_spin_unlock(&ps_tasks_lock);
	kfree(preallocated);
	return is_new;
}

/*
 * Adds all threads of @process.  One that is not yet followed can create another, so this repeats
 * until a pass finds no new thread.
 */
static int add_process(struct ps_session *session, struct task_struct *process,
		       const struct probestat_target *target)
{
	struct task_struct *thread;
	bool first = true, again;
	int result = 0;

	do {
		again = false;
		rcu_read_lock();
		for_each_thread(process, thread) {
			result = add_thread(session, thread, target, &first);
			if (result < 0)
				break;
			again |= result;
		}
		rcu_read_unlock();
		cond_resched();
	} while (again && result >= 0);

	return result < 0 ? result : first ? -ESRCH : 0;
}

/* Adds every thread that exists, except those of the caller.  Later ones are added at creation. */
static int add_all_threads(struct ps_session *session, const struct probestat_target *target)
{
	struct task_struct *process, *thread;
	int result = 0;

	rcu_read_lock();
	for_each_process_thread(process, thread)
		if (result >= 0 && task_tgid(thread) != session->excluded_tgid)
			result = add_thread(session, thread, target, NULL);
	rcu_read_unlock();
	return result;
}

/* @task is NULL for PROBESTAT_TARGET_ALL.  The counters exist when this returns. */
int ps_targets_add(struct ps_session *session, struct task_struct *task,
		   const struct probestat_target *target)
{
	int err = 0;

	ps_task_pool_refill();
	raw_spin_lock(&ps_tasks_lock);
	WRITE_ONCE(ps_sessions_with_targets, ps_sessions_with_targets | BIT(session->slot));
	if (!task) {
		WRITE_ONCE(ps_system_wide_sessions, ps_system_wide_sessions | BIT(session->slot));
		ps_tasks_clear_sole_threads();
	}
	if (!task && session->functions.count)
		WRITE_ONCE(ps_eager_sessions, ps_eager_sessions | BIT(session->slot));
	raw_spin_unlock(&ps_tasks_lock);
	/* Pairs with follow_child() and handle_task_exit(). */
	smp_mb();

	if (target->kind == PROBESTAT_TARGET_PROCESS) {
		err = add_process(session, task, target);
	} else if (task) {
		rcu_read_lock();
		err = pid_alive(task) ? add_thread(session, task, target, NULL) : 0;
		rcu_read_unlock();
		if (!err && READ_ONCE(task->flags) & PF_EXITING)
			err = -ESRCH;
	} else if (session->functions.count) {
		err = add_all_threads(session, target);
	}
	ps_tasks_flush();
	return min(err, 0);
}

void ps_targets_start(struct ps_session *session)
{
	unsigned long bit = BIT(session->slot);
	struct ps_task *task;
	unsigned int i;

	raw_spin_lock(&ps_tasks_lock);
	hash_for_each(ps_tasks, i, task, by_task)
		if (task->begin_mask & bit)
			ps_task_mark_dirty(task, bit);
	/* Pairs with ps_task_get_active_mask(). */
	smp_store_release(&ps_running_sessions, ps_running_sessions | bit);
	raw_spin_unlock(&ps_tasks_lock);
}

/* Waits for the hits that found a thread of @session in ps_task.sole_thread, which is now NULL. */
static void wait_for_sole_hits(struct ps_session *session)
{
	struct ps_thread *thread;

	/* A handler finds the thread and sets is_in_hit in one read-side critical section. */
	synchronize_rcu_expedited();
	list_for_each_entry(thread, &session->threads.list, node)
		/* Pairs with handle_hit(). */
		while (smp_load_acquire(&thread->is_in_hit))
			schedule_timeout_uninterruptible(1);
}

/*
 * Clears the session's bit everywhere.  On return, no handler or task worker is using @session, and
 * the caller must retire its threads.
 */
void ps_targets_stop(struct ps_session *session)
{
	unsigned long keep = ~BIT(session->slot);
	struct hlist_node *next;
	struct ps_task *task;
	unsigned int i;

	ps_tasks_flush();

	raw_spin_lock(&ps_tasks_lock);
	WRITE_ONCE(ps_running_sessions, ps_running_sessions & keep);
	WRITE_ONCE(ps_system_wide_sessions, ps_system_wide_sessions & keep);
	WRITE_ONCE(ps_eager_sessions, ps_eager_sessions & keep);
	hash_for_each_safe(ps_tasks, i, next, task, by_task) {
		if (task->session_mask & ~keep)
			WRITE_ONCE(task->sole_thread, NULL);
		WRITE_ONCE(task->session_mask, task->session_mask & keep);
		WRITE_ONCE(task->ready_mask, task->ready_mask & keep);
		WRITE_ONCE(task->wait_exec_mask, task->wait_exec_mask & keep);
		WRITE_ONCE(task->privileged_exec_mask, task->privileged_exec_mask & keep);
		task->inherit_mask &= keep;
		task->execed_mask &= keep;
		task->begin_mask &= keep;
		task->end_mask &= keep;
		if (!task->session_mask)
			ps_task_remove(task);
	}
	WRITE_ONCE(ps_sessions_with_targets, ps_sessions_with_targets & keep);
	raw_spin_unlock(&ps_tasks_lock);

	ps_tasks_flush();
	synchronize_srcu_expedited(&ps_srcu);
	wait_for_sole_hits(session);
}
