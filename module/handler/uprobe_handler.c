// SPDX-License-Identifier: GPL-2.0
/*
 * For each session that follows the thread, the handler reads the counters if the hit needs them,
 * runs the site's actions, and records the hit's overhead for the next reading to subtract.  An
 * ordinary hit allocates nothing and writes nothing that another thread uses.
 */
#include <linux/sched.h>
#include <linux/sched/clock.h>
#include <linux/sched/task_stack.h>

#include "arch/arch.h"
#include "compat/sched.h"
#include "compat/uprobes.h"
#include "counter/counter_instance.h"
#include "counter/cpu_counters.h"
#include "fast_path.h"
#include "function_handler.h"
#include "hit.h"
#include "lib/row_table.h"
#include "lib/sync.h"
#include "return_site.h"
#include "span_stack.h"
#include "task/own_work.h"
#include "task/restart.h"
#include "task/restriction.h"
#include "task/task_table.h"
#include "types/counter.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/site_set.h"
#include "types/task.h"
#include "types/thread.h"
#include "uprobe/debugger.h"
#include "uprobe/filter.h"
#include "uprobe/shadow_stack.h"
#include "uprobe/site.h"
#include "uprobe_handler.h"
#include "window.h"

/*
 * A failed attempt to skip the reading is neither calibrated nor measured.  This many further traps
 * widen the error bounds of the open spans by its cost.
 */
#define FAILED_ATTEMPT_ERROR_TRAPS 3

/* PROBESTAT_FEATURE_TRIED and PROBESTAT_FEATURE_EMULATE. */
static u32 features __read_mostly;
/* How the kernel executes an instruction that has ps_insn.is_nop. */
static enum probestat_step nop_step __read_mostly = PROBESTAT_STEP_SINGLE;

const long ps_zero_cost[PROBESTAT_MAX_COUNTERS] = {};

u32 ps_get_emulation_features(void)
{
	return READ_ONCE(features);
}

/* Adds the last hit's @cost to the overhead of @instance, and returns that overhead as a count. */
static __always_inline u64 add_pending_cost(struct ps_counter_instance *instance, const long *cost)
{
	instance->overhead += READ_ONCE(*cost);
	return ps_cost_to_count(instance->overhead);
}

static void fail_reading(struct ps_thread *thread, unsigned int reason)
{
	thread->read_status = min_t(u8, thread->read_status, reason);
	ps_invalidate_spans(thread, thread->read_status);
}

/* Migration does not matter to a shared counter, which reads the same on every CPU. */
static u64 count_migrations(const struct ps_session *session)
{
	return session->cpu_counters & ~session->shared_counters ? ps_get_migration_count() : 0;
}

/* Sets the per-CPU counters in @values, minus their overhead. */
static void read_cpu_counters(struct ps_thread *thread, u64 *values)
{
	u64 migrations = count_migrations(thread->session);
	unsigned long remaining;
	unsigned int outcome;
	u32 gaps;

	outcome = ps_cpu_read(thread->session, raw_smp_processor_id(), values, &gaps);
	for (remaining = thread->session->cpu_counters; remaining; remaining &= remaining - 1) {
		unsigned long i = __ffs(remaining);

		values[i] -= ps_cost_to_count(thread->instances[i].overhead);
	}
	if (migrations != thread->migrations)
		ps_invalidate_spans(thread, PROBESTAT_MIGRATED);
	else if (gaps != thread->cpu_gaps)
		ps_invalidate_spans(thread, PROBESTAT_MULTIPLEXED);
	thread->migrations = migrations;
	thread->cpu_gaps = gaps;
	if (migrations != count_migrations(thread->session))
		outcome = PROBESTAT_MIGRATED;
	if (outcome != PS_MEASURED)
		fail_reading(thread, outcome);
}

/* Returns the count of @instance, by any method.  A failure changes thread->read_status. */
static noinline u64 read_instance(struct ps_thread *thread, struct ps_counter_instance *instance)
{
	bool direct = thread->session->config.flags & PROBESTAT_CONFIG_DIRECT_READ;
	bool interrupted = false;
	unsigned int outcome;
	u64 value;

	outcome = ps_counter_instance_read(instance, direct, &value, &interrupted);
	if (outcome != PS_MEASURED)
		fail_reading(thread, outcome);
	else if (interrupted && thread->read_status >= PS_MEASURED)
		ps_invalidate_spans(thread, PROBESTAT_MULTIPLEXED);
	return value;
}

