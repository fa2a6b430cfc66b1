/* SPDX-License-Identifier: GPL-2.0 */
/* struct ps_task: the module's record of one task_struct, shared by all sessions. */
#ifndef PROBESTAT_TYPES_TASK_H
#define PROBESTAT_TYPES_TASK_H

#include <linux/llist.h>
#include <linux/rcupdate.h>
#include <linux/refcount.h>
#include <linux/types.h>
#include <linux/workqueue.h>

#include "probestat.h"
#include "restart.h"

struct mm_struct;
struct ps_thread;
struct task_struct;

/**
 * struct ps_task - a task that at least one session follows
 * @by_task: in ps_tasks
 * @tsk: the task, with a reference
 * @session_mask: sessions that follow the task
 * @wait_exec_mask: sessions that ignore the task until its next exec (PROBESTAT_TARGET_ON_EXEC)
 * @ready_mask: sessions whose entry in @threads is up to date, so that handlers may use it
 * @dirty_mask: sessions that the next run of @work must update
 * @privileged_exec_mask: sessions that followed the task through a privileged exec.  Its hits count
 *	as PROBESTAT_SETUID from then on.
 * @threads: by slot.  NULL for a ready session that is also in @lost_mask.
 * @sole_thread: NULL, or the entry of @threads for the task's only session, which is active and
 *	ready, while it expects no restart.  The task's handler sets it, and whatever may end that
 *	state clears it.
 * @restarts: accessed only by the task itself, without the lock
 * @own_work_depth: how deep it is in ps_begin_own_work(); likewise
 * @by_mm: in ps_tasks_by_mm
 * @mm: the hash key for @by_mm; holds no reference
 * @exec_count: the number of times that exec has replaced @mm
 * @pid: the thread's id when the record was created
 * @tgid: the id of its process
 * @inherit_mask: sessions that also follow the tasks that this one creates
 * @execed_mask: sessions for which @work has not yet processed the last exec
 * @begin_mask: sessions for which @work has yet to hit the PROBESTAT_PROBE_BEGIN probes
 * @end_mask: sessions for which @work hits the PROBESTAT_PROBE_END probes at exit.  A thread that
 *	exits before its process passes these bits to a sibling.
 * @lost_mask: sessions that could not create a ps_thread.  Changed with atomic bit operations.
 * @has_departed_mask: sessions whose restriction the task has ever been outside of, which makes its
 *	totals invalid.  Changed with atomic bit operations.
 * @new_departure_mask: the same since its last hit, which makes its open spans invalid
 * @exited: the task has passed sched_process_exit, and is in neither hash table
 * @exit_clock_offset: ps_get_wall_clock() minus local_clock() there; valid once @exited is set
 * @exec_time: ps_get_wall_clock() at the last exec that cleared @wait_exec_mask, or 0
 * @users: one reference for the hash tables, one for each queued @work, and one for each of
 *	@threads
 * @work: the task's worker.  It creates, resets and retires @threads, since tracepoints cannot
 *	sleep.
 * @rcu: after an RCU grace period, adds @dead to its list
 * @dead: in the list of records that a worker frees after an SRCU grace period
 *
 * ps_tasks_lock guards the fields; a handler reads those of its own task without it.  Bit n of each
 * mask belongs to the session in slot n.  For one session, the task is in one of these states:
 *
 *	state       session_mask  dirty_mask  ready_mask
 *	unfollowed  0             ignored     0
 *	pending     1             1           0
 *	updating    1             0           0
 *	ready       1             0           1
 *
 * The transitions are:
 *
 *	unfollowed -> pending  ADD_TARGET, a fork by a task with the bit in @inherit_mask, or the
 *	                       first hit under PROBESTAT_TARGET_ALL: ps_task_add_sessions()
 *	pending -> updating    @work starts, and consumes @execed_mask and @begin_mask
 *	updating -> ready      @work ends; after an exit it has retired the thread, for good
 *	any other -> pending   exec, exit, or START with the bit in @begin_mask:
 *	                       ps_task_mark_dirty()
 *	any -> unfollowed      STOP: ps_targets_stop()
 *
 * Independently of that, a session is active for the task while it is running, in @session_mask and
 * not in @wait_exec_mask.  A handler waits until every active session is ready, and ignores the
 * others.
 */
struct ps_task {
	struct hlist_node by_task;
	struct task_struct *tsk;
	unsigned long session_mask;
	unsigned long wait_exec_mask;
	unsigned long ready_mask;
	unsigned long dirty_mask;
	unsigned long privileged_exec_mask;
	struct ps_thread *threads[PROBESTAT_MAX_SESSIONS];
	struct ps_thread *sole_thread;
	struct ps_restarts restarts;
	int own_work_depth;

	struct hlist_node by_mm;
	struct mm_struct *mm;
	unsigned long exec_count;
	struct pid *pid;
	struct pid *tgid;
	unsigned long inherit_mask;
	unsigned long execed_mask;
	unsigned long begin_mask;
	unsigned long end_mask;
	unsigned long lost_mask;
	unsigned long has_departed_mask;
	unsigned long new_departure_mask;
	bool exited;
	u64 exit_clock_offset;
	u64 exec_time;
	refcount_t users;
	struct work_struct work;
	struct rcu_head rcu;
	struct llist_node dead;
};

/**
 * struct ps_task_events - what a task's worker has to process for one session
 * @has_execed: the task has called exec since the last update
 * @begins_process: hit the PROBESTAT_PROBE_BEGIN probes
 * @ends_process: hit the PROBESTAT_PROBE_END probes
 * @has_exited: the task has exited, so this is the last update
 */
struct ps_task_events {
	bool has_execed;
	bool begins_process;
	bool ends_process;
	bool has_exited;
};

#endif
