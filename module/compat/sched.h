/* SPDX-License-Identifier: GPL-2.0 */
/* Accessors for the internals of the scheduler, exec and exit. */
#ifndef PROBESTAT_COMPAT_SCHED_H
#define PROBESTAT_COMPAT_SCHED_H

#include <linux/binfmts.h>
#include <linux/sched/signal.h>

/*
 * Returns how often the scheduler has moved current to another CPU.  Checked against the source of
 * Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static __always_inline u64 ps_get_migration_count(void)
{
	return READ_ONCE(current->se.nr_migrations);
}

/* Returns how often current has been preempted. */
static __always_inline unsigned long ps_get_preemption_count(void)
{
	return READ_ONCE(current->nivcsw);
}

/* Returns how often current has been switched out, voluntarily or not. */
static __always_inline unsigned long ps_get_switch_count(void)
{
	return READ_ONCE(current->nvcsw) + ps_get_preemption_count();
}

/*
 * Returns the CPU time of current, in ns.  Only the scheduler brings it up to date, so this may
 * sleep.  Checked against the source of Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static inline u64 ps_update_runtime(void)
{
	schedule();
	return current->se.sum_exec_runtime;
}

/*
 * In the sched_process_exit tracepoint: whether the whole process of @signal is exiting.  do_exit()
 * decrements signal->live before that tracepoint.  Checked against the source of Linux 6.12, and
 * the headers of 5.10, 6.1 and 7.3.
 */
static __always_inline bool ps_process_is_exiting(const struct signal_struct *signal)
{
	return READ_ONCE(signal->flags) & SIGNAL_GROUP_EXIT || !atomic_read(&signal->live);
}

/*
 * Whether the exec of @bprm is privileged: it gains credentials, or its file is unreadable.
 * begin_new_exec() then detaches the perf events of a non-dumpable task.  Checked against the
 * source of Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static __always_inline bool ps_exec_is_privileged(const struct linux_binprm *bprm)
{
	return bprm->secureexec || bprm->interp_flags & BINPRM_FLAGS_ENFORCE_NONDUMP;
}

#endif