/* Sets thread->readings[@i] from @value, the count of @instance. */
static __always_inline void set_reading(struct ps_thread *thread,
					struct ps_counter_instance *instance, size_t i, u64 value)
{
	*(thread->readings + i) = value - add_pending_cost(instance, &thread->pending_cost[i]);
}

/* Returns the count of counter @i, for which ps_counter_instance_try_read() failed with @value. */
static noinline u64 retry_read(struct ps_thread *thread, size_t i, u64 value)
{
	struct ps_counter_instance *instance = &thread->instances[i];

	if (!(thread->session->thread_counters & BIT(i)))
		return 0;
	/* The calibrated cost has no read of it, so begin_slow_work() does that. */
	if (instance->read_method == PS_READ_ON_CHANGE) {
		if (thread->read_status == PS_MEASURED)
			thread->read_status = PS_COUNT_CHANGED;
		return value;
	}
	return read_instance(thread, instance);
}

/* The part of read_counters() for per-CPU counters and costs, with the same result. */
static noinline bool read_cpu_state(struct ps_thread *thread)
{
	thread->costs = ps_session_get_costs(thread->session);
	if (thread->session->cpu_counters)
		read_cpu_counters(thread, thread->readings);
	return thread->read_status == PS_MEASURED;
}

/* The part of read_counters() from counter @i on, by any method. */
static noinline __flatten bool read_counters_from(struct ps_thread *thread, size_t i)
{
	struct ps_counter_instance *instance = &thread->instances[i];
	u64 value;

	for (; i < thread->nr_counters; i++, instance++) {
		if (!ps_counter_instance_try_read(instance, &value))
			value = retry_read(thread, i, value);
		set_reading(thread, instance, i, value);
	}
	if (READ_ONCE(thread->session->depends_on_cpu))
		return read_cpu_state(thread);
	return thread->read_status == PS_MEASURED;
}

/* The rest of read_counters(), after ps_counter_instance_try_read() of @i failed with @value. */
static noinline bool resume_reading(struct ps_thread *thread, size_t i, u64 value)
{
	set_reading(thread, &thread->instances[i], i, retry_read(thread, i, value));
	return read_counters_from(thread, i + 1);
}

/*
 * Sets thread->readings to the session's @count counters minus the overhead of all earlier hits,
 * and sets thread->read_status.  Returns whether that is PS_MEASURED.
 */
static __always_inline bool read_counters(struct ps_thread *thread, size_t count)
{
	struct ps_counter_instance *instance = thread->instances;
	size_t i;

	thread->read_status = PS_MEASURED;
	for (i = 0; i < count; i++, instance++) {
		u64 value;

		if (unlikely(!ps_counter_instance_try_read(instance, &value)))
			return resume_reading(thread, i, value);
		set_reading(thread, instance, i, value);
	}
	/* If SET_COSTS is setting the flag, either value will do. */
	return likely(!data_race(thread->session->depends_on_cpu)) || read_cpu_state(thread);
}

/* As read_counters(), also for a thread that has been through a privileged exec. */
static noinline void read_any_counters(struct ps_thread *thread)
{
	thread->read_status = PS_MEASURED;
	read_counters_from(thread, 0);
	if (READ_ONCE(thread->task->privileged_exec_mask) & BIT(thread->session->slot)) {
		thread->read_status = PROBESTAT_SETUID;
		ps_invalidate_spans(thread, PROBESTAT_SETUID);
	}
}

/*
 * Reads the PS_READ_ON_CHANGE counters that have changed.  Adds each increase to the counter's
 * overhead if @is_overhead, and else to its reading.
 */
