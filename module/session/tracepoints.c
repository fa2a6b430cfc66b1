// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/sched/clock.h>
#include <linux/tracepoint.h>

#include "compat/sched.h"
#include "compat/tracepoints.h"
#include "counter/clock.h"
#include "lib/sync.h"
#include "task/exited_targets.h"
#include "task/own_work.h"
#include "task/restart.h"
#include "task/task_pool.h"
#include "task/task_table.h"
#include "tracepoints.h"
#include "types/session.h"
#include "types/task.h"
#include "uprobe/debugger.h"
#include "uprobe/incomplete.h"
#include "uprobe/removal_race.h"

/* Takes ps_tasks_lock in a tracepoint, and returns the record of @thread or NULL. */
static struct ps_task *lock_task(struct task_struct *thread)
{
	ps_begin_own_work();
	raw_spin_lock(&ps_tasks_lock);
	return ps_task_find(thread);
}

static void unlock_task(void)
{
	raw_spin_unlock(&ps_tasks_lock);
	ps_end_own_work();
}

static void follow_child(struct task_struct *child, u64 clone_flags)
{
	struct ps_task *parent, *task, *preallocated;
	unsigned long sessions;
	unsigned int slot;

	/* Pairs with ps_targets_add(), which sees the child if this does not see the parent. */
	smp_mb();
	if (!READ_ONCE(ps_sessions_with_targets))
		return;
	parent = lock_task(current);
	/* The PID of @child may be that of a target that has exited. */
	ps_set_exited_target(child, 0);
	unlock_task();
	if (!parent && !READ_ONCE(ps_eager_sessions))
		return;

	preallocated = ps_task_pool_alloc();
	parent = lock_task(current);
	sessions = ps_eager_sessions;
	ps_for_each_slot(slot, sessions)
		if (task_tgid(child) == ps_sessions[slot]->excluded_tgid)
			__clear_bit(slot, &sessions);
	sessions |= parent ? parent->inherit_mask : 0;
	/* Tasks that have exited count until their workers have run, which bounds that queue. */
	ps_for_each_slot(slot, sessions) {
		if (preallocated &&
		    atomic_read(&ps_sessions[slot]->task_counts.live) < PROBESTAT_MAX_THREADS)
			continue;
		ps_increment_count(&ps_sessions[slot]->task_counts.lost);
		__clear_bit(slot, &sessions);
	}
	if (!sessions)
		goto out;

	task = ps_task_find_or_insert(child, &preallocated);
	if (!task)
		goto out;
	sessions &= ~task->session_mask;
	task->inherit_mask |= sessions;
	if (parent) {
		task->wait_exec_mask |= parent->wait_exec_mask & sessions;
		task->privileged_exec_mask |= parent->privileged_exec_mask & sessions;
	}
	if (!(clone_flags & CLONE_THREAD)) {
		task->begin_mask |= sessions;
		task->end_mask |= sessions;
	}
	ps_task_add_sessions(task, sessions);
out:
	unlock_task();
	ps_task_pool_free(preallocated);
}

static void handle_task_creation(struct task_struct *child, u64 clone_flags)
{
	ps_begin_own_work();
	follow_child(child, clone_flags);
	ps_end_own_work();
}

/* exec() renames the task once it has its new memory, and before it maps anything there. */
static void on_task_rename(void *data, struct task_struct *thread, const char *comm)
{
	struct ps_task *task;

	if (thread != current || !READ_ONCE(ps_sessions_with_targets))
		return;
	task = lock_task(thread);
	/* After exec by another thread than the leader, @thread has the PID of that leader. */
	ps_set_exited_target(thread, 0);
	if (task && task->mm != thread->mm) {
		ps_task_rehash_mm(task);
		WRITE_ONCE(task->exec_count, task->exec_count + 1);
		/* perf has just enabled the events that have enable_on_exec. */
		if (task->wait_exec_mask)
			task->exec_time = ps_get_wall_clock();
		WRITE_ONCE(task->wait_exec_mask, 0);
	}
	unlock_task();
}

static void on_sched_process_exec(void *data, struct task_struct *thread, pid_t old_pid,
				  struct linux_binprm *bprm)
{
	struct ps_task *task;

