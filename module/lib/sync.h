/* SPDX-License-Identifier: GPL-2.0 */
/* The module's SRCU domain and workqueue, synchronous calls on that queue, and shared counts. */
#ifndef PROBESTAT_LIB_SYNC_H
#define PROBESTAT_LIB_SYNC_H

#include <linux/atomic.h>
#include <linux/srcu.h>
#include <linux/workqueue.h>

struct ps_session;

/*
 * Uprobe handlers and filters hold this while they use a session, a task or a session's site.  The
 * ordinary hit sets ps_thread.is_in_hit instead.
 */
extern struct srcu_struct ps_srcu;
/* For all work except the per-task workers, which have their own queue and must not be delayed. */
extern struct workqueue_struct *ps_workqueue;

int ps_run_concurrently(struct ps_session *session, int (*run)(struct ps_session *session),
			void (*run_locally)(struct ps_session *session));
int ps_sync_init(void);
void ps_sync_exit(void);

static inline int ps_run_on_worker(struct ps_session *session,
				   int (*run)(struct ps_session *session))
{
	return ps_run_concurrently(session, run, NULL);
}

/* For counts off the fast path.  On arm64 each inline atomic takes 100 bytes of the module. */
static noinline __maybe_unused void ps_increment_count(atomic64_t *count)
{
	atomic64_inc(count);
}

#endif