static noinline void read_changed_counters(struct ps_thread *thread, bool is_overhead)
{
	unsigned long remaining = thread->session->on_change_counters;

	for (; remaining; remaining &= remaining - 1) {
		unsigned long i = __ffs(remaining);
		struct ps_counter_instance *instance = &thread->instances[i];
		u64 increase;

		if (!instance->nr_events || !ps_counter_instance_has_changed(instance))
			continue;
		increase = read_instance(thread, instance) - instance->count;
		instance->count += increase;
		if (is_overhead)
			instance->overhead += increase * PS_COST_UNIT;
		else
			thread->readings[i] += increase;
	}
}

/* Starts the work that discount_slow_work() measures, and completes thread->readings. */
static noinline void begin_slow_work(struct ps_thread *thread)
{
	thread->preemption_count = ps_get_preemption_count();
	thread->switch_count = ps_get_switch_count();
	thread->slow_path_start = local_clock();
	if (unlikely(thread->read_status == PS_COUNT_CHANGED)) {
		thread->read_status = PS_MEASURED;
		read_changed_counters(thread, false);
	}
}

/*
 * Reads the thread counters in @counters and the per-CPU ones again, and adds their increase since
 * thread->readings to the overhead.
 */
static noinline void reread_counters(struct ps_thread *thread, unsigned long counters)
{
	u64 later[PROBESTAT_MAX_COUNTERS] __uninitialized;
	u32 epoch = thread->epoch;
	unsigned long remaining;

	for (remaining = counters; remaining; remaining &= remaining - 1) {
		struct ps_counter_instance *instance = &thread->instances[__ffs(remaining)];

		later[__ffs(remaining)] = read_instance(thread, instance) -
					  ps_cost_to_count(instance->overhead);
	}
	if (thread->session->cpu_counters)
		read_cpu_counters(thread, later);
	if (thread->epoch != epoch)
		return;
	for (remaining = counters | thread->session->cpu_counters; remaining;
	     remaining &= remaining - 1) {
		unsigned long i = __ffs(remaining);

		thread->instances[i].overhead += (later[i] - thread->readings[i]) * PS_COST_UNIT;
	}
}

/*
 * Adds to the overhead what the counters have gained since begin_slow_work().  That takes no read
 * of one that excludes the kernel, nor of CPU time unless the thread was switched out.
 */
static noinline void discount_slow_work(struct ps_thread *thread)
{
	const struct ps_session *session = thread->session;
	unsigned long reread = session->reread_counters, timed = session->cpu_time_counters;
	bool has_readings = thread->read_status == PS_MEASURED;
	bool is_raw = session->config.flags & PROBESTAT_CONFIG_RAW;
	u64 elapsed;

	thread->overhead.reread_hits++;
	if (session->on_change_counters && has_readings && !is_raw)
		read_changed_counters(thread, true);
	elapsed = ps_clamp_to_zero(local_clock() - thread->slow_path_start);
	/* The time that another task took is no work of this hit. */
	if (likely(thread->preemption_count == ps_get_preemption_count()))
		thread->overhead.reread_ns += elapsed;
	if (is_raw)
		return;

	if (unlikely(thread->switch_count != ps_get_switch_count())) {
		reread = session->thread_counters & ~session->on_change_counters;
		timed = 0;
	}
	for (; timed; timed &= timed - 1)
		thread->instances[__ffs(timed)].overhead += elapsed * PS_COST_UNIT;
	if ((reread || session->cpu_counters) && has_readings)
		reread_counters(thread, reread);
}

/* Counts a hit of a thread that has no struct ps_thread, for lack of memory unless @timed_out. */
static noinline void count_lost_hit(const struct ps_session_site *session_site,
				    const struct ps_site *site, struct pt_regs *regs,
				    bool timed_out)
{
	const struct probestat_action *action;

	for (action = session_site->actions;
	     action < session_site->actions + session_site->nr_active; action++) {
		struct ps_probe *probe = session_site->session->probes[action->probe];

		if ((action->kind == PROBESTAT_ACTION_POINT ||
		     action->kind == PROBESTAT_ACTION_ENTER ||
		     action->kind == PROBESTAT_ACTION_BEGIN) &&
		    ps_probe_is_enabled(probe) && ps_action_applies(action, &site->insn, regs))
			ps_increment_count(timed_out ? &probe->timeouts : &probe->lost);
	}
}

