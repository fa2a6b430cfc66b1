// SPDX-License-Identifier: GPL-2.0
#include <linux/pid.h>

#include "counter/counter_instance.h"
#include "counter/cpu_counters.h"
#include "handler/hit.h"
#include "handler/kernel_log.h"
#include "handler/return_site.h"
#include "handler/span_stack.h"
#include "handler/uprobe_handler.h"
#include "lib/budget.h"
#include "lib/groups.h"
#include "lib/row_table.h"
#include "lib/sync.h"
#include "task/restriction.h"
#include "task/task_table.h"
#include "thread_lifecycle.h"
#include "types/counter.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/task.h"
#include "types/thread.h"

static size_t get_thread_size(const struct ps_session *session)
{
	return sizeof(struct ps_thread) + session->nr_counters * sizeof(struct ps_counter_instance);
}

static void open_instances(struct ps_thread *thread)
{
	struct ps_session *session = thread->session;
	struct ps_task *task = thread->task;
	unsigned int flags, i;
	int err;

	if (READ_ONCE(task->privileged_exec_mask) & BIT(session->slot))
		return;
	flags = READ_ONCE(task->wait_exec_mask) & BIT(session->slot) ? PS_INSTANCE_ON_EXEC : 0;
	for_each_set_bit(i, &session->thread_counters, PROBESTAT_MAX_COUNTERS) {
		err = ps_counter_instance_open(&thread->instances[i], &session->counters[i],
					       task->tsk, -1, flags);
		if (err && err != -ESRCH)
			cmpxchg(&session->counters[i].error, 0, err);
	}
}

/* Returns NULL, and counts @task as lost, at PROBESTAT_MAX_THREADS or if there is no memory. */
static struct ps_thread *create_thread(struct ps_session *session, struct ps_task *task)
{
	struct ps_thread *thread = NULL;

	if (READ_ONCE(session->threads.count) < PROBESTAT_MAX_THREADS)
		thread = ps_budget_alloc(&session->budget, get_thread_size(session));
	if (!thread)
		goto err_lost;
	thread->session = session;
	thread->task = task;
	thread->slot = session->slot;
	thread->nr_counters = session->nr_counters;
	mutex_init(&thread->lock);
	if (ps_kernel_log_create(thread))
		goto err_thread;
	if (ps_row_table_init(&thread->table, &thread->lock, &session->budget))
		goto err_log;

	thread->pid = pid_nr_ns(task->tgid, session->pid_ns);
	thread->exec_count = READ_ONCE(task->exec_count);
	/* The thread that calls exec() becomes the leader. */
	thread->tid = thread->exec_count ? thread->pid : pid_nr_ns(task->pid, session->pid_ns);
	thread->costs = &session->costs;
	thread->pending_cost = ps_zero_cost;
	ps_span_stack_init(&thread->spans);
	ps_return_sites_init_thread(thread);
	open_instances(thread);
	if (!ps_session_allows_task(session, task->tsk))
		ps_restriction_record_departure(session, task->tsk);

	mutex_lock(&session->threads.lock);
	list_add_tail(&thread->node, &session->threads.list);
	WRITE_ONCE(session->threads.count, session->threads.count + 1);
	mutex_unlock(&session->threads.lock);
	ps_task_set_thread(task, session->slot, thread);
	return thread;

err_log:
	ps_kernel_log_free(thread->kernel_log);
err_thread:
	ps_budget_free(&session->budget, thread, get_thread_size(session));
err_lost:
	ps_increment_count(&session->task_counts.lost);
	return NULL;
}

static void abandon_spans(struct ps_thread *thread)
{
	struct ps_hit hit = { .session = thread->session, .thread = thread };

	ps_row_table_lock(&thread->table);
	ps_kernel_log_replay_locked(thread);
	ps_span_stack_abandon(&hit);
	ps_row_table_unlock(&thread->table);
}

