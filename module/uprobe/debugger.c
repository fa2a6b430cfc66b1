// SPDX-License-Identifier: GPL-2.0
#include <linux/ptrace.h>
#include <linux/rculist.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "compat/mm.h"
#include "debugger.h"
#include "lib/sync.h"
#include "lib/user_memory.h"
#include "site.h"
#include "task/task_table.h"

/* No tracepoint reports PTRACE_DETACH. */
#define DETACH_POLL_INTERVAL (HZ / 4)

/**
 * struct debuggee - an address space that a debugger holds by at least one thread
 * @node: in debuggees
 * @mm: held with mmgrab()
 * @attach_count: incremented at each PTRACE_ATTACH
 * @disarming_count: @attach_count when the worker last started to remove the breakpoints
 * @disarmed_count: the same, once it has finished
 * @is_attached: the worker's latest scan found a debugger
 */
struct debuggee {
	struct list_head node;
	struct mm_struct *mm;
	atomic_t attach_count;
	int disarming_count;
	int disarmed_count;
	bool is_attached;
};

/* Read under RCU.  Only update_work changes the list. */
static LIST_HEAD(debuggees);

static void update_debuggees(struct work_struct *work);
static DECLARE_DELAYED_WORK(update_work, update_debuggees);

static struct debuggee *find_debuggee(const struct mm_struct *mm)
{
	struct debuggee *debuggee;

	list_for_each_entry_rcu(debuggee, &debuggees, node)
		if (debuggee->mm == mm)
			return debuggee;
	return NULL;
}

static bool is_disarmed(const struct debuggee *debuggee)
{
	/* Pairs with update_debuggees(). */
	return smp_load_acquire(&debuggee->disarmed_count) == atomic_read(&debuggee->attach_count);
}

/* The caller holds the RCU read lock.  @task may be NULL. */
static enum ps_tracer get_tracer(struct task_struct *task)
{
	unsigned int flags = task ? READ_ONCE(task->ptrace) : 0;

	/* LeakSanitizer stops threads from a task that shares their memory. */
	if (!flags || READ_ONCE(rcu_dereference(task->parent)->mm) == READ_ONCE(task->mm))
		return PS_TRACER_NONE;
	return flags & PT_SEIZED ? PS_TRACER_SEIZED : PS_TRACER_DEBUGGER;
}

/* Not only a target: fork() copies breakpoints, and sessions leave them in shared sites. */
static bool may_have_breakpoints(struct task_struct *task, const struct mm_struct *mm)
{
	return READ_ONCE(ps_system_wide_sessions) || ps_task_find(task) ||
	       (READ_ONCE(ps_sessions_with_targets) && ps_mm_may_have_uprobes(mm));
}

/* For the uprobe filter.  If a debugger holds @mm, the worker arms it after the detach. */
enum ps_tracer ps_mm_get_tracer(struct mm_struct *mm)
{
	enum ps_tracer tracer = PS_TRACER_DEBUGGER;

	rcu_read_lock();
	/* The list comes first: it covers every thread, and breakpoints are removed by it. */
	if (!find_debuggee(mm)) {
		tracer = get_tracer(mm == current->mm ? current : ps_mm_find_task(mm));
		if (tracer == PS_TRACER_DEBUGGER)
			mod_delayed_work(ps_workqueue, &update_work, 0);
	}
	rcu_read_unlock();
	return tracer;
}

/* Whether a debugger holds @mm, which may still have breakpoints from before it attached. */
bool ps_mm_needs_disarming(struct mm_struct *mm)
{
	struct debuggee *debuggee;
	bool result;

	rcu_read_lock();
	debuggee = find_debuggee(mm);
	result = debuggee && !is_disarmed(debuggee);
	rcu_read_unlock();
	return result;
}

/* PTRACE_ATTACH sends SIGSTOP, and so does a child after PTRACE_TRACEME.  Runs under siglock. */
void ps_debugger_handle_sigstop(struct task_struct *task, bool is_attach)
{
	struct debuggee *debuggee;

	rcu_read_lock();
	if (get_tracer(task) == PS_TRACER_DEBUGGER) {
		debuggee = find_debuggee(READ_ONCE(task->mm));
		if (debuggee && is_attach)
			atomic_inc(&debuggee->attach_count);
		mod_delayed_work(ps_workqueue, &update_work, 0);
	}
	rcu_read_unlock();
}