/* Invalidates the open spans if the thread has been outside the restriction since its last hit. */
static noinline void apply_restriction(struct ps_hit *hit)
{
	struct ps_thread *thread = hit->thread;
	/* In this order, so that a departure between the two is seen at the next hit. */
	bool has_departed = test_and_clear_bit(hit->session->slot,
					       &thread->task->new_departure_mask);

	hit->is_outside = !ps_session_allows_task(hit->session, current);
	hit->is_uncalibrated = true;
	if (has_departed || hit->is_outside)
		ps_invalidate_spans(thread, PROBESTAT_MIGRATED);
	if (hit->is_outside)
		hit->read_status = PROBESTAT_MIGRATED;
}

/*
 * After begin_slow_work(), runs all actions of @session_site, which may be NULL.  Returns the hit's
 * enum ps_cost_class.
 */
static noinline unsigned int run_slow_path(struct ps_thread *thread,
					   struct ps_session_site *session_site,
					   struct ps_site *site, struct pt_regs *regs)
{
	struct ps_hit hit = {
		.session = thread->session,
		.thread = thread,
		.regs = regs,
		.insn = &site->insn,
		.read_status = thread->read_status,
	};
	u32 tail_count = thread->spans.nr_tails;
	bool ended_tail_call;

	if (unlikely(hit.session->restriction))
		apply_restriction(&hit);
	if (unlikely(hit.session->is_scheduled) && !ps_windows_begin_hit(&hit, session_site))
		session_site = NULL;
	/* Any site can be the return address of a tail call. */
	ended_tail_call = unlikely(tail_count) && ps_span_stack_end_tail_calls(&hit);
	if (likely(session_site)) {
		hit.fetch = session_site->fetch;
		ps_span_stack_run_actions(&hit, session_site->actions, session_site->nr_active);
		if (unlikely(hit.session->is_scheduled))
			ps_windows_end_hit(&hit, session_site, ended_tail_call);
		hit.is_uncalibrated |= session_site->nr_active > 1;
	}
	/* The calibrated slow path has one action, which opens or closes one span. */
	if (hit.is_uncalibrated || hit.nr_recorded > 1 || tail_count != thread->spans.nr_tails)
		return PS_COST_UNKNOWN;
	return PS_COST_SLOW_PATH + hit.nr_recorded;
}

/*
 * Emulates the instruction at the first of two hits, or leaves a NOP to the kernel.  A kernel that
 * steps it records its address, which the second hit detects.
 */
static noinline void run_trial(struct ps_site *site, struct pt_regs *regs, bool is_nop_trial)
{
	unsigned long step_address = ps_get_last_step_address();

	if (READ_ONCE(site->trial_task) != current) {
		ps_clear_last_step_address();
		if (is_nop_trial || ps_insn_emulate(&site->insn, regs))
			WRITE_ONCE(site->trial_task, current);
		return;
	}
	WRITE_ONCE(site->trial_task, NULL);
	if (step_address && step_address != instruction_pointer(regs))
		return;
	if (is_nop_trial)
		WRITE_ONCE(nop_step, step_address ? PROBESTAT_STEP_SINGLE : PROBESTAT_STEP_KERNEL);
	else
		WRITE_ONCE(features, PROBESTAT_FEATURE_TRIED |
					     (step_address ? 0 : PROBESTAT_FEATURE_EMULATE));
}

/* Whether the kernel would resume the thread with @regs as the handler of @site leaves them. */
static __always_inline bool can_change_registers(struct ps_site *site, struct pt_regs *regs)
{
	return ps_is_native_mode(regs) && ps_uprobe_is_last_consumer(&site->consumer.uprobe);
}

/* Emulates the instruction of @site if that saves a trap.  Returns whether it did. */
static __always_inline bool try_emulation(struct ps_site *site, struct pt_regs *regs)
{
	return READ_ONCE(site->usable_features) & READ_ONCE(features) &&
	       can_change_registers(site, regs) && ps_insn_emulate(&site->insn, regs);
}