	if (!READ_ONCE(ps_sessions_with_targets))
		return;
	task = lock_task(thread);
	if (task) {
		/* perf ends a task's counters here.  Making new ones would undo that. */
		if (ps_exec_is_privileged(bprm))
			WRITE_ONCE(task->privileged_exec_mask, task->session_mask);
		task->execed_mask = task->session_mask;
		ps_task_mark_dirty(task, task->session_mask);
	}
	unlock_task();
}

static void handle_task_exit(struct task_struct *thread)
{
	struct ps_task *task;

	/* Pairs with ps_targets_add(), which sees PF_EXITING if this does not see the session. */
	smp_mb();
	if (!READ_ONCE(ps_sessions_with_targets))
		return;
	preempt_disable_notrace();
	__this_cpu_write(ps_is_in_exit_hook, true);
	task = lock_task(thread);
	if (task) {
		ps_set_exited_target(thread, task->session_mask & ~task->wait_exec_mask);
		ps_task_transfer_end_mask(task);
		task->exit_clock_offset = ps_get_wall_clock() - local_clock();
		/* Pairs with get_clock_end_time(). */
		smp_store_release(&task->exited, true);
		ps_task_remove(task);
	}
	unlock_task();
	__this_cpu_write(ps_is_in_exit_hook, false);
	preempt_enable_notrace();
}

/* Runs under siglock, which ps_tasks_lock must not nest in. */
static void on_signal_generate(void *data, int signal, struct kernel_siginfo *info,
			       struct task_struct *thread, int group, int result)
{
	bool is_own = thread == current && info > SEND_SIG_PRIV;

	if ((is_own && ps_dequeue_stale_trap(info)) || !READ_ONCE(ps_sessions_with_targets))
		return;
	if (signal == SIGSTOP)
		ps_debugger_handle_sigstop(thread, info == SEND_SIG_PRIV);
	else if (signal == SIGTRAP && is_own &&
		 (info->si_code == SI_KERNEL || info->si_code == TRAP_BRKPT))
		ps_record_unhandled_trap();
}

PS_ASSERT_PROTOTYPE(task_newtask, on_task_newtask);
PS_ASSERT_PROTOTYPE(task_rename, on_task_rename);
PS_ASSERT_PROTOTYPE(sched_process_exec, on_sched_process_exec);
PS_ASSERT_PROTOTYPE(sched_process_exit, on_sched_process_exit);
PS_ASSERT_PROTOTYPE(signal_deliver, ps_on_signal_deliver);
PS_ASSERT_PROTOTYPE(signal_generate, on_signal_generate);

/* None of these is exported, so they are found by name. */
static struct hook {
	const char *name;
	void *callback;
	struct tracepoint *tracepoint;
} hooks[] = {
	{ "task_newtask", on_task_newtask },
	{ "task_rename", on_task_rename },
	{ "sched_process_exec", on_sched_process_exec },
	{ "sched_process_exit", on_sched_process_exit },
	{ "signal_deliver", ps_on_signal_deliver },
	{ "signal_generate", on_signal_generate },
};

static void match_hook(struct tracepoint *tracepoint, void *data)
{
	struct hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->tracepoint = tracepoint;
}

/* Returns the kernel's own tracepoint @name, or NULL. */
struct tracepoint *ps_find_tracepoint(const char *name)
{
	struct hook hook = { .name = name };

	for_each_kernel_tracepoint(match_hook, &hook);
	return hook.tracepoint;
}

static void unregister_hooks(unsigned int count)
{
	while (count--)
		tracepoint_probe_unregister(hooks[count].tracepoint, hooks[count].callback, NULL);
	tracepoint_synchronize_unregister();
}

int __init ps_tracepoints_init(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		hooks[i].tracepoint = ps_find_tracepoint(hooks[i].name);
		err = -ENOENT;
		if (hooks[i].tracepoint)
			err = tracepoint_probe_register(hooks[i].tracepoint, hooks[i].callback,
							NULL);
		if (err) {
			unregister_hooks(i);
			return err;
		}
	}
	return 0;
}

void ps_tracepoints_exit(void)
{
	unregister_hooks(ARRAY_SIZE(hooks));
}
