/* SPDX-License-Identifier: GPL-2.0 */
/* Allocates a zeroed struct ps_task in a tracepoint, where sleeping is not allowed. */
#ifndef PROBESTAT_TASK_TASK_POOL_H
#define PROBESTAT_TASK_TASK_POOL_H

struct ps_task;

struct ps_task *ps_task_pool_alloc(void);
void ps_task_pool_free(struct ps_task *task);
void ps_task_pool_refill(void);
void ps_task_pool_destroy(void);

#endif
