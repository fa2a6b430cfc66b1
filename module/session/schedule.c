// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "compat/sched.h"
#include "handler/hit.h"
#include "handler/return_site.h"
#include "handler/span_stack.h"
#include "handler/window.h"
#include "lib/sync.h"
#include "lib/user_array.h"
#include "schedule.h"
#include "site_set.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/thread.h"

/* A stale span of a blocked thread would keep its return site armed for the other threads. */
static void drop_stale_spans(struct ps_session *session)
{
	struct ps_hit hit = { .session = session };

	mutex_lock(&session->threads.lock);
	list_for_each_entry(hit.thread, &session->threads.list, node) {
		ps_row_table_lock(&hit.thread->table);
		/* A thread that waits for a return site holds pointers to its spans. */
		if (!hit.thread->return_site_request.file)
			ps_span_stack_drop_stale(&hit);
		ps_row_table_unlock(&hit.thread->table);
		cond_resched();
	}
	mutex_unlock(&session->threads.lock);
}

static void clean_up(struct work_struct *work)
{
	struct ps_session *session = container_of(work, struct ps_session, windows.cleanup_work);

	drop_stale_spans(session);
	ps_site_sets_sweep(session, false);
}

static void queue_cleanup_work(struct irq_work *work)
{
	struct ps_session_windows *windows = container_of(work, struct ps_session_windows,
							  cleanup_irq_work);

	queue_work(ps_workqueue, &windows->cleanup_work);
}

void ps_schedule_init(struct ps_session *session)
{
	INIT_WORK(&session->windows.cleanup_work, clean_up);
	init_irq_work(&session->windows.cleanup_irq_work, queue_cleanup_work);
}

/* Makes the limits of @window count from @now. */
static void apply_limits(struct ps_window *window, u64 now)
{
	atomic64_set(&window->last_hit,
		     window->max_hits ? atomic64_read(&window->hits) + window->max_hits : S64_MAX);
	atomic64_set(&window->deadline, window->duration ? now + window->duration : S64_MAX);
}

/* Runs just before the session's handlers become active. */
void ps_schedule_start(struct ps_session *session)
{
	u64 now = ktime_get_mono_fast_ns();
	u32 i;

	session->windows.started_at = now;
	for (i = 0; i < session->nr_probes; i++) {
		struct ps_window *window = &session->probes[i]->window;

		atomic64_set(&window->closed_at, now);
		apply_limits(window, now);
	}
}

/* The session has no handlers and no threads left. */
void ps_schedule_stop(struct ps_session *session)
{
	irq_work_sync(&session->windows.cleanup_irq_work);
	cancel_work_sync(&session->windows.cleanup_work);
}

static u64 get_time_since_close(const struct ps_window *window, u64 now)
{
	return max_t(s64, now - atomic64_read(&window->closed_at), 0);
}

/* Changes the state of @window from @from to @to.  Returns false if it is not @from. */
static bool change_state(struct ps_window *window, enum ps_window_state from,
			 enum ps_window_state to)
{
	int base = atomic_read(&window->state) & ~PS_WINDOW_STATE_MASK;

	return atomic_cmpxchg(&window->state, base | from, base | to) == (base | from);
}

/* Enables @window if its state is @from. */
static bool open_window(struct ps_window *window, enum ps_window_state from, u64 now)
{
	/* Read first, since a handler can close the window as soon as it is open. */
	u64 disabled_ns = get_time_since_close(window, now);

	apply_limits(window, now);
	if (!change_state(window, from, PS_WINDOW_ENABLED))
		return false;
	window->disabled_ns += disabled_ns;
	return true;
}

/* Enables @probe, or makes it PS_WINDOW_ARMING and returns true. */
static bool enable_probe(struct ps_session *session, struct ps_probe *probe,
			 const struct probestat_window *request)
{
	struct ps_window *window = &probe->window;
	bool is_running = session->control.state == PS_RUNNING;

	if (probe->error || READ_ONCE(probe->is_done))
		return false;
	ps_window_check_deadline(session, probe);
	window->max_hits = request->max_hits;
	window->duration = request->duration;
	/* This also renews the limits of a probe that is enabled. */
	if (is_running && open_window(window, PS_WINDOW_DRAINING, ktime_get_mono_fast_ns()))
		return false;
	if (!change_state(window, PS_WINDOW_DISABLED,
			  is_running ? PS_WINDOW_ARMING : PS_WINDOW_ENABLED))
		return false;
	if (probe->kind == PROBESTAT_PROBE_SPAN)
		atomic_inc(&session->windows.live_span_probes);
	return is_running;
}

static void end_window(struct ps_session *session, struct ps_probe *probe, u32 max_drain_hits)
{
	struct ps_window *window = &probe->window;

	if (ps_window_get_state(window) == PS_WINDOW_ARMING)
		return ps_window_abort(session, probe);
	if (max_drain_hits)
		atomic64_set(&window->last_drain_hit,
			     atomic64_read(&window->hits) + max_drain_hits);
	ps_window_close(session, probe);
}

static void charge_worker(struct ps_session *session, u64 start_runtime)
{
	atomic64_add(ps_update_runtime() - start_runtime, &session->windows.arming_ns);
}

