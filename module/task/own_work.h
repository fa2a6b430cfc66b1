/* SPDX-License-Identifier: GPL-2.0 */
/* Marks the module's own work in a task, whose calls of probed kernel functions do not count. */
#ifndef PROBESTAT_TASK_OWN_WORK_H
#define PROBESTAT_TASK_OWN_WORK_H

#include <linux/jump_label.h>
#include <linux/percpu-defs.h>

/* Enabled while any session has kernel functions. */
DECLARE_STATIC_KEY_FALSE(ps_probes_functions);
/* Replaces ps_task.own_work_depth while current removes its own record, with preemption off. */
DECLARE_PER_CPU(bool, ps_is_in_exit_hook);

void ps_begin_own_work(void);
void ps_end_own_work(void);

#endif
