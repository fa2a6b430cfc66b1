/* SPDX-License-Identifier: GPL-2.0 */
/* Adds a session's bit to the ps_task records of its targets, and removes it at STOP. */
#ifndef PROBESTAT_SESSION_TARGET_H
#define PROBESTAT_SESSION_TARGET_H

#include <linux/types.h>

struct probestat_target;
struct ps_session;
struct task_struct;

struct task_struct *ps_find_task_by_pid(pid_t number);
int ps_targets_add(struct ps_session *session, struct task_struct *task,
		   const struct probestat_target *target);
void ps_targets_start(struct ps_session *session);
void ps_targets_stop(struct ps_session *session);

#endif