static void reset_after_exec(struct ps_thread *thread)
{
	unsigned long exec_count = READ_ONCE(thread->task->exec_count);
	unsigned int i;

	/* Before the cached rows are dropped, since a kprobe's handler does not wait for this. */
	ps_row_table_lock(&thread->table);
	/* Calls in the log may have been made under the previous id. */
	ps_kernel_log_replay_locked(thread);
	thread->tid = thread->pid;
	ps_row_table_unlock(&thread->table);

	abandon_spans(thread);
	/* The new program may be a privileged one, and must not get the old one's breakpoints. */
	ps_return_sites_revoke(thread);
	/* Pairs with ps_mm_needs_breakpoint(). */
	smp_store_release(&thread->exec_count, exec_count);

	/* Events with enable_on_exec may have been created after the exec. */
	for_each_set_bit(i, &thread->session->thread_counters, PROBESTAT_MAX_COUNTERS)
		ps_counter_instance_start(&thread->instances[i], thread->task->exec_time);
}

/*
 * Returns the wall-clock time at which @event of @task stopped counting, or the present one.  That
 * is before or after the exit tracepoint, and the teardown of the mm, depending on the kernel.
 */
static u64 get_clock_end_time(const struct ps_task *task, const struct perf_event *event)
{
	/* Pairs with handle_task_exit(). */
	if (smp_load_acquire(&task->exited) && ps_event_get_state(event) == PERF_EVENT_STATE_EXIT)
		return ps_event_get_exit_clock(event) + task->exit_clock_offset;
	return ps_get_wall_clock();
}

/* No tracepoint has recorded a departure if @thread has not migrated from its first CPU. */
static bool has_left_restriction(const struct ps_thread *thread)
{
	return !ps_session_allows_cpu(thread->session, task_cpu(thread->task->tsk)) ||
	       test_bit(thread->session->slot, &thread->task->has_departed_mask);
}

/* Adds the work of the hits of @thread to @sum, from any task. */
void ps_thread_add_overhead(const struct ps_thread *thread, struct probestat_overhead *sum)
{
	struct probestat_overhead overhead;
	unsigned int step, kprobe;

	/* The thread updates these counts without a lock, and the sum may lack its latest hit. */
	data_race(memcpy(&overhead, &thread->overhead, sizeof(overhead)));
	for (step = 0; step < PROBESTAT_NR_STEPS; step++)
		sum->hits[step] += overhead.hits[step];
	for (kprobe = 0; kprobe < PROBESTAT_NR_KPROBES; kprobe++)
		sum->kernel_calls[kprobe] += overhead.kernel_calls[kprobe];
	sum->slow_hits += overhead.slow_hits;
	sum->reread_hits += overhead.reread_hits;
	sum->unread_hits += overhead.unread_hits;
	sum->reread_ns += overhead.reread_ns;
	sum->removals += overhead.removals;
}

/*
 * Adds the counts of @thread, minus its overhead, to @values, from any task.  Returns a mask of the
 * counters that are incomplete.
 */
unsigned long ps_thread_add_totals(struct ps_thread *thread, u64 *values)
{
	const struct ps_session *session = thread->session;
	unsigned long invalid_mask = 0;
	unsigned int i;
	u64 value;

	for_each_set_bit(i, &session->thread_counters, PROBESTAT_MAX_COUNTERS) {
		const struct ps_counter_instance *instance = &thread->instances[i];

		/* A thread that exited before its events were created has a negligible count. */
		if (!ps_counter_instance_read_total(instance, &value) &&
		    (instance->nr_events || READ_ONCE(session->counters[i].error)))
			__set_bit(i, &invalid_mask);
		if (instance->clock_flags)
			value = ps_clock_get_value(instance,
						   get_clock_end_time(thread->task,
								      instance->events[0]),
						   value);
		/* A running thread may be in a hit; its total is then off by that one. */
		value -= ps_cost_to_count(data_race(instance->overhead + thread->pending_cost[i]));
		values[i] += max_t(s64, value, 0);
	}
	if (READ_ONCE(thread->task->privileged_exec_mask) & BIT(session->slot) ||
	    has_left_restriction(thread))
		invalid_mask = session->thread_counters;
	return invalid_mask;
}