static int arm_probes(struct ps_session *session)
{
	u64 start_runtime = ps_update_runtime(), now;
	u32 sequence, i;

	ps_return_sites_unpark(session);
	ps_site_sets_unpark(session);
	sequence = atomic_inc_return(&session->windows.sequence);
	now = ktime_get_mono_fast_ns();
	for (i = 0; i < session->nr_probes; i++) {
		struct ps_window *window = &session->probes[i]->window;

		if (ps_window_get_state(window) != PS_WINDOW_ARMING)
			continue;
		WRITE_ONCE(window->armed_sequence, sequence);
		open_window(window, PS_WINDOW_ARMING, now);
	}
	charge_worker(session, start_runtime);
	return 0;
}

static int sweep_sites(struct ps_session *session)
{
	u64 start_runtime = ps_update_runtime();

	ps_site_sets_sweep(session, true);
	ps_return_sites_sweep(session);
	charge_worker(session, start_runtime);
	return 0;
}

static int check_request(const struct ps_session *session, const struct probestat_window *request)
{
	bool has_limits = request->max_hits || request->max_drain_hits || request->duration;

	if (request->probe >= session->nr_probes || request->op > PROBESTAT_WINDOW_DISABLE ||
	    request->duration > S64_MAX / 2)
		return -EINVAL;
	if (request->op == PROBESTAT_WINDOW_QUERY)
		return 0;
	if (session->control.state == PS_STOPPED)
		return -EBUSY;
	if (session->config.flags & PROBESTAT_CONFIG_WINDOWS)
		return 0;
	return has_limits ? -EINVAL : session->control.state == PS_RUNNING ? -EBUSY : 0;
}

static int run_requests(struct ps_session *session, const struct probestat_window *requests,
			u32 count, u32 flags)
{
	const struct probestat_window *request;
	bool needs_arming = false;
	int err;

	for (request = requests; request < requests + count; request++) {
		err = check_request(session, request);
		if (err)
			return err;
	}
	for (request = requests; request < requests + count; request++) {
		struct ps_probe *probe = session->probes[request->probe];

		if (request->op != PROBESTAT_WINDOW_QUERY)
			WRITE_ONCE(probe->window.max_drain_hits, request->max_drain_hits);
		if (request->op == PROBESTAT_WINDOW_ENABLE)
			needs_arming |= enable_probe(session, probe, request);
		else if (request->op == PROBESTAT_WINDOW_DISABLE)
			end_window(session, probe, request->max_drain_hits);
		cond_resched();
	}
	if (flags & PROBESTAT_WINDOWS_SWEEP && session->control.state == PS_RUNNING &&
	    session->is_scheduled)
		ps_run_on_worker(session, sweep_sites);
	return needs_arming ? ps_run_on_worker(session, arm_probes) : 0;
}

/* Returns the time up to which windows count, which is 0 before START. */
static u64 get_end_time(const struct ps_session *session)
{
	if (!session->windows.started_at)
		return 0;
	return session->windows.stopped_at ?: ktime_get_mono_fast_ns();
}

static void fill_reply(struct ps_session *session, struct probestat_window *reply, u64 now)
{
	struct ps_probe *probe = session->probes[reply->probe];
	const struct ps_window *window = &probe->window;
	enum ps_window_state state;

	if (session->control.state == PS_RUNNING)
		ps_window_check_deadline(session, probe);
	state = ps_window_get_state(window);
	/* Pairs with the atomic_cmpxchg() in ps_window_close(). */
	smp_rmb();

	reply->out_flags = state == PS_WINDOW_ENABLED  ? PROBESTAT_WINDOW_IS_ENABLED :
			   state == PS_WINDOW_DRAINING ? PROBESTAT_WINDOW_IS_DRAINING :
							 0;
	if (probe->error || READ_ONCE(probe->is_done))
		reply->out_flags |= PROBESTAT_WINDOW_IS_FINAL;
	reply->out_open_spans = atomic_read(&window->open_spans);
	reply->out_hits = atomic64_read(&window->hits);
	reply->out_disabled_ns = window->disabled_ns;
	if (state == PS_WINDOW_ENABLED)
		reply->out_disabled_ns += now - min_t(u64, now, atomic64_read(&window->deadline));
	else
		reply->out_disabled_ns += get_time_since_close(window, now);
}

int ps_schedule_set_windows(struct ps_session *session, struct probestat_windows *args)
{
	u8 __user *user = u64_to_user_ptr(args->windows.address);
	struct probestat_window *requests;
	int err;
	u64 now;
	u32 i;

	if (args->flags & ~PROBESTAT_WINDOWS_SWEEP)
		return -EOPNOTSUPP;
	requests = ps_copy_user_array(&args->windows, sizeof(*requests), PROBESTAT_MAX_PROBES);
	if (IS_ERR(requests))
		return PTR_ERR(requests);

	err = run_requests(session, requests, args->windows.count, args->flags);
	now = get_end_time(session);
	for (i = 0; !err && i < args->windows.count; i++, user += args->windows.stride) {
		fill_reply(session, &requests[i], now);
		if (copy_to_user(user, &requests[i], sizeof(*requests)))
			err = -EFAULT;
		cond_resched();
	}
	kvfree(requests);
	args->out_elapsed_ns = now - session->windows.started_at;
	args->out_other_hits = atomic64_read(&session->windows.other_hits);
	args->out_arming_ns = atomic64_read(&session->windows.arming_ns);
	return err;
}
