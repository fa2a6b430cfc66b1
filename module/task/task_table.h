/* SPDX-License-Identifier: GPL-2.0 */
/* The hash tables of struct ps_task, the global session masks, and each task's worker. */
#ifndef PROBESTAT_TASK_TASK_TABLE_H
#define PROBESTAT_TASK_TASK_TABLE_H

#include <linux/hashtable.h>
#include <linux/sched.h>

#include "probestat.h"
#include "types/task.h"

struct ps_session;
struct ps_thread;

#define PS_TASK_HASH_BITS 12

typedef void (*ps_task_update_t)(struct ps_session *session, struct ps_task *task,
				 const struct ps_task_events *events);

/* Guards everything below, and every ps_task.  Raw, since tracepoints run with preemption off. */
extern raw_spinlock_t ps_tasks_lock;
/* All ps_task records, hashed by their tsk (readable under RCU), and by their mm. */
extern struct hlist_head ps_tasks[1 << PS_TASK_HASH_BITS];
extern struct hlist_head ps_tasks_by_mm[1 << PS_TASK_HASH_BITS];
/* The slots of the sessions that are between START and STOP. */
extern unsigned long ps_running_sessions;
/* The slots of the sessions that have PROBESTAT_TARGET_ALL. */
extern unsigned long ps_system_wide_sessions;
/* The slots of the sessions that have any target.  While it is 0, tracepoints return at once. */
extern unsigned long ps_sessions_with_targets;
/*
 * The system-wide sessions with kernel functions.  They follow each task from its creation, since
 * a kprobe's handler cannot add one.
 */
extern unsigned long ps_eager_sessions;
/* Runs the tasks' workers, and those of their kernel logs. */
extern struct workqueue_struct *ps_task_workqueue;

/*
 * The sessions by slot.  session.c writes it under its own lock, not ps_tasks_lock.  An entry stays
 * valid while its bit is in one of the masks above, or in the session_mask of a task.
 */
extern struct ps_session *ps_sessions[PROBESTAT_MAX_SESSIONS];

struct ps_task *ps_task_find_current(void);
void ps_task_mark_dirty(struct ps_task *task, unsigned long sessions);
void ps_tasks_flush(void);
void ps_task_set_thread(struct ps_task *task, unsigned int slot, struct ps_thread *thread);
struct ps_thread *ps_task_cache_sole_thread(struct ps_task *task);
void ps_tasks_clear_sole_threads(void);
void ps_task_rehash_mm(struct ps_task *task);
void ps_task_remove(struct ps_task *task);
void ps_task_add_sessions(struct ps_task *task, unsigned long sessions);
struct ps_task *ps_task_find_or_insert(struct task_struct *thread, struct ps_task **preallocated);
unsigned long ps_task_get_sessions(struct task_struct *thread);
void ps_task_transfer_end_mask(struct ps_task *task);
struct ps_task *ps_task_prepare_current(void);
int ps_tasks_init(ps_task_update_t callback);
void ps_tasks_exit(void);

/* A hash of 32 bits needs a shorter constant than hash_ptr(). */
static __always_inline struct hlist_head *ps_get_task_chain(const struct task_struct *task)
{
	return &ps_tasks[hash_32((unsigned long)task, PS_TASK_HASH_BITS)];
}

/*
 * Returns the record of @task, or NULL.  The caller holds ps_srcu, the RCU read lock or
 * ps_tasks_lock.
 */
static inline struct ps_task *ps_task_find(const struct task_struct *task)
{
	struct ps_task *found;

	hlist_for_each_entry_rcu(found, ps_get_task_chain(task), by_task, true)
		if (found->tsk == task)
			return found;
	return NULL;
}

/* Returns the sessions that are running, follow @task, and are not waiting for its exec. */
static inline unsigned long ps_task_get_active_mask(const struct ps_task *task)
{
	/* Pairs with ps_targets_start(). */
	return smp_load_acquire(&ps_running_sessions) & READ_ONCE(task->session_mask) &
	       ~READ_ONCE(task->wait_exec_mask);
}

/* Returns task->ready_mask, ordered before later reads of task->threads. */
static __always_inline unsigned long ps_task_get_ready_mask(const struct ps_task *task)
{
	/* Pairs with update_task(). */
	return smp_load_acquire(&task->ready_mask);
}

#endif