/*
 * Records a hit of each probe of @kind, PROBESTAT_PROBE_BEGIN or PROBESTAT_PROBE_END.  @thread may
 * be NULL.
 */
static void hit_lifetime_probes(struct ps_session *session, struct ps_thread *thread,
				enum probestat_probe_kind kind)
{
	struct ps_hit hit = { .session = session, .thread = thread, .read_status = PS_MEASURED };
	struct probestat_action action = { .flags = PROBESTAT_ACTION_RETURN_UNKNOWN };
	struct ps_probe *probe;
	unsigned int i, cpu;

	if (list_empty(&session->lifetime_probes))
		return;
	if (thread) {
		ps_row_table_lock(&thread->table);
		ps_kernel_log_replay_locked(thread);
		memset(thread->readings, 0, sizeof(thread->readings));
		if (ps_thread_add_totals(thread, thread->readings))
			hit.read_status = PROBESTAT_MULTIPLEXED;
		for_each_set_bit(i, &session->thread_counters, PROBESTAT_MAX_COUNTERS)
			if (!thread->instances[i].nr_events)
				hit.read_status = PROBESTAT_NO_COUNTER;
		if (READ_ONCE(thread->task->privileged_exec_mask) & BIT(session->slot))
			hit.read_status = PROBESTAT_SETUID;
		cpu = task_cpu(thread->task->tsk);
		if (ps_cpu_add_visible_totals(session, cpu, thread->readings))
			hit.read_status = PROBESTAT_MULTIPLEXED;
		for_each_set_bit(i, &session->cpu_counters, PROBESTAT_MAX_COUNTERS)
			thread->readings[i] -= ps_cost_to_count(thread->instances[i].overhead);
	}

	list_for_each_entry(probe, &session->lifetime_probes, node) {
		action.probe = probe->index;
		if (probe->kind != kind)
			continue;
		if (thread)
			ps_span_stack_record_point(&hit, &action);
		else
			ps_increment_count(&probe->lost);
	}
	if (thread)
		ps_row_table_unlock(&thread->table);
}

/* Moves the rows and counts of @thread to its session, and frees it. */
void ps_thread_retire(struct ps_thread *thread)
{
	struct ps_session *session = thread->session;
	unsigned int i;

	ps_kernel_log_destroy(thread);
	abandon_spans(thread);

	mutex_lock(&session->threads.lock);
	list_del(&thread->node);
	WRITE_ONCE(session->threads.count, session->threads.count - 1);
	session->threads.retired_invalid_mask |=
		ps_thread_add_totals(thread, session->threads.retired_totals);
	ps_thread_add_overhead(thread, &session->threads.retired_overhead);
	ps_groups_retire_table(&session->groups, &thread->table);
	mutex_unlock(&session->threads.lock);

	ps_return_sites_revoke(thread);
	ps_task_set_thread(thread->task, session->slot, NULL);
	for (i = 0; i < session->nr_counters; i++)
		ps_counter_instance_close(&thread->instances[i]);
	ps_budget_free(&session->budget, thread, get_thread_size(session));
}

/* A failure is final, so that create_thread() counts @task as lost only once. */
static struct ps_thread *get_or_create_thread(struct ps_session *session, struct ps_task *task)
{
	struct ps_thread *thread = task->threads[session->slot];

	if (thread || test_bit(session->slot, &task->lost_mask))
		return thread;
	thread = create_thread(session, task);
	if (!thread)
		set_bit(session->slot, &task->lost_mask);
	return thread;
}

/* The callback of the task's worker: applies @events to the state of @task in @session. */
void ps_thread_update(struct ps_session *session, struct ps_task *task,
		      const struct ps_task_events *events)
{
	struct ps_thread *thread = get_or_create_thread(session, task);

	if (thread && events->has_execed)
		reset_after_exec(thread);
	if (events->begins_process)
		hit_lifetime_probes(session, thread, PROBESTAT_PROBE_BEGIN);
	if (events->ends_process)
		hit_lifetime_probes(session, thread, PROBESTAT_PROBE_END);
	if (thread && events->has_exited)
		ps_thread_retire(thread);
}
