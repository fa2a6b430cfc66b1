/* SPDX-License-Identifier: GPL-2.0 */
/* Callbacks with the exact prototypes of this kernel's tracepoints, which CFI checks. */
#ifndef PROBESTAT_COMPAT_TRACEPOINTS_H
#define PROBESTAT_COMPAT_TRACEPOINTS_H

#include <linux/build_bug.h>
#include <linux/cgroup.h>
#include <linux/sched.h>
#include <trace/events/sched.h>
#include <trace/events/signal.h>
#include <trace/events/task.h>

/* Fails the build unless @callback has the prototype of @tracepoint, on kernels without CFI too. */
#define PS_ASSERT_PROTOTYPE(tracepoint, callback)                         \
	static_assert(__same_type(check_trace_callback_type_##tracepoint, \
				  void(typeof(callback) *)),              \
		      "this kernel's tracepoint " #tracepoint " has another prototype")

#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>

#define PS_ASSERT_CGROUP_PROTOTYPE PS_ASSERT_PROTOTYPE
#else
#define PS_ASSERT_CGROUP_PROTOTYPE(...) static_assert(true)
#endif

/* session/tracepoints.c defines these two. */
static void handle_task_creation(struct task_struct *child, u64 clone_flags);
static void handle_task_exit(struct task_struct *task);

/* clone_flags is a u64 since Linux 6.18. */
#ifdef PS_HAS_U64_CLONE_FLAGS
static void on_task_newtask(void *data, struct task_struct *child, u64 clone_flags)
#else
static void on_task_newtask(void *data, struct task_struct *child, unsigned long clone_flags)
#endif
{
	handle_task_creation(child, clone_flags);
}

/* The parameter group_dead was added in Linux 6.16. */
#ifdef PS_HAS_EXIT_GROUP_DEAD
static void on_sched_process_exit(void *data, struct task_struct *task, bool group_dead)
#else
static void on_sched_process_exit(void *data, struct task_struct *task)
#endif
{
	handle_task_exit(task);
}

#endif
