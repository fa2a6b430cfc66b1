// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "compat/cgroup.h"
#include "restriction.h"
#include "task_table.h"
#include "types/task.h"

/* Whether @task is now inside the restriction of @session, if it has one.  Works in any context. */
bool ps_session_allows_task(const struct ps_session *session, struct task_struct *task)
{
	const struct ps_restriction *restriction = session->restriction;

	return !restriction ||
	       (test_bit(task_cpu(task), restriction->cpus) &&
		(!restriction->cgroup || ps_task_is_in_cgroup(task, restriction->cgroup)));
}

/* Records that @thread is outside the restriction of @session.  Takes no lock. */
void ps_restriction_record_departure(const struct ps_session *session, struct task_struct *thread)
{
	struct ps_task *task;

	rcu_read_lock();
	task = ps_task_find(thread);
	if (task) {
		set_bit(session->slot, &task->has_departed_mask);
		set_bit(session->slot, &task->new_departure_mask);
	}
	rcu_read_unlock();
}
