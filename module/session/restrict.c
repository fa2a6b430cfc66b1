// SPDX-License-Identifier: GPL-2.0
/*
 * A handler tests whether its thread is inside the restriction.  Between two hits the thread can
 * also leave and come back, which only the tracepoints here see.
 *
 * Breakpoints go into the targets outside the cgroup too: a worker could insert them only some time
 * after a process has joined, and its calls until then would be lost.
 */
#include <linux/bitmap.h>
#include <linux/cpumask.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "compat/cgroup.h"
#include "compat/tracepoints.h"
#include "lib/user_array.h"
#include "restrict.h"
#include "task/restriction.h"
#include "tracepoints.h"
#include "types/session.h"

/*
 * Runs under the scheduler's locks, before the move.  The previous CPU is tested too, since
 * wake_up_new_task() selects a task's first CPU without this tracepoint.
 */
static void on_sched_migrate_task(void *data, struct task_struct *task, int cpu)
{
	if (!ps_session_allows_cpu(data, cpu) || !ps_session_allows_cpu(data, task_cpu(task)))
		ps_restriction_record_departure(data, task);
}

/* Runs after the move, which may have been in a cgroup v1 hierarchy. */
static void on_cgroup_attach_task(void *data, struct cgroup *destination, const char *path,
				  struct task_struct *task, bool whole_process)
{
	struct task_struct *thread;

	rcu_read_lock();
	for_each_thread(task, thread)
		if ((whole_process || thread == task) && !ps_session_allows_task(data, thread))
			ps_restriction_record_departure(data, thread);
	rcu_read_unlock();
}

PS_ASSERT_PROTOTYPE(sched_migrate_task, on_sched_migrate_task);
PS_ASSERT_CGROUP_PROTOTYPE(cgroup_attach_task, on_cgroup_attach_task);

static int register_hook(struct ps_session *session, const char *name, void *callback)
{
	struct tracepoint *tracepoint = ps_find_tracepoint(name);

	return tracepoint ? tracepoint_probe_register(tracepoint, callback, session) : -EOPNOTSUPP;
}

static void unregister_hook(struct ps_session *session, const char *name, void *callback)
{
	tracepoint_probe_unregister(ps_find_tracepoint(name), callback, session);
}

/* Fills in session->restriction, which has recorded each step that succeeded when this fails. */
static int apply_request(struct ps_session *session, const struct probestat_restriction *request)
{
	struct ps_restriction *restriction = session->restriction;
	struct cgroup *cgroup;
	int err;

	if (!request->cpus.count)
		bitmap_fill(restriction->cpus, nr_cpu_ids);
	err = ps_copy_user_cpus(restriction->cpus, &request->cpus);
	if (!err && request->cpus.count) {
		err = register_hook(session, "sched_migrate_task", on_sched_migrate_task);
		restriction->has_cpu_hook = !err;
	}
	if (err || request->cgroup_fd < 0)
		return err;

	cgroup = ps_cgroup_get_from_fd(request->cgroup_fd);
	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	restriction->cgroup = cgroup;
	err = register_hook(session, "cgroup_attach_task", on_cgroup_attach_task);
	restriction->has_cgroup_hook = !err;
	return err;
}

int ps_session_restrict(struct ps_session *session, const struct probestat_restriction *request)
{
	int err;

	if (request->flags)
		return -EOPNOTSUPP;
	if (request->reserved || request->cgroup_fd < -1)
		return -EINVAL;
	if (session->restriction || session->nr_counters || session->nr_probes)
		return -EBUSY;
	err = ps_session_prepare(session, PS_CONFIGURED);
	if (err)
		return err;

	session->restriction =
		kzalloc(struct_size(session->restriction, cpus, BITS_TO_LONGS(nr_cpu_ids)),
			GFP_KERNEL_ACCOUNT);
	if (!session->restriction)
		return -ENOMEM;
	err = apply_request(session, request);
	if (err)
		ps_session_free_restriction(session);
	return err;
}

/* No handler may be using @session. */
void ps_session_free_restriction(struct ps_session *session)
{
	struct ps_restriction *restriction = session->restriction;

	if (!restriction)
		return;
	if (restriction->has_cpu_hook)
		unregister_hook(session, "sched_migrate_task", on_sched_migrate_task);
	if (restriction->has_cgroup_hook)
		unregister_hook(session, "cgroup_attach_task", on_cgroup_attach_task);
	tracepoint_synchronize_unregister();
	if (restriction->cgroup)
		ps_cgroup_put(restriction->cgroup);
	kfree(restriction);
	session->restriction = NULL;
}
