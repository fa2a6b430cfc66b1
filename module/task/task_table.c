// SPDX-License-Identifier: GPL-2.0
/* The table of tasks, and the worker that gives each its threads. */
#include <linux/log2.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "compat/sched.h"
#include "lib/sync.h"
#include "own_work.h"
#include "restriction.h"
#include "task_pool.h"
#include "task_table.h"
#include "types/session.h"
#include "types/task.h"
#include "types/thread.h"

DEFINE_RAW_SPINLOCK(ps_tasks_lock);
struct hlist_head ps_tasks[1 << PS_TASK_HASH_BITS];
DEFINE_HASHTABLE(ps_tasks_by_mm, PS_TASK_HASH_BITS);
struct ps_session *ps_sessions[PROBESTAT_MAX_SESSIONS];
unsigned long ps_running_sessions __read_mostly;
unsigned long ps_system_wide_sessions __read_mostly;
unsigned long ps_sessions_with_targets;
unsigned long ps_eager_sessions;
struct workqueue_struct *ps_task_workqueue;

static ps_task_update_t update_thread;

static LLIST_HEAD(dead_tasks);

/*
 * Not through call_srcu(): its grace period takes several jiffies, and the expedited one of a STOP
 * would queue behind it.
 */
static void free_dead_tasks(struct work_struct *work)
{
	struct llist_node *dead = llist_del_all(&dead_tasks);
	struct ps_task *task, *next;

	synchronize_srcu_expedited(&ps_srcu);
	llist_for_each_entry_safe(task, next, dead, dead)
		kfree(task);
}

static DECLARE_WORK(task_free_work, free_dead_tasks);

static void free_task_rcu(struct rcu_head *rcu)
{
	if (llist_add(&container_of(rcu, struct ps_task, rcu)->dead, &dead_tasks))
		queue_work(ps_workqueue, &task_free_work);
}

static void put_task(struct ps_task *task)
{
	if (!refcount_dec_and_test(&task->users))
		return;
	put_task_struct(task->tsk);
	put_pid(task->pid);
	put_pid(task->tgid);
	call_rcu(&task->rcu, free_task_rcu);
}

/* As ps_task_find(current), without its inline code. */
noinline struct ps_task *ps_task_find_current(void)
{
	return ps_task_find(current);
}

/* Makes @sessions pending for @task, and queues its worker.  The caller holds ps_tasks_lock. */
void ps_task_mark_dirty(struct ps_task *task, unsigned long sessions)
{
	lockdep_assert_held(&ps_tasks_lock);

	WRITE_ONCE(task->sole_thread, NULL);
	task->dirty_mask |= sessions;
	WRITE_ONCE(task->ready_mask, task->ready_mask & ~sessions);
	/* The worker takes ps_tasks_lock before it drops this reference. */
	if (queue_work(ps_task_workqueue, &task->work))
		refcount_inc(&task->users);
}

static void update_task(struct work_struct *work)
{
	struct ps_task *task = container_of(work, struct ps_task, work);
	unsigned long pending, execed, active, begins, ends;
	unsigned int slot;
	bool exited;

	ps_begin_own_work();
	raw_spin_lock(&ps_tasks_lock);
	pending = task->dirty_mask & task->session_mask & ps_sessions_with_targets;
	active = ps_task_get_active_mask(task);
	begins = task->begin_mask & pending & active;
	ends = task->end_mask & active;
	execed = task->execed_mask;
	exited = task->exited;
	task->begin_mask &= ~begins;
	task->execed_mask = 0;
	task->dirty_mask = 0;
	raw_spin_unlock(&ps_tasks_lock);

	/* ps_targets_stop() waits for this work, so the sessions remain valid. */
	ps_for_each_slot(slot, pending) {
		struct ps_session *session = ps_sessions[slot];
		const struct ps_task_events events = {
			.has_execed = execed & BIT(slot),
			.begins_process = begins & BIT(slot),
			.has_exited = exited,
			.ends_process = exited && ends & BIT(slot),
		};

		update_thread(session, task, &events);
		if (exited && atomic_dec_and_test(&session->task_counts.live))
			wake_up_interruptible(&session->wait);
	}

	raw_spin_lock(&ps_tasks_lock);
	/* Pairs with ps_task_get_ready_mask(). */
	smp_store_release(&task->ready_mask,
			  task->ready_mask | (pending & task->session_mask & ~task->dirty_mask));
	raw_spin_unlock(&ps_tasks_lock);
	/* Orders that store before the check for waiters. */
	smp_mb();
	wake_up_var(task);

	ps_task_pool_refill();
	put_task(task);
	ps_end_own_work();
}

