/* SPDX-License-Identifier: GPL-2.0 */
/* Passes the entries and returns of kernel functions from atomic context to the accounting. */
#ifndef PROBESTAT_HANDLER_KERNEL_LOG_H
#define PROBESTAT_HANDLER_KERNEL_LOG_H

#include <linux/types.h>

#include "types/kernel_log.h"
#include "types/span.h"
#include "types/thread.h"

int ps_kernel_log_create(struct ps_thread *thread);
void ps_kernel_log_free(struct ps_kernel_log *log);
void ps_kernel_log_destroy(struct ps_thread *thread);
bool ps_kernel_log_has_room(struct ps_kernel_log *log, u32 action_count);
struct ps_kernel_record *ps_kernel_log_get_record(const struct ps_kernel_log *log, u32 index);
void ps_kernel_log_replay_atomic(struct ps_kernel_log *log);
void ps_kernel_log_queue_work(struct ps_kernel_log *log);
void ps_kernel_log_replay_locked(struct ps_thread *thread);
void ps_kernel_log_replay(struct ps_thread *thread);
void ps_kernel_log_synchronize(struct ps_kernel_log *log);

/* Makes the record at log->head visible to the replay. */
static inline void ps_kernel_log_commit(struct ps_kernel_log *log)
{
	/* Pairs with ps_kernel_log_replay_locked(). */
	smp_store_release(&log->head, log->head + 1);
}

static inline u32 ps_kernel_log_get_trap_count(const struct ps_kernel_log *log)
{
	return READ_ONCE(log->trap_count) + READ_ONCE(log->worker_traps);
}

/* Adds the traps up to @trap_count to the thread's.  The caller has exclusive use of its table. */
static inline void ps_kernel_log_replay_traps(struct ps_kernel_log *log, u32 trap_count)
{
	log->thread->trap_count += trap_count - log->replayed_traps;
	log->replayed_traps = trap_count;
}

/* Whether exec has changed the id of @thread, which @is_leader, and thread->tid is the old one. */
static inline bool ps_has_stale_tid(const struct ps_thread *thread, bool is_leader)
{
	return is_leader && thread->tid != thread->pid;
}

/* Returns the last element of the list @spans, or NULL if it is empty. */
static inline struct ps_span *ps_get_last_span(struct list_head *spans)
{
	return list_empty(spans) ? NULL : list_last_entry(spans, struct ps_span, node);
}

static inline bool ps_kernel_log_is_empty(const struct ps_kernel_log *log)
{
	/* Pairs with replay_record(). */
	return smp_load_acquire(&log->tail) == log->head;
}

#endif
