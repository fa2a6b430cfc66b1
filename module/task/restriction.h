/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a task is in the cgroup and on the CPUs to which a session is restricted. */
#ifndef PROBESTAT_TASK_RESTRICTION_H
#define PROBESTAT_TASK_RESTRICTION_H

#include <linux/bitops.h>

#include "types/session.h"

struct cgroup;
struct task_struct;

/**
 * struct ps_restriction - the argument of PROBESTAT_RESTRICT; constant once a session has it
 * @cgroup: with a reference; NULL for all cgroups
 * @has_cpu_hook: the session has a callback on the tracepoint sched_migrate_task
 * @has_cgroup_hook: it has one on cgroup_attach_task
 * @cpus: a bitmap of nr_cpu_ids bits
 */
struct ps_restriction {
	struct cgroup *cgroup;
	bool has_cpu_hook;
	bool has_cgroup_hook;
	unsigned long cpus[];
};

static inline bool ps_session_allows_cpu(const struct ps_session *session, unsigned int cpu)
{
	return !session->restriction || test_bit(cpu, session->restriction->cpus);
}

bool ps_session_allows_task(const struct ps_session *session, struct task_struct *task);
void ps_restriction_record_departure(const struct ps_session *session, struct task_struct *thread);

#endif