/* Waits until the workers have applied every fork, exec and exit so far to the sessions. */
void ps_tasks_flush(void)
{
	flush_workqueue(ps_task_workqueue);
}

/* Sets task->threads[@slot].  A non-NULL entry holds a reference to @task. */
void ps_task_set_thread(struct ps_task *task, unsigned int slot, struct ps_thread *thread)
{
	raw_spin_lock(&ps_tasks_lock);
	/* Pairs with get_active_thread(). */
	smp_store_release(&task->threads[slot], thread);
	raw_spin_unlock(&ps_tasks_lock);
	if (thread)
		refcount_inc(&task->users);
	else
		put_task(task);
}

static struct ps_thread *find_sole_thread(const struct ps_task *task)
{
	unsigned long sessions = READ_ONCE(task->session_mask) | READ_ONCE(ps_system_wide_sessions);

	if (!is_power_of_2(sessions) || READ_ONCE(task->privileged_exec_mask) ||
	    task->restarts.expected ||
	    !(sessions & ps_task_get_active_mask(task) & ps_task_get_ready_mask(task)))
		return NULL;
	return READ_ONCE(task->threads[__ffs(sessions)]);
}

/* Sets and returns task->sole_thread.  For a handler of @task, with preemption disabled. */
noinline struct ps_thread *ps_task_cache_sole_thread(struct ps_task *task)
{
	struct ps_thread *thread;

	/* The hits of a task in several sessions must not all take the lock. */
	if (!find_sole_thread(task))
		return NULL;
	raw_spin_lock(&ps_tasks_lock);
	thread = find_sole_thread(task);
	WRITE_ONCE(task->sole_thread, thread);
	raw_spin_unlock(&ps_tasks_lock);
	return thread;
}

/* Clears sole_thread in every task.  The caller holds ps_tasks_lock. */
void ps_tasks_clear_sole_threads(void)
{
	struct ps_task *task;
	unsigned int i;

	hash_for_each(ps_tasks, i, task, by_task)
		WRITE_ONCE(task->sole_thread, NULL);
}

/* Moves @task to the bucket of its current mm.  The caller holds ps_tasks_lock. */
void ps_task_rehash_mm(struct ps_task *task)
{
	hash_del(&task->by_mm);
	task->mm = READ_ONCE(task->tsk->mm);
	hash_add(ps_tasks_by_mm, &task->by_mm, (unsigned long)task->mm);
}

/* @task is zeroed memory. */
static void insert_task(struct ps_task *task, struct task_struct *thread)
{
	task->tsk = get_task_struct(thread);
	task->pid = get_pid(task_pid(thread));
	task->tgid = get_pid(task_tgid(thread));
	refcount_set(&task->users, 1);
	INIT_WORK(&task->work, update_task);
	ps_task_rehash_mm(task);
	hlist_add_head_rcu(&task->by_task, ps_get_task_chain(thread));
}

/*
 * Unhashes @task.  The caller holds ps_tasks_lock, under which the last reference must not be
 * dropped, so the worker is queued with another first.
 */
void ps_task_remove(struct ps_task *task)
{
	hlist_del_rcu(&task->by_task);
	hash_del(&task->by_mm);
	ps_task_mark_dirty(task, task->session_mask);
	refcount_dec(&task->users);
}

/* Makes @sessions follow @task.  The caller holds ps_tasks_lock. */
void ps_task_add_sessions(struct ps_task *task, unsigned long sessions)
{
	unsigned int slot;

	ps_for_each_slot(slot, sessions) {
		clear_bit(slot, &task->lost_mask);
		clear_bit(slot, &task->has_departed_mask);
		atomic_inc(&ps_sessions[slot]->task_counts.live);
		ps_increment_count(&ps_sessions[slot]->task_counts.total);
	}
	WRITE_ONCE(task->session_mask, task->session_mask | sessions);
	ps_task_mark_dirty(task, sessions);
}