/* Returns the step whose cost applies if the module leaves the instruction of @site to the core. */
static noinline enum probestat_step get_fallback_step(struct ps_site *site, struct pt_regs *regs)
{
	u32 flags = READ_ONCE(site->flags);

	if (site->insn.step != PROBESTAT_STEP_MODULE)
		return site->insn.step;
	if (flags & PROBESTAT_SITE_TRIAL && flags & PROBESTAT_SITE_NO_EMULATE) {
		if (site->insn.is_nop)
			run_trial(site, regs, true);
	} else if (flags & PROBESTAT_SITE_TRIAL && !READ_ONCE(features) &&
		   can_change_registers(site, regs)) {
		run_trial(site, regs, false);
	}
	return site->insn.is_nop ? READ_ONCE(nop_step) : site->insn.fallback;
}

/* The cost of an emulated branch adds one to each branch counter, which some must not get. */
static noinline void discount_untaken_branch(struct ps_thread *thread, const struct ps_site *site)
{
	unsigned long remaining = thread->session->taken_only_counters;
	const struct ps_insn *insn = &site->insn;

	if (insn->step == PROBESTAT_STEP_SINGLE || ps_insn_is_taken(insn, current_pt_regs()))
		return;
	for (; remaining; remaining &= remaining - 1)
		thread->instances[__ffs(remaining)].overhead += PS_COST_UNIT;
}

/* Records the overhead of this hit, which the thread's next reading subtracts. */
static __always_inline void set_pending_cost(struct ps_thread *thread, size_t cost_offset,
					     enum probestat_step step, const struct ps_site *site)
{
	thread->pending_cost = (const void *)thread->costs->values[0][step] + cost_offset;
	thread->trap_count += 1 + (step == PROBESTAT_STEP_SINGLE);
	thread->overhead.hits[step]++;
	/* The module emulates no conditional branch. */
	if (step != PROBESTAT_STEP_MODULE && unlikely(site->insn.is_conditional) &&
	    thread->session->taken_only_counters)
		discount_untaken_branch(thread, site);
}

static noinline void set_any_pending_cost(struct ps_thread *thread, size_t cost_offset,
					  enum probestat_step step, const struct ps_site *site)
{
	set_pending_cost(thread, cost_offset, step, site);
}

/* Emulates the instruction of @site if possible, and records the overhead of the hit. */
static __always_inline void finish_hit(struct ps_thread *thread, struct ps_site *site,
				       struct pt_regs *regs, size_t cost_offset)
{
	if (try_emulation(site, regs))
		set_pending_cost(thread, cost_offset, PROBESTAT_STEP_MODULE, site);
	else if (likely(site->insn.step == PROBESTAT_STEP_KERNEL))
		set_pending_cost(thread, cost_offset, PROBESTAT_STEP_KERNEL, site);
	else
		set_any_pending_cost(thread, cost_offset, get_fallback_step(site, regs), site);
}

/* Returns the offset in ps_costs.values of the cost of a hit at @site with the first step. */
static __always_inline size_t get_cost_offset(unsigned int cost_class, const struct ps_site *site)
{
	return ps_get_cost_offset(cost_class, site->insn.is_branch);
}

/*
 * Handles a hit for each of the sessions in @active.  Each session's cost is calibrated without the
 * others, so all the work here is measured and discounted.
 */
static void handle_sessions_hit(struct ps_task *task, unsigned long active, struct ps_site *site,
				struct pt_regs *regs)
{
	unsigned long ready = ps_task_get_ready_mask(task), remaining;
	bool restarted = ps_consume_restart(&task->restarts, regs);
	enum probestat_step step;

	for (remaining = active; remaining; remaining &= remaining - 1) {
		unsigned long slot = __ffs(remaining);
		struct ps_session_site *session_site = srcu_dereference(site->session_sites[slot],
									&ps_srcu);
		struct ps_thread *thread = ready & BIT(slot) ? task->threads[slot] : NULL;

		if (thread) {
			read_any_counters(thread);
			begin_slow_work(thread);
			/* The first trap did the actions, so this one has only a cost to remove. */
			if (unlikely(restarted))
				continue;
			mutex_lock(&thread->lock);
			run_slow_path(thread, session_site, site, regs);
			mutex_unlock(&thread->lock);
			continue;
		}
		active &= ~BIT(slot);
		if (session_site && !restarted &&
		    ps_session_allows_task(session_site->session, current))
			count_lost_hit(session_site, site, regs, !(ready & BIT(slot)));
	}
	for (remaining = active; remaining; remaining &= remaining - 1)
		discount_slow_work(task->threads[__ffs(remaining)]);
	step = try_emulation(site, regs) ? PROBESTAT_STEP_MODULE : get_fallback_step(site, regs);
	for (remaining = active; remaining; remaining &= remaining - 1)
		set_any_pending_cost(task->threads[__ffs(remaining)],
				     get_cost_offset(PS_COST_UNKNOWN, site), step, site);
}