/*
 * The uprobe core claims any breakpoint at a registered offset in an address space that ever had a
 * uprobe.  If the one at @regs is a debugger's, delivers it as the CPU would and returns true.  The
 * caller is the uprobe's only consumer, and the core skips the instruction if the IP has moved.
 */
bool ps_debugger_forward_trap(struct pt_regs *regs)
{
	unsigned long address = instruction_pointer(regs);
	struct debuggee *debuggee;
	bool is_foreign;

	rcu_read_lock();
	debuggee = find_debuggee(current->mm);
	is_foreign = debuggee && is_disarmed(debuggee) && get_tracer(current) == PS_TRACER_DEBUGGER;
	rcu_read_unlock();
	/* The thread may have trapped just before the worker removed our breakpoint. */
	if (!is_foreign || !ps_has_breakpoint(address))
		return false;
	instruction_pointer_set(regs, address + PS_TRAP_IP_OFFSET);
	force_sig(SIGTRAP);
	return true;
}

/* Returns false if there is no memory.  The caller holds the RCU read lock. */
static bool add_debuggee(struct task_struct *task)
{
	struct debuggee *debuggee;
	struct mm_struct *mm;

	task_lock(task);
	mm = task->mm && may_have_breakpoints(task, task->mm) ? task->mm : NULL;
	debuggee = find_debuggee(mm);
	if (mm && !debuggee) {
		debuggee = kzalloc(sizeof(*debuggee), GFP_ATOMIC | __GFP_NOWARN);
		if (debuggee) {
			mmgrab(mm);
			debuggee->mm = mm;
			atomic_set(&debuggee->attach_count, 1);
			list_add_rcu(&debuggee->node, &debuggees);
		}
	}
	task_unlock(task);
	if (debuggee)
		debuggee->is_attached = true;
	return debuggee || !mm;
}

/* Returns false if some debuggee could not be added. */
static bool scan_tasks(void)
{
	struct task_struct *process, *thread;
	struct debuggee *debuggee;
	bool is_complete = true;

	list_for_each_entry(debuggee, &debuggees, node)
		debuggee->is_attached = false;
	rcu_read_lock();
	for_each_process_thread(process, thread)
		if (get_tracer(thread) == PS_TRACER_DEBUGGER)
			is_complete &= add_debuggee(thread);
	rcu_read_unlock();
	return is_complete;
}

static void remove_debuggee(struct debuggee *debuggee)
{
	list_del_rcu(&debuggee->node);
	synchronize_rcu();
	mmdrop(debuggee->mm);
	kfree(debuggee);
}

/* Disarms the targets to which a debugger has attached, and arms those from which it detached. */
static void update_debuggees(struct work_struct *work)
{
	bool needs_retry = !scan_tasks(), needs_refresh = false;
	struct debuggee *debuggee, *next;

	list_for_each_entry_safe(debuggee, next, &debuggees, node) {
		if (debuggee->is_attached) {
			debuggee->disarming_count = atomic_read(&debuggee->attach_count);
			needs_refresh |= debuggee->disarming_count != debuggee->disarmed_count;
		} else {
			needs_refresh |= atomic_read(&debuggee->mm->mm_users) > 0;
			remove_debuggee(debuggee);
		}
	}
	if (!needs_refresh || !ps_sites_refresh()) {
		list_for_each_entry(debuggee, &debuggees, node) {
			/* Pairs with is_disarmed(). */
			smp_store_release(&debuggee->disarmed_count, debuggee->disarming_count);
		}
	}
	if (needs_retry || !list_empty(&debuggees))
		queue_delayed_work(ps_workqueue, &update_work, DETACH_POLL_INTERVAL);
}

/* Scans for debuggers now, and waits until those that are attached get their own traps. */
void ps_debuggers_update(void)
{
	mod_delayed_work(ps_workqueue, &update_work, 0);
	flush_delayed_work(&update_work);
}

/* The caller guarantees that no session exists and that the tracepoints are unregistered. */
void ps_debuggers_exit(void)
{
	struct debuggee *debuggee, *next;

	cancel_delayed_work_sync(&update_work);
	list_for_each_entry_safe(debuggee, next, &debuggees, node)
		remove_debuggee(debuggee);
}
