// SPDX-License-Identifier: GPL-2.0
#include <linux/preempt.h>

#include "own_work.h"
#include "task_table.h"
#include "types/task.h"

DEFINE_STATIC_KEY_FALSE(ps_probes_functions);
DEFINE_PER_CPU(bool, ps_is_in_exit_hook);

/* The record of current can be created between a begin and its end, so the depth stops at 0. */
static noinline void add_own_work_depth(int change)
{
	struct ps_task *task;

	if (!READ_ONCE(ps_sessions_with_targets))
		return;
	/* rcu_read_lock() can be a call, and so a hit. */
	preempt_disable_notrace();
	task = ps_task_find_current();
	if (task)
		WRITE_ONCE(task->own_work_depth, max(task->own_work_depth + change, 0));
	preempt_enable_notrace();
}

void ps_begin_own_work(void)
{
	add_own_work_depth(1);
}

void ps_end_own_work(void)
{
	add_own_work_depth(-1);
}
