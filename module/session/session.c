// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/swap.h>

#include "counter/counter.h"
#include "counter/cpu_counters.h"
#include "counter/sampler.h"
#include "handler/return_site.h"
#include "handler/uprobe_handler.h"
#include "lib/groups.h"
#include "lib/ring.h"
#include "lib/sync.h"
#include "lib/user_memory.h"
#include "probe.h"
#include "restrict.h"
#include "schedule.h"
#include "session.h"
#include "site_set.h"
#include "target.h"
#include "task/session_kprobes.h"
#include "task/task_table.h"
#include "thread_lifecycle.h"
#include "types/session.h"
#include "types/thread.h"
#include "uprobe/file_table.h"

#define SESSION_FLAGS                                                                   \
	(PROBESTAT_CONFIG_RAW | PROBESTAT_CONFIG_DIRECT_READ | PROBESTAT_CONFIG_TRACE | \
	 PROBESTAT_CONFIG_GO | PROBESTAT_CONFIG_CALL_SITES | PROBESTAT_CONFIG_WINDOWS | \
	 PROBESTAT_CONFIG_INTERVALS | PROBESTAT_CONFIG_TREE | PROBESTAT_CONFIG_SKIP_READS)

/* A session's budget is the kernel's free buffer pages divided by this. */
#define MEMORY_DIVISOR 8

/* Guards ps_sessions and last_id. */
static DEFINE_SPINLOCK(sessions_lock);
static u32 last_id;

static bool allocate_slot(struct ps_session *session)
{
	unsigned int slot = 0;

	spin_lock(&sessions_lock);
	while (slot < PROBESTAT_MAX_SESSIONS && ps_sessions[slot])
		slot++;
	if (slot < PROBESTAT_MAX_SESSIONS) {
		session->slot = slot;
		session->id = ++last_id;
		ps_sessions[slot] = session;
	}
	spin_unlock(&sessions_lock);
	return slot < PROBESTAT_MAX_SESSIONS;
}

struct ps_session *ps_session_create(void)
{
	struct ps_session *session = kvzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);

	if (!session)
		return ERR_PTR(-ENOMEM);
	mutex_init(&session->control.lock);
	mutex_init(&session->sites.lock);
	mutex_init(&session->return_sites.lock);
	mutex_init(&session->threads.lock);
	INIT_LIST_HEAD(&session->control.samplers);
	INIT_LIST_HEAD(&session->lifetime_probes);
	INIT_LIST_HEAD(&session->sites.sets);
	INIT_LIST_HEAD(&session->return_sites.armed);
	INIT_LIST_HEAD(&session->return_sites.failed);
	INIT_LIST_HEAD(&session->threads.list);
	ps_schedule_init(session);
	INIT_WORK(&session->hotplug_work, ps_cpus_reopen);
	xa_init_flags(&session->files, XA_FLAGS_ALLOC);
	init_waitqueue_head(&session->wait);
	ps_ring_init(&session->ring, &session->wait);
	get_random_bytes(&session->string_secret, sizeof(session->string_secret));
	session->memory = PS_MEMORY_USER;
	session->budget.max_bytes = (nr_free_buffer_pages() / MEMORY_DIVISOR) << PAGE_SHIFT;

	if (!allocate_slot(session)) {
		kvfree(session);
		return ERR_PTR(-ENOSPC);
	}
	session->pid_ns = get_pid_ns(task_active_pid_ns(current));
	return session;
}

static void stop_session(struct ps_session *session);

void ps_session_destroy(struct ps_session *session)
{
	mutex_lock(&session->control.lock);
	if (session->control.state != PS_STOPPED)
		stop_session(session);
	mutex_unlock(&session->control.lock);
	/* Its SRCU grace period also waits for filters that are using the requested sites. */
	ps_return_sites_free(session);
	ps_session_free_restriction(session);

	spin_lock(&sessions_lock);
	ps_sessions[session->slot] = NULL;
	spin_unlock(&sessions_lock);
	cancel_work_sync(&session->hotplug_work);

	ps_groups_destroy(&session->groups);
	ps_ring_destroy(&session->ring);
	ps_files_free(session);
	ps_site_sets_free(session);
	ps_probes_free(session);
	WARN_ON_ONCE(atomic_long_read(&session->budget.bytes));
	free_percpu(session->sites.kprobe_words);
	free_percpu(session->cpus);
	free_percpu(session->cpu_costs);
	put_pid(session->excluded_tgid);
	put_pid_ns(session->pid_ns);
	kvfree(session);
}

int ps_sessions_handle_cpu_online(unsigned int cpu)
{
	unsigned int slot;

	spin_lock(&sessions_lock);
	for (slot = 0; slot < PROBESTAT_MAX_SESSIONS; slot++)
		if (ps_sessions[slot])
			queue_work(ps_workqueue, &ps_sessions[slot]->hotplug_work);
	spin_unlock(&sessions_lock);
	return 0;
}

static bool keys_are_valid(const u32 *keys)
{
	unsigned int i;

	for (i = 0; i < PROBESTAT_MAX_KEYS; i++)
		if (keys[i] > PROBESTAT_KEY_VAR || (i && keys[i] && !keys[i - 1]))
			return false;
	return true;
}