/*
 * Returns the record of @thread, consuming *@preallocated if it has none, or NULL if it has
 * PF_EXITING.  The caller holds ps_tasks_lock; the flag is set before the exit tracepoint takes it.
 */
struct ps_task *ps_task_find_or_insert(struct task_struct *thread, struct ps_task **preallocated)
{
	struct ps_task *task = ps_task_find(thread);

	if (READ_ONCE(thread->flags) & PF_EXITING)
		return NULL;
	if (!task) {
		swap(task, *preallocated);
		insert_task(task, thread);
	}
	return task;
}

/* Returns the session_mask of @thread, or 0 if it has no record. */
unsigned long ps_task_get_sessions(struct task_struct *thread)
{
	unsigned long sessions;
	struct ps_task *task;

	if (!READ_ONCE(ps_sessions_with_targets))
		return 0;
	raw_spin_lock(&ps_tasks_lock);
	task = ps_task_find(thread);
	sessions = task ? task->session_mask : 0;
	raw_spin_unlock(&ps_tasks_lock);
	return sessions;
}

/*
 * If @task exits before its process does, moves its end_mask to other threads of the process.  The
 * caller holds ps_tasks_lock.
 */
void ps_task_transfer_end_mask(struct ps_task *task)
{
	struct signal_struct *signal = task->tsk->signal;
	struct ps_task *sibling;

	if (ps_process_is_exiting(signal))
		return;
	hash_for_each_possible(ps_tasks_by_mm, sibling, by_mm, (unsigned long)task->mm) {
		if (!task->end_mask)
			break;
		if (sibling == task || sibling->tsk->signal != signal)
			continue;
		sibling->end_mask |= task->end_mask & sibling->session_mask;
		task->end_mask &= ~sibling->session_mask;
	}
}

/* Returns the running system-wide sessions that include current.  The caller holds ps_srcu. */
static unsigned long get_system_wide_sessions(void)
{
	/* Pairs with ps_targets_start(). */
	unsigned long sessions = smp_load_acquire(&ps_running_sessions) &
				 READ_ONCE(ps_system_wide_sessions);
	unsigned int slot;

	ps_for_each_slot(slot, sessions)
		if (ps_current_is_excluded(ps_sessions[slot]) ||
		    !ps_session_allows_task(ps_sessions[slot], current))
			__clear_bit(slot, &sessions);
	return sessions;
}

static struct ps_task *add_current_task(unsigned long sessions)
{
	/* Without a record, neither the thread's loss nor its hits could be counted once each. */
	struct ps_task *task = NULL,
		       *preallocated = kzalloc(sizeof(*preallocated), GFP_KERNEL | __GFP_NOFAIL);

	raw_spin_lock(&ps_tasks_lock);
	sessions &= ps_system_wide_sessions;
	if (sessions)
		task = ps_task_find_or_insert(current, &preallocated);
	if (task)
		ps_task_add_sessions(task, sessions & ~task->session_mask);
	raw_spin_unlock(&ps_tasks_lock);
	kfree(preallocated);
	return task;
}

/*
 * In a handler: returns the record of current, or NULL if it is no target.  Waits until its active
 * sessions are ready, but at most PS_WORKER_TIMEOUT: the worker may be blocked by a task that is
 * waiting for this handler.
 */
struct ps_task *ps_task_prepare_current(void)
{
	struct ps_task *task = ps_task_find_current();
	unsigned long new_sessions = get_system_wide_sessions() &
				     ~(task ? READ_ONCE(task->session_mask) : 0);

	if (new_sessions)
		task = add_current_task(new_sessions) ?: task;
	if (task)
		wait_var_event_timeout(task,
				       !(ps_task_get_active_mask(task) &
					 ~ps_task_get_ready_mask(task)),
				       PS_WORKER_TIMEOUT);
	return task;
}

int __init ps_tasks_init(ps_task_update_t callback)
{
	update_thread = callback;
	ps_task_workqueue = alloc_workqueue("probestat_tasks", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return ps_task_workqueue ? 0 : -ENOMEM;
}

/* The caller guarantees that no session exists and that the tracepoints are unregistered. */
void ps_tasks_exit(void)
{
	destroy_workqueue(ps_task_workqueue);
	ps_task_pool_destroy();
	rcu_barrier();
	flush_work(&task_free_work);
}
