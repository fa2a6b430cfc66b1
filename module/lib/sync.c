// SPDX-License-Identifier: GPL-2.0
#include <linux/completion.h>
#include <linux/init.h>

#include "sync.h"

struct srcu_struct ps_srcu;
struct workqueue_struct *ps_workqueue;

/* A call of ps_run_concurrently(), on its caller's stack. */
struct sync_work {
	struct work_struct work;
	struct ps_session *session;
	int (*run)(struct ps_session *session);
	int result;
	struct completion done;
};

static void run_sync_work(struct work_struct *work)
{
	struct sync_work *sync_work = container_of(work, struct sync_work, work);

	sync_work->result = sync_work->run(sync_work->session);
	complete(&sync_work->done);
}

/*
 * Calls @run(@session) on ps_workqueue and, unless it is NULL, @run_locally(@session) in this task.
 * Waits for @run, and returns its result.  If the caller of the uprobe core has a fatal signal
 * pending, the core leaks the uprobe and leaves its breakpoints in place; a worker gets no signals.
 */
int ps_run_concurrently(struct ps_session *session, int (*run)(struct ps_session *session),
			void (*run_locally)(struct ps_session *session))
{
	struct sync_work sync_work = { .session = session, .run = run };

	INIT_WORK_ONSTACK(&sync_work.work, run_sync_work);
	init_completion(&sync_work.done);
	queue_work(ps_workqueue, &sync_work.work);
	if (run_locally)
		run_locally(session);
	/* Arming a million sites takes longer than the hung task timeout, so wake every second. */
	while (!wait_for_completion_timeout(&sync_work.done, HZ))
		;
	flush_work(&sync_work.work);
	destroy_work_on_stack(&sync_work.work);
	return sync_work.result;
}

int __init ps_sync_init(void)
{
	int err = init_srcu_struct(&ps_srcu);

	if (err)
		return err;
	ps_workqueue = alloc_workqueue("probestat", WQ_UNBOUND, 0);
	if (!ps_workqueue) {
		cleanup_srcu_struct(&ps_srcu);
		return -ENOMEM;
	}
	return 0;
}

void ps_sync_exit(void)
{
	destroy_workqueue(ps_workqueue);
	cleanup_srcu_struct(&ps_srcu);
}
