// SPDX-License-Identifier: GPL-2.0
/*
 * A thread's sampling counters are inherited by what it creates, so that a new thread is sampled
 * from its first instruction.  Closing one would end its descendants' too, so the session keeps
 * them all until it stops.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "counter_instance.h"
#include "sampler.h"
#include "task/task_table.h"
#include "types/counter.h"
#include "types/session.h"

/* The instance of sampling counter @index on @task; in control.samplers of the session. */
struct ps_sampler {
	struct list_head node;
	struct task_struct *task;
	unsigned int index;
	struct ps_counter_instance instance;
};

static bool is_attached(struct ps_session *session, struct task_struct *task, unsigned int index)
{
	struct ps_sampler *sampler;

	list_for_each_entry(sampler, &session->control.samplers, node)
		if (sampler->task == task && sampler->index == index)
			return true;
	return false;
}

static int attach_thread(struct ps_session *session, struct task_struct *task, unsigned int index,
			 unsigned int flags)
{
	struct ps_sampler *sampler;
	int err;

	/* A task that is followed already may have inherited one. */
	if (ps_task_get_sessions(task) & BIT(session->slot) || is_attached(session, task, index))
		return 0;
	sampler = kzalloc(sizeof(*sampler), GFP_KERNEL);
	if (!sampler)
		return -ENOMEM;
	err = ps_counter_instance_open(&sampler->instance, &session->counters[index], task, -1,
				       flags);
	if (err) {
		kfree(sampler);
		return err == -ESRCH ? 0 : err;
	}
	/* Only compared; the events hold a reference. */
	sampler->task = task;
	sampler->index = index;
	list_add(&sampler->node, &session->control.samplers);
	return 0;
}

/* The threads are listed first, since one made later may inherit a counter, and needs no other. */
static int attach_process(struct ps_session *session, struct task_struct *task, unsigned int index,
			  unsigned int flags)
{
	unsigned int capacity = 2 * get_nr_threads(task) + 16, count = 0, i;
	struct task_struct **threads, *thread;
	int err = 0;

	threads = kvmalloc_array(capacity, sizeof(*threads), GFP_KERNEL);
	if (!threads)
		return -ENOMEM;
	rcu_read_lock();
	for_each_thread(task, thread) {
		if (count == capacity) {
			err = -EAGAIN;
			break;
		}
		threads[count++] = get_task_struct(thread);
	}
	rcu_read_unlock();

	for (i = 0; i < count; i++) {
		err = err ?: attach_thread(session, threads[i], index, flags | PS_INSTANCE_INHERIT);
		put_task_struct(threads[i]);
	}
	kvfree(threads);
	return err;
}

/* @task is NULL for PROBESTAT_TARGET_ALL, which only per-CPU counters can sample. */
int ps_samplers_attach(struct ps_session *session, struct task_struct *task,
		       const struct probestat_target *target)
{
	unsigned int flags = target->flags & PROBESTAT_TARGET_ON_EXEC ? PS_INSTANCE_ON_EXEC : 0, i;
	int err = 0;

	for (i = 0; !err && i < session->nr_counters; i++) {
		const struct probestat_counter *def = &session->counters[i].def;

		if (!def->period || def->flags & PROBESTAT_COUNTER_PER_CPU)
			continue;
		if (target->kind == PROBESTAT_TARGET_PROCESS)
			err = attach_process(session, task, i, flags);
		else
			err = task ? attach_thread(session, task, i, flags) : -EINVAL;
	}
	return err;
}

/* Adds the counts to @values.  Returns a mask of the counters that are incomplete. */
unsigned long ps_samplers_add_totals(struct ps_session *session, u64 *values)
{
	struct ps_sampler *sampler;
	unsigned long invalid_mask = 0;
	u64 value;

	list_for_each_entry(sampler, &session->control.samplers, node) {
		if (!ps_counter_instance_read_total(&sampler->instance, &value))
			__set_bit(sampler->index, &invalid_mask);
		values[sampler->index] += value;
	}
	return invalid_mask;
}

void ps_samplers_release(struct ps_session *session)
{
	struct ps_sampler *sampler, *next;

	mutex_lock(&session->threads.lock);
	session->threads.retired_invalid_mask |=
		ps_samplers_add_totals(session, session->threads.retired_totals);
	mutex_unlock(&session->threads.lock);

	list_for_each_entry_safe(sampler, next, &session->control.samplers, node) {
		list_del(&sampler->node);
		ps_counter_instance_close(&sampler->instance);
		kfree(sampler);
	}
}
