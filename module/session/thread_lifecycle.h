/* SPDX-License-Identifier: GPL-2.0 */
/* Creates a ps_thread, resets it after exec, and merges it into its session at exit or STOP. */
#ifndef PROBESTAT_SESSION_THREAD_LIFECYCLE_H
#define PROBESTAT_SESSION_THREAD_LIFECYCLE_H

#include <linux/types.h>

struct probestat_overhead;
struct ps_session;
struct ps_task;
struct ps_task_events;
struct ps_thread;

unsigned long ps_thread_add_totals(struct ps_thread *thread, u64 *values);
void ps_thread_add_overhead(const struct ps_thread *thread, struct probestat_overhead *sum);
void ps_thread_retire(struct ps_thread *thread);
void ps_thread_update(struct ps_session *session, struct ps_task *task,
		      const struct ps_task_events *events);

#endif
