// SPDX-License-Identifier: GPL-2.0
/*
 * The uprobe core must not execute a call for a thread that has a shadow stack; see
 * compat/shadow_stack.h.  So the handler has the breakpoint removed, and the CPU executes the call.
 *
 * A handler cannot ask for that restart.  It can only move the instruction pointer, which makes
 * recent kernels skip the instruction.  Task work then restores the registers, before the thread
 * takes a signal or returns to user mode.  Mainline does not export task_work_add(), but the last
 * fput() of a file runs its ->release() in that way, and holds the module until then.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "compat/shadow_stack.h"
#include "filter.h"
#include "lib/sync.h"
#include "shadow_stack.h"
#include "site.h"
#include "task/task_table.h"
#include "types/task.h"
#include "types/thread.h"

/* The registers of current at a call instruction. */
struct call_context {
	unsigned long ip;
	unsigned long sp;
};

static int restore_call_context(struct inode *inode, struct file *file)
{
	struct call_context *context = file->private_data;

	ps_undo_probed_call(task_pt_regs(current), context->ip, context->sp);
	kfree(context);
	return 0;
}

static const struct file_operations restart_operations = {
	.owner = THIS_MODULE,
	.release = restore_call_context,
};

/* Returns false if there is no memory. */
static bool queue_restart(struct pt_regs *regs)
{
	struct call_context *context = kmalloc(sizeof(*context), GFP_KERNEL);
	struct file *file;

	if (!context)
		return false;
	*context = (struct call_context){ instruction_pointer(regs), user_stack_pointer(regs) };
	file = anon_inode_getfile("[probestat]", &restart_operations, context, O_RDONLY);
	if (IS_ERR(file)) {
		kfree(context);
		return false;
	}
	fput(file);
	instruction_pointer_set(regs, instruction_pointer(regs) + 1);
	return true;
}

/* No calibrated cost applies to this trap, so the spans that contain it are unmeasured. */
static void invalidate_current_spans(void)
{
	struct ps_task *task = ps_task_find(current);
	unsigned long sessions;
	unsigned int slot;

	if (!task)
		return;
	sessions = ps_task_get_active_mask(task) & ps_task_get_ready_mask(task);
	ps_for_each_slot(slot, sessions)
		if (task->threads[slot])
			ps_invalidate_spans(task->threads[slot], PROBESTAT_DISARMED);
}

/*
 * For the handler of @site, if ps_is_unsafe_call().  Returns true if the call will restart, and
 * then the handler must return UPROBE_HANDLER_REMOVE.
 */
bool ps_restart_call(struct ps_site *site, struct pt_regs *regs)
{
	u64 thread_id = current->start_time ^ current->pid;
	int idx;

	/* Another tracer has kept the breakpoint, so a second restart would trap again too. */
	if (READ_ONCE(site->restarted_thread) == thread_id || !queue_restart(regs))
		return false;
	WRITE_ONCE(site->restarted_thread, thread_id);

	idx = srcu_read_lock(&ps_srcu);
	ps_site_mark_excluded(site, PROBESTAT_STATUS_SHADOW_STACK);
	invalidate_current_spans();
	srcu_read_unlock(&ps_srcu, idx);
	return true;
}
