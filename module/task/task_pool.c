// SPDX-License-Identifier: GPL-2.0
/* PREEMPT_RT forbids allocation with preemption off, so there a preallocated pool is used. */
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "task_pool.h"
#include "types/task.h"

#define POOL_CAPACITY 1024

static DEFINE_RAW_SPINLOCK(pool_lock);
static HLIST_HEAD(task_pool);
static unsigned int pool_count;

struct ps_task *ps_task_pool_alloc(void)
{
	struct ps_task *task;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		return kzalloc(sizeof(*task), GFP_ATOMIC | __GFP_NOWARN);

	raw_spin_lock(&pool_lock);
	task = hlist_entry_safe(task_pool.first, struct ps_task, by_task);
	if (task) {
		hlist_del_init(&task->by_task);
		WRITE_ONCE(pool_count, pool_count - 1);
	}
	raw_spin_unlock(&pool_lock);
	return task;
}

void ps_task_pool_free(struct ps_task *task)
{
	if (!IS_ENABLED(CONFIG_PREEMPT_RT)) {
		kfree(task);
	} else if (task) {
		raw_spin_lock(&pool_lock);
		hlist_add_head(&task->by_task, &task_pool);
		WRITE_ONCE(pool_count, pool_count + 1);
		raw_spin_unlock(&pool_lock);
	}
}

void ps_task_pool_refill(void)
{
	struct ps_task *task;

	while (IS_ENABLED(CONFIG_PREEMPT_RT) && READ_ONCE(pool_count) < POOL_CAPACITY) {
		task = kzalloc(sizeof(*task), GFP_KERNEL);
		if (!task)
			break;
		ps_task_pool_free(task);
	}
}

void ps_task_pool_destroy(void)
{
	while (pool_count)
		kfree(ps_task_pool_alloc());
}