int ps_session_configure(struct ps_session *session, const struct probestat_config *config)
{
	u32 ring_size = config->ring_size;
	int err;

	if (config->flags & ~SESSION_FLAGS)
		return -EOPNOTSUPP;
	if (config->max_groups > PROBESTAT_MAX_GROUPS || ring_size > PROBESTAT_MAX_RING ||
	    config->slowest > PROBESTAT_MAX_SLOWEST || config->stack_size > PROBESTAT_MAX_STACK)
		return -ENOSPC;
	if (!keys_are_valid(config->keys) || config->max_calls > S64_MAX)
		return -EINVAL;
	if (ring_size ? !is_power_of_2(ring_size) || ring_size < SZ_64K :
			config->flags & PROBESTAT_CONFIG_TRACE)
		return -EINVAL;
	if (config->stack_size % sizeof(u64) || (ring_size && config->stack_size > ring_size / 4))
		return -EINVAL;
	if (session->control.state != PS_NEW)
		return -EBUSY;

	err = ring_size ? ps_ring_allocate(&session->ring, ring_size, config->stack_size) : 0;
	if (err)
		return err;
	session->config = *config;
	session->is_scheduled = config->max_calls || config->flags & PROBESTAT_CONFIG_WINDOWS;
	session->control.state = PS_CONFIGURED;
	return 0;
}

/* Enters PS_TARGETED, after which the number of counters, and so the size of a row, is constant. */
static int freeze_counters(struct ps_session *session)
{
	int err;

	if (session->control.state >= PS_TARGETED)
		return 0;
	err = ps_groups_init(&session->groups, &session->config,
			     session->nr_counters + session->nr_var_summaries, &session->budget);
	if (!err)
		session->control.state = PS_TARGETED;
	return err;
}

static int add_target(struct ps_session *session, struct task_struct *task,
		      const struct probestat_target *target)
{
	int err;

	if (task && task->flags & PF_KTHREAD)
		return -EINVAL;
	err = freeze_counters(session) ?: ps_samplers_attach(session, task, target);
	if (err)
		return err;
	if (!task && !session->excluded_tgid)
		WRITE_ONCE(session->excluded_tgid, get_pid(task_tgid(current)));
	err = ps_targets_add(session, task, target);
	if (!err && session->control.state == PS_RUNNING)
		err = ps_site_sets_refresh(session);
	return err;
}

int ps_session_add_target(struct ps_session *session, const struct probestat_target *target)
{
	struct task_struct *task;
	int err;

	if (target->flags & ~PROBESTAT_TARGET_ON_EXEC)
		return -EOPNOTSUPP;
	if (target->kind > PROBESTAT_TARGET_ALL || target->pid < 0)
		return -EINVAL;
	if (session->control.state == PS_STOPPED)
		return -EBUSY;
	if (target->kind == PROBESTAT_TARGET_ALL)
		return target->pid || target->flags ? -EINVAL : add_target(session, NULL, target);

	task = ps_find_task_by_pid(target->pid);
	if (!task)
		return -ESRCH;
	err = add_target(session, task, target);
	put_task_struct(task);
	return err;
}

int ps_session_start(struct ps_session *session)
{
	int err;

	if (session->control.state >= PS_RUNNING)
		return -EBUSY;
	/* Under PROBESTAT_TARGET_ALL, a process is unknown until it hits a site. */
	if ((session->excluded_tgid || session->restriction) &&
	    !list_empty(&session->lifetime_probes))
		return -EINVAL;
	err = freeze_counters(session);
	if (err)
		return err;

	/* Handlers ignore the session until all sites are armed, so no entry lacks its exit. */
	ps_site_sets_arm(session);
	ps_schedule_start(session);
	session->control.state = PS_RUNNING;
	ps_targets_start(session);
	return 0;
}

static int remove_sites(struct ps_session *session)
{
	ps_site_sets_disarm(session);
	ps_return_sites_remove(session);
	return 0;
}

static void stop_session(struct ps_session *session)
{
	struct ps_thread *thread, *next;

	session->windows.stopped_at = ktime_get_mono_fast_ns();
	/* Kprobes first: their handlers do not use ps_srcu. */
	ps_site_sets_disarm_kernel(session);
	/* After this, nothing but the session's own work can reach it or queue more of that. */
	ps_targets_stop(session);
	list_for_each_entry_safe(thread, next, &session->threads.list, node)
		ps_thread_retire(thread);
	ps_counters_release(session);

	ps_schedule_stop(session);
	ps_run_on_worker(session, remove_sites);
	ps_session_kprobes_release(session);

	WRITE_ONCE(session->control.state, PS_STOPPED);
	atomic_set(&session->task_counts.live, 0);
	wake_up_interruptible(&session->wait);
}

int ps_session_stop(struct ps_session *session)
{
	if (session->control.state == PS_STOPPED)
		return -EBUSY;
	stop_session(session);
	/* The last check: later changes to the files do not affect the results. */
	ps_site_sets_check_files(session);
	return 0;
}

void ps_session_get_status(struct ps_session *session, struct probestat_status *status)
{
	unsigned int i;

	*status = (struct probestat_status){
		.size = status->size,
		.out_abi = PROBESTAT_ABI,
		.out_features = ps_get_emulation_features(),
		.out_id = session->id,
		.out_live_threads = atomic_read(&session->task_counts.live),
		.out_threads = atomic64_read(&session->task_counts.total),
		.out_lost_threads = atomic64_read(&session->task_counts.lost),
		.out_throttled = atomic64_read(&session->ring.throttled),
		.out_memory = atomic_long_read(&session->budget.bytes),
	};
	if (IS_ENABLED(CONFIG_KPROBES))
		status->out_features |= PROBESTAT_FEATURE_KPROBES;
	if (IS_ENABLED(CONFIG_KRETPROBES))
		status->out_features |= PROBESTAT_FEATURE_FUNCTIONS;
	ps_ring_get_counts(&session->ring, &status->out_records, &status->out_lost_records);
	for (i = 0; i < session->nr_counters; i++)
		status->out_errors[i] = -READ_ONCE(session->counters[i].error);
}
