/* SPDX-License-Identifier: GPL-2.0 */
/* Identifies the targets that still call kernel functions after sched_process_exit. */
#ifndef PROBESTAT_TASK_EXITED_TARGETS_H
#define PROBESTAT_TASK_EXITED_TARGETS_H

#include <linux/types.h>

struct ps_session;
struct task_struct;

void ps_set_exited_target(const struct task_struct *thread, unsigned long sessions);
bool ps_current_is_exited_target(const struct ps_session *session);

#endif
