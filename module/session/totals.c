// SPDX-License-Identifier: GPL-2.0
#include <linux/cpumask.h>
#include <linux/string.h>

#include "counter/cpu_counters.h"
#include "counter/sampler.h"
#include "lib/cpus.h"
#include "target.h"
#include "task/task_table.h"
#include "thread_lifecycle.h"
#include "totals.h"
#include "types/session.h"
#include "types/task.h"
#include "types/thread.h"

static int read_thread(struct ps_session *session, pid_t number, u64 *values,
		       unsigned long *invalid_mask)
{
	struct task_struct *task = ps_find_task_by_pid(number);
	struct ps_thread *thread;
	int err = -ESRCH;

	if (!task)
		return err;
	mutex_lock(&session->threads.lock);
	list_for_each_entry(thread, &session->threads.list, node) {
		if (thread->task->tsk == task) {
			*invalid_mask = ps_thread_add_totals(thread, values) |
					~session->thread_counters;
			err = 0;
			break;
		}
	}
	mutex_unlock(&session->threads.lock);
	put_task_struct(task);
	return err;
}

/* Sets @values to the counts of all threads and CPUs.  Returns a mask of the incomplete ones. */
unsigned long ps_session_get_totals(struct ps_session *session, u64 *values)
{
	struct ps_thread *thread;
	unsigned long invalid_mask;
	unsigned int cpu;

	mutex_lock(&session->threads.lock);
	memcpy(values, session->threads.retired_totals, sizeof(session->threads.retired_totals));
	invalid_mask = session->threads.retired_invalid_mask;
	list_for_each_entry(thread, &session->threads.list, node)
		invalid_mask |= ps_thread_add_totals(thread, values);
	mutex_unlock(&session->threads.lock);

	ps_for_each_possible_cpu(cpu)
		invalid_mask |= ps_cpu_add_totals(session, cpu, values);
	if (atomic64_read(&session->task_counts.lost))
		invalid_mask |= session->thread_counters;
	return invalid_mask | ps_samplers_add_totals(session, values);
}

void ps_session_get_overhead(struct ps_session *session, struct probestat_overhead *overhead)
{
	struct ps_thread *thread;

	mutex_lock(&session->threads.lock);
	*overhead = session->threads.retired_overhead;
	list_for_each_entry(thread, &session->threads.list, node)
		ps_thread_add_overhead(thread, overhead);
	mutex_unlock(&session->threads.lock);
	overhead->insertions = atomic_long_read(&session->insertions);
}

int ps_session_read_counters(struct ps_session *session, struct probestat_reading *reading)
{
	u64 *values = reading->out_values;
	unsigned long invalid_mask = 0;
	int err = 0;

	memset(values, 0, sizeof(reading->out_values));
	if (reading->id < 0)
		return -EINVAL;
	ps_tasks_flush();

	if (reading->scope == PROBESTAT_SCOPE_TOTAL && !reading->id)
		invalid_mask = ps_session_get_totals(session, values);
	else if (reading->scope == PROBESTAT_SCOPE_THREAD)
		err = read_thread(session, reading->id, values, &invalid_mask);
	else if (reading->scope != PROBESTAT_SCOPE_CPU)
		err = -EINVAL;
	else if (reading->id >= nr_cpu_ids || !cpu_possible(reading->id))
		err = -ENODEV;
	else
		invalid_mask = ps_cpu_add_totals(session, reading->id, values) |
			       ~session->cpu_counters;

	reading->out_valid = ~invalid_mask & (BIT(session->nr_counters) - 1);
	return err;
}