/* Returns UPROBE_HANDLER_REMOVE if @thread has hit a parked @site that no session needs, else 0. */
static noinline int remove_if_parked(struct ps_thread *thread, struct ps_site *site)
{
	if (!(READ_ONCE(site->parked) & BIT(thread->slot)))
		return 0;
	if (ps_site_is_needed(site, current->mm) ||
	    (!site->semaphore && !ps_window_admit_removal(thread)))
		return 0;
	return ps_site_request_removal(site);
}

/* Runs all actions of @session_site after read_counters().  Returns the hit's cost offset. */
static noinline size_t handle_slow_hit(struct ps_thread *thread,
				       struct ps_session_site *session_site, struct ps_site *site,
				       struct pt_regs *regs)
{
	bool is_calibrated = thread->read_status == PS_MEASURED;
	unsigned int cost_class;

	begin_slow_work(thread);
	if (unlikely(!mutex_trylock(&thread->lock))) {
		mutex_lock(&thread->lock);
		is_calibrated = false;
	}
	cost_class = run_slow_path(thread, session_site, site, regs);
	mutex_unlock(&thread->lock);
	if (is_calibrated && cost_class != PS_COST_UNKNOWN) {
		thread->overhead.slow_hits++;
		return get_cost_offset(cost_class, site);
	}
	if (unlikely(READ_ONCE(site->parked)))
		thread->handler_result = remove_if_parked(thread, site);
	discount_slow_work(thread);
	return get_cost_offset(PS_COST_UNKNOWN, site);
}

/* Returns the cost offset of the hit.  @count is the number of counters. */
static __always_inline size_t handle_thread_hit(struct ps_thread *thread,
						struct ps_session_site *session_site,
						struct ps_site *site, struct pt_regs *regs,
						size_t count)
{
	if (likely(read_counters(thread, count) &&
		   ps_fast_path_run(thread, session_site, regs, count)))
		return session_site->fast_cost_offset;
	return handle_slow_hit(thread, session_site, site, regs);
}

/* handle_thread_hit() for any number of counters. */
static noinline __flatten size_t handle_counters_hit(struct ps_thread *thread,
						     struct ps_session_site *session_site,
						     struct ps_site *site, struct pt_regs *regs)
{
	return handle_thread_hit(thread, session_site, site, regs, thread->nr_counters);
}

/* Returns the enum ps_cost_class of the hit, or PS_COST_SLOW_PATH if it needs a reading. */
static noinline __flatten unsigned int handle_unread_hit(struct ps_thread *thread,
							 struct ps_session_site *session_site,
							 struct ps_site *site, struct pt_regs *regs)
{
	unsigned int cost_class = ps_fast_path_skip_read(thread, session_site, &site->insn, regs);
	size_t i;

	if (cost_class == PS_COST_SLOW_PATH) {
		thread->trap_count += FAILED_ATTEMPT_ERROR_TRAPS;
		return cost_class;
	}
	for (i = 0; i < thread->nr_counters; i++)
		add_pending_cost(&thread->instances[i], &thread->pending_cost[i]);
	thread->overhead.unread_hits++;
	return cost_class;
}

/* Returns the cost offset of the hit. */
static __always_inline size_t handle_single_session_hit(struct ps_thread *thread,
							struct ps_session_site *session_site,
							struct ps_site *site, struct pt_regs *regs)
{
	unsigned int cost_class;

