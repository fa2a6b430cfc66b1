/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroup functions that a kernel without CONFIG_CGROUPS does not declare. */
#ifndef PROBESTAT_COMPAT_CGROUP_H
#define PROBESTAT_COMPAT_CGROUP_H

#include <linux/cgroup.h>
#include <linux/err.h>

/* Returns a reference to the cgroup2 directory that @fd has open, or an ERR_PTR(). */
static inline struct cgroup *ps_cgroup_get_from_fd(int fd)
{
#ifdef CONFIG_CGROUPS
	return cgroup_get_from_fd(fd);
#else
	return ERR_PTR(-EOPNOTSUPP);
#endif
}

static inline void ps_cgroup_put(struct cgroup *cgroup)
{
#ifdef CONFIG_CGROUPS
	cgroup_put(cgroup);
#endif
}

/* Whether @task is in @cgroup or one of its descendants.  Works in any context. */
static inline bool ps_task_is_in_cgroup(struct task_struct *task, struct cgroup *cgroup)
{
	bool is_member = true;

#ifdef CONFIG_CGROUPS
	rcu_read_lock();
	is_member = task_under_cgroup_hierarchy(task, cgroup);
	rcu_read_unlock();
#endif
	return is_member;
}

#endif