	if (!session_site->reads_one_counter) {
		if (ps_fast_path_may_skip_read(&thread->spans, session_site)) {
			cost_class = handle_unread_hit(thread, session_site, site, regs);
			if (cost_class != PS_COST_SLOW_PATH)
				return get_cost_offset(cost_class, site);
		}
		if (thread->nr_counters != 1)
			return handle_counters_hit(thread, session_site, site, regs);
	}
	return handle_thread_hit(thread, session_site, site, regs, 1);
}

/*
 * For a task that is new, restarting or not in exactly one session.  Returns 0 or
 * UPROBE_HANDLER_REMOVE.
 */
static noinline int handle_generic_hit(struct ps_site *site, struct pt_regs *regs)
{
	int idx = srcu_read_lock(&ps_srcu), result = 0;
	struct ps_task *task = ps_task_find_current();
	unsigned long active;

	if (!task || (READ_ONCE(task->session_mask) | READ_ONCE(ps_system_wide_sessions)) &
			     ~ps_task_get_ready_mask(task))
		task = ps_task_prepare_current();
	active = task ? ps_task_get_active_mask(task) : 0;
	if (active)
		handle_sessions_hit(task, active, site, regs);
	/*
	 * fork() copies breakpoints without calling the filter, and STOP leaves those of shared
	 * sites.
	 */
	if (!(active & ps_site_get_armed_sessions(site)) && !ps_site_is_needed(site, current->mm))
		result = ps_site_request_removal(site);
	srcu_read_unlock(&ps_srcu, idx);
	return result;
}

static noinline __flatten int handle_hit(struct ps_site *site, struct pt_regs *regs)
{
	struct ps_session_site *session_site = NULL;
	struct ps_thread *thread = NULL;
	struct ps_task *task;
	int result;

	ps_prepare_step(&site->insn, regs);

	ps_begin_atomic();
	task = ps_task_find(current);
	if (likely(task))
		thread = READ_ONCE(task->sole_thread) ?: ps_task_cache_sole_thread(task);
	if (likely(thread))
		session_site = rcu_dereference_sched(*(site->session_sites + thread->slot));
	if (unlikely(!session_site)) {
		ps_end_atomic();
		return handle_generic_hit(site, regs);
	}
	WRITE_ONCE(thread->is_in_hit, true);
	ps_end_atomic();

	thread->handler_result = 0;
	finish_hit(thread, site, regs, handle_single_session_hit(thread, session_site, site, regs));
	result = thread->handler_result;
	/* Pairs with wait_for_sole_hits(). */
	smp_store_release(&thread->is_in_hit, false);
	return result;
}

/* For a thread that is ptraced, or while any session has kernel functions. */
static noinline int handle_uncommon_hit(struct ps_site *site, struct pt_regs *regs)
{
	int result;

	if (PS_DEBUGGER_SHARES_TRAP && current->ptrace &&
	    ps_get_emulation_features() & PROBESTAT_FEATURE_EMULATE &&
	    ps_uprobe_is_only_consumer(&site->consumer.uprobe) && ps_debugger_forward_trap(regs))
		return 0;
	if (!static_branch_unlikely(&ps_probes_functions))
		return handle_hit(site, regs);
	ps_begin_own_work();
	ps_replay_own_logs();
	result = handle_hit(site, regs);
	ps_end_own_work();
	return result;
}

static __always_inline int dispatch_hit(struct ps_site *site, struct pt_regs *regs)
{
	if (static_branch_unlikely(&ps_probes_functions) ||
	    (PS_DEBUGGER_SHARES_TRAP && unlikely(current->ptrace)))
		return handle_uncommon_hit(site, regs);
	return handle_hit(site, regs);
}

PS_UPROBE_HANDLER(ps_handle_uprobe, consumer, regs)
{
	return dispatch_hit(container_of(consumer, struct ps_site, consumer.uprobe.consumer), regs);
}

/* A separate handler for call instructions, so that other hits do not pay for this test. */
PS_UPROBE_HANDLER(ps_handle_call_uprobe, consumer, regs)
{
	struct ps_site *site = container_of(consumer, struct ps_site, consumer.uprobe.consumer);

	if (ps_is_unsafe_call(site) && ps_restart_call(site, regs))
		return UPROBE_HANDLER_REMOVE;
	return dispatch_hit(site, regs);
}
