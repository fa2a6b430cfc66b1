// SPDX-License-Identifier: GPL-2.0
/*
 * The handlers of a kernel function read the counters, write records to the thread's log, and read
 * the counters again.  The work between the readings varies, and is removed as measured.  The rest
 * of a hit is constant, and has a calibrated cost.
 *
 * Preemption is off in a handler, so the ps_task stays valid.  Its threads are retired only after
 * it has left the task table, or after STOP has unregistered the probes.
 */
#include <linux/kprobes.h>

#include "arch/kprobes.h"
#include "compat/kprobes.h"
#include "compat/perf.h"
#include "compat/sched.h"
#include "counter/counter_instance.h"
#include "counter/cpu_counters.h"
#include "function_handler.h"
#include "kernel_fast_path.h"
#include "kernel_log.h"
#include "lib/fetch.h"
#include "lib/sync.h"
#include "lib/user_memory.h"
#include "task/exited_targets.h"
#include "task/own_work.h"
#include "task/restriction.h"
#include "task/task_table.h"
#include "types/function_site.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/site_set.h"
#include "types/thread.h"
#include "uprobe_handler.h"
#include "window.h"

/* The result of an entry handler that needs no return probe. */
#define SKIP_RETURN 1

/*
 * The cost of an entry that is not measured stays in the open spans.  A trap's error bound is at
 * least 6% of its cost, so this many traps cover it.
 */
#define UNMEASURED_ENTRY_TRAPS 16

/* What return probes and the function graph tracer replace a return address with; 0 if unknown. */
static unsigned long kretprobe_trampoline_address __read_mostly;
static unsigned long graph_trampoline_address __read_mostly;

/* Returns the value of the clock @instance, as ps_clock_start() and ps_clock_read() would. */
static u64 read_clock_atomic(struct ps_counter_instance *instance, u64 exec_time)
{
	bool is_wall_clock = instance->clock_flags & PROBESTAT_COUNTER_WALL_CLOCK;
	struct perf_event *event = instance->events[0];
	struct ps_clock *clock = &instance->clock;
	u64 cpu_time, gap, now;

	/* The worker may not have run since exec.  The switch count changes before the switch. */
	if (unlikely(!clock->origin ||
		     (!is_wall_clock && clock->timestamp != ps_event_get_timestamp(event)))) {
		if (!ps_event_read_direct(event, &cpu_time, &gap))
			cpu_time = ps_event_get_cached_count(event);
		now = ps_get_wall_clock();
		if (!clock->origin)
			clock->origin = min_not_zero(exec_time, now - cpu_time);
		clock->off_cpu = now - clock->origin - cpu_time;
		clock->timestamp = ps_event_get_timestamp(event);
		clock->switch_count = ps_get_switch_count();
	}
	return is_wall_clock ? ps_get_wall_clock() - clock->origin : clock->off_cpu;
}

/*
 * Sets *@value to the count of @instance.  Returns PS_MEASURED or an enum probestat_reason.  @log
 * is that of current, or NULL in a trial.
 */
static noinline unsigned int read_instance_atomic(struct ps_counter_instance *instance,
						  struct ps_kernel_log *log, u64 *value)
{
	struct perf_event *event = NULL;
	u64 gap = instance->gap, count;
	bool is_active = false;
	unsigned int i;

	*value = 0;
	for (i = 0; i < instance->nr_events; i++) {
		enum perf_event_state state;

		event = instance->events[i];
		state = ps_event_get_state(event);
		if (unlikely(state < PERF_EVENT_STATE_INACTIVE)) {
			if (state != PERF_EVENT_STATE_ERROR)
				return PROBESTAT_NO_COUNTER;
			/* The worker enables it again. */
			if (log)
				ps_kernel_log_queue_work(log);
			return PROBESTAT_MULTIPLEXED;
		}
		if (instance->clock_flags) {
			*value = read_clock_atomic(instance,
						   log ? log->thread->task->exec_time : 0);
			return PS_MEASURED;
		}
		/* Inside the scheduler, the event may be off the PMU, or on its way. */
		if (ps_event_is_stopped(event) || !ps_event_read_direct(event, &count, &gap))
			count = ps_event_get_cached_count(event);
		*value += count;
		is_active |= state == PERF_EVENT_STATE_ACTIVE;
	}
	if (unlikely(!event))
		return PROBESTAT_NO_COUNTER;
	/* Outside a context switch, this means that the core type lacks the event. */
	if (unlikely(!is_active) && !is_software_event(event) && ps_event_has_active_context(event))
		return PROBESTAT_MULTIPLEXED;
	if (unlikely(i > 1)) {
		gap = instance->gap;
		ps_counter_instance_is_counting(instance, &gap);
	}
	if (unlikely(gap != instance->gap)) {
		instance->gap = gap;
		/* This reading is valid, but the open spans have missed events. */
		if (log && !is_software_event(event))
			log->gap_status = PROBESTAT_MULTIPLEXED;
	}
	return PS_MEASURED;
}

/* As read_instance_atomic() for counter @index of @thread, with the common cases first. */
static __always_inline unsigned int read_counter_atomic(struct ps_thread *thread, size_t index,
							u64 *value)
{
	struct ps_counter_instance *instance = &thread->instances[index];
	struct perf_event *event = instance->events[0];
	u64 gap;

	if (PS_HAS_KERNEL_FAST_PATH && instance->read_method != PS_READ_OTHER &&
	    likely(ps_event_get_state(event) == PERF_EVENT_STATE_ACTIVE)) {
		if (instance->read_method == PS_READ_WALL_CLOCK) {
			u64 origin = instance->clock.origin;

			*value = ps_get_wall_clock() - origin;
			if (likely(origin))
				return PS_MEASURED;
		} else if (instance->read_method == PS_READ_ON_CHANGE) {
			/* The kernel updates the count of such an event at each occurrence. */
			*value = ps_event_get_cached_count(event);
			return PS_MEASURED;
		} else if (likely(!ps_event_is_stopped(event))) {
			*value = ps_event_read_active(event, &gap);
			if (likely(gap == instance->gap))
				return PS_MEASURED;
		}
	}
	if (unlikely(!(thread->session->thread_counters & BIT(index))))
		return PS_MEASURED;
	return read_instance_atomic(instance, thread->kernel_log, value);
}

/* Sets @values to @count raw counts.  Returns PS_MEASURED or an enum probestat_reason. */
static __ps_handler_inline unsigned int read_counters_atomic(struct ps_thread *thread, u64 *values,
							     size_t count)
{
	struct ps_session *session = thread->session;
	unsigned int status = PS_MEASURED;
	size_t i;

	for (i = 0; i < count; i++)
		status = min(status, read_counter_atomic(thread, i, &values[i]));
	if (unlikely(session->cpu_counters) &&
	    ps_cpu_read_atomic(session, values) != session->cpu_counters)
		status = PROBESTAT_MULTIPLEXED;
	if (unlikely(READ_ONCE(thread->task->privileged_exec_mask) & BIT(session->slot)))
		status = PROBESTAT_SETUID;
	if (unlikely(status != PS_MEASURED))
		thread->kernel_log->gap_status = status;
	return status;
}

/*
 * Takes a hit's first reading of @count counters, and returns as read_counters_atomic().
 * Interrupts are off, here and for end_kernel_hit().
 */
static __ps_handler_inline unsigned int begin_kernel_hit(struct ps_thread *thread, size_t count)
{
	unsigned int status = read_counters_atomic(thread, thread->kernel_log->readings, count);
	size_t i;

	for (i = 0; i < count; i++)
		thread->instances[i].overhead += READ_ONCE(thread->pending_cost[i]);
	return status;
}

/* Adds the work since begin_kernel_hit(), which returned @status, and @cost to the overhead. */
static __ps_handler_inline void end_kernel_hit(struct ps_thread *thread, unsigned int status,
					       const long *cost, size_t count)
{
	struct ps_kernel_log *log = thread->kernel_log;
	size_t i;

	WRITE_ONCE(log->trap_count, log->trap_count + 1);
	thread->pending_cost = cost;
	if (status != PS_MEASURED || thread->session->config.flags & PROBESTAT_CONFIG_RAW ||
	    read_counters_atomic(thread, log->later_readings, count) != PS_MEASURED)
		return;
	for (i = 0; i < count; i++)
		thread->instances[i].overhead += (log->later_readings[i] - log->readings[i]) *
						 PS_COST_UNIT;
}

/* Returns the next record of @thread, filled in for a return whose readings have @status. */
static struct ps_kernel_record *prepare_record(struct ps_thread *thread, unsigned int status)
{
	struct ps_kernel_log *log = thread->kernel_log;
	struct ps_kernel_record *record = ps_kernel_log_get_record(log, log->head);
	struct ps_session *session = thread->session;
	unsigned int i;

	if (unlikely(!ps_session_allows_task(session, current))) {
		status = PROBESTAT_MIGRATED;
		log->gap_status = status;
	}
	record->action = NULL;
	record->trap_count = ps_kernel_log_get_trap_count(log);
	record->cpu = smp_processor_id();
	record->is_leader = thread_group_leader(current);
	record->read_status = status;
	record->gap_status = log->gap_status;
	log->gap_status = PS_MEASURED;
	if (unlikely(session->cpu_counters) && thread->migrations != ps_get_migration_count()) {
		thread->migrations = ps_get_migration_count();
		record->gap_status = PROBESTAT_MIGRATED;
	}
	if (unlikely(session->restriction) &&
	    test_and_clear_bit(session->slot, &thread->task->new_departure_mask))
		record->gap_status = PROBESTAT_MIGRATED;
	if (session->config.flags & PROBESTAT_CONFIG_TRACE || session->config.slowest)
		record->time = ktime_get_mono_fast_ns();
	for (i = 0; i < session->nr_counters; i++)
		record->data[i] = log->readings[i] -
				  ps_cost_to_count(thread->instances[i].overhead);
	return record;
}

/* Returns the element of call->variables for the action with @index. */
static u64 *get_call_variables(const struct ps_function_site *site, struct ps_kernel_call *call,
			       u32 index)
{
	return call->variables + index * site->words_per_action;
}

/* Runs @program on @variables, which are those of @probe in a call, and copies them to @record. */
static void fetch_into_record(struct ps_session *session, struct ps_kernel_record *record,
			      const struct ps_probe *probe, const struct ps_program *program,
			      u64 *variables, struct pt_regs *regs)
{
	struct ps_fetch_state state = {
		.regs = regs,
		.memory = PS_MEMORY_KERNEL,
		.layout = &probe->layout,
		.words = variables + 1,
		.valid = (u32)variables[0],
	};

	ps_fetch_run(program, &state);
	variables[0] |= state.valid;
	record->valid_vars = state.valid;
	memcpy(record->data + session->nr_counters, state.words,
	       probe->layout.nr_words * sizeof(u64));
}

/* Must precede the hits of a session that has PROBESTAT_KEY_CALLER. */
void ps_find_return_trampolines(void)
{
	if (!READ_ONCE(kretprobe_trampoline_address))
		WRITE_ONCE(kretprobe_trampoline_address, ps_find_kretprobe_trampoline());
	if (IS_ENABLED(CONFIG_FUNCTION_GRAPH_TRACER) && !READ_ONCE(graph_trampoline_address))
		WRITE_ONCE(graph_trampoline_address, ps_find_kernel_symbol("return_to_handler"));
}

/* Returns the return address of the call that is entered with @regs, or 0 if a tracer hides it. */
static unsigned long get_caller_address(struct pt_regs *regs)
{
	unsigned long address = ps_get_kernel_return_address(regs);

	if (address == READ_ONCE(kretprobe_trampoline_address))
		address = ps_get_replaced_return_address(address);
	return address == READ_ONCE(graph_trampoline_address) ? 0 : address;
}

static void log_entries(struct ps_thread *thread, const struct ps_function_site *site,
			struct ps_kernel_call *call, struct pt_regs *regs, unsigned int status)
{
	const struct ps_session_site *session_site = site->session_site;
	struct ps_session *session = thread->session;
	bool has_room = ps_kernel_log_has_room(thread->kernel_log, session_site->nr_active);
	unsigned long ip = instruction_pointer(regs);
	u32 i;

	instruction_pointer_set(regs, site->address);
	for (i = 0; i < session_site->nr_active; i++) {
		const struct probestat_action *action = &session_site->actions[i];
		const struct ps_program program = { session_site->fetch + action->fetch.first,
						    action->fetch.count };
		struct ps_probe *probe = session->probes[action->probe];
		u64 *variables = get_call_variables(site, call, i);
		struct ps_kernel_record *record;

		variables[0] = 0;
		if (!ps_probe_is_enabled(probe))
			continue;
		if (unlikely(!has_room)) {
			atomic64_inc(&probe->missed);
			continue;
		}
		record = prepare_record(thread, status);
		record->action = action;
		record->return_address = get_caller_address(regs);
		record->stack_pointer = kernel_stack_pointer(regs);
		if (probe->has_programs) {
			memset(variables + 1, 0, probe->layout.nr_words * sizeof(u64));
			fetch_into_record(session, record, probe, &program, variables, regs);
		}
		ps_kernel_log_commit(thread->kernel_log);
		if (action->kind == PROBESTAT_ACTION_ENTER) {
			variables[0] |= PS_CALL_IS_OPEN;
			thread->kernel_log->depth++;
		}
	}
	instruction_pointer_set(regs, ip);
}

static void log_returns(struct ps_thread *thread, const struct ps_function_site *site,
			struct ps_kernel_call *call, struct pt_regs *regs, unsigned int status)
{
	const struct ps_session_site *session_site = site->session_site;
	struct ps_session *session = thread->session;
	u32 i = session_site->nr_active;

	while (i--) {
		const struct ps_probe *probe = session->probes[session_site->actions[i].probe];
		u64 *variables = get_call_variables(site, call, i);
		struct ps_kernel_record *record;

		if (!(variables[0] & PS_CALL_IS_OPEN))
			continue;
		record = prepare_record(thread, status);
		if (probe->has_programs)
			fetch_into_record(session, record, probe, &probe->retval, variables, regs);
		ps_kernel_log_commit(thread->kernel_log);
		thread->kernel_log->depth--;
	}
}

static enum probestat_kprobe get_kprobe_kind(struct kprobe *kprobe)
{
	struct kprobe *optimizer;

	if (kprobe_ftrace(kprobe))
		return PROBESTAT_KPROBE_FTRACE;
	optimizer = ps_kprobe_find_optimizer(kprobe);
	if (optimizer ? ps_optimizer_is_done(optimizer) : ps_kprobe_is_simulated(kprobe))
		return PROBESTAT_KPROBE_OPTIMIZED;
	return PROBESTAT_KPROBE_BREAKPOINT;
}

/* Returns the state of @task, which may be NULL, in @session if it has any and is active there. */
static __ps_handler_inline struct ps_thread *get_active_thread(const struct ps_session *session,
							       struct ps_task *task)
{
	if (!task || !(ps_task_get_active_mask(task) & BIT(session->slot)))
		return NULL;
	/* Pairs with ps_task_set_thread().  This cannot wait for ready_mask after an exec. */
	return smp_load_acquire(&task->threads[session->slot]);
}

/*
 * Whether current, which is in task context, has entered @site for the module or for the trap of a
 * uprobe.  @task and @thread are its records, or NULL.
 */
static __ps_handler_inline bool is_own_call(const struct ps_function_site *site,
					    const struct ps_task *task,
					    const struct ps_thread *thread)
{
	/* The flag is set from the trap until the function of the trap site clears it. */
	return (task && task->own_work_depth) || (thread && thread->kernel_log->is_in_trap) ||
	       (site->session_site && test_thread_flag(TIF_UPROBE));
}

/* Whether the calls of current, which has the record @task or none, belong to @session. */
static bool is_target_of(struct ps_session *session, struct ps_task *task)
{
	unsigned long sessions = 0;

	if (task)
		sessions = READ_ONCE(task->session_mask) & ~READ_ONCE(task->wait_exec_mask);
	else if (ps_current_is_exited_target(session))
		sessions = ULONG_MAX;
	if (!ps_current_is_excluded(session))
		sessions |= READ_ONCE(ps_system_wide_sessions);
	/* Pairs with ps_targets_start(). */
	return smp_load_acquire(&ps_running_sessions) & sessions & BIT(session->slot) &&
	       ps_session_allows_task(session, current);
}

/* Counts an entry that gets no record in the probes of @site, unless it is no call of a target. */
static noinline void count_unmeasured_entry(struct ps_function_site *site, struct ps_task *task,
					    bool is_interrupt)
{
	const struct ps_session_site *session_site = site->session_site;
	struct ps_session *session = site->session;
	struct ps_thread *thread = get_active_thread(session, task);
	struct ps_kernel_log *log = thread ? thread->kernel_log : NULL;
	u32 i;

	if (READ_ONCE(session->functions.trial_task) == current && !is_interrupt)
		site->error = -EDEADLK;
	if (log)
		WRITE_ONCE(log->trap_count, log->trap_count + UNMEASURED_ENTRY_TRAPS);
	if (!session_site || !is_target_of(session, task))
		return;
	if (!is_interrupt && (is_own_call(site, task, thread) || raw_cpu_read(ps_is_in_exit_hook)))
		return;

	if (session->is_scheduled)
		ps_windows_count_hit(session, session_site);
	for (i = 0; i < session_site->nr_active; i++) {
		struct ps_probe *probe = session->probes[session_site->actions[i].probe];
		atomic64_t *count = &probe->timeouts;

		if (is_interrupt)
			count = &probe->interrupts;
		else if (!task)
			count = &probe->kernel_hits;
		else if (test_bit(session->slot, &task->lost_mask))
			count = &probe->lost;
		if (ps_probe_is_enabled(probe))
			atomic64_inc(count);
	}
}

static struct ps_function_site *get_function_site(struct kretprobe_instance *instance)
{
	struct kretprobe *kretprobe = ps_get_kretprobe(instance);

	return kretprobe ? container_of(kretprobe, struct ps_function_site, kretprobe) : NULL;
}

/* Handles any hit, whose readings have @status, through the log. */
static noinline void log_function_hit(struct ps_thread *thread, struct ps_function_site *site,
				      struct ps_kernel_call *call, struct pt_regs *regs,
				      bool is_return, unsigned int status)
{
	if (!site->session_site) {
		thread->kernel_log->is_in_trap = !is_return;
		return;
	}
	if (unlikely(thread->session->is_scheduled))
		ps_windows_count_hit(thread->session, site->session_site);
	if (is_return)
		log_returns(thread, site, call, regs, status);
	else
		log_entries(thread, site, call, regs, status);
	ps_kernel_log_replay_atomic(thread->kernel_log);
}

/* @count is the number of counters.  If it is a constant, the compiler unrolls the loops. */
static __always_inline void run_function_hit(struct ps_thread *thread,
					     struct ps_function_site *site,
					     struct ps_kernel_call *call, struct pt_regs *regs,
					     bool is_return, size_t count)
{
	const struct ps_costs *costs;
	unsigned long flags;
	unsigned int status;

	local_irq_save(flags);
	status = begin_kernel_hit(thread, count);
	if (!is_return) {
		call->kprobe = get_kprobe_kind(&site->kretprobe.kp);
		thread->overhead.kernel_calls[call->kprobe]++;
	}
	if (!PS_HAS_KERNEL_FAST_PATH || !site->has_fast_path || status != PS_MEASURED ||
	    !ps_kernel_fast_path_run(thread, site, call, regs, is_return, count))
		log_function_hit(thread, site, call, regs, is_return, status);
	costs = ps_session_get_costs(thread->session);
	end_kernel_hit(thread, status, costs->kernel_values[call->kprobe][is_return], count);
	local_irq_restore(flags);
}

static __ps_handler_inline void handle_function_hit(struct ps_thread *thread,
						    struct ps_function_site *site,
						    struct ps_kernel_call *call,
						    struct pt_regs *regs, bool is_return)
{
	size_t count = thread->session->nr_counters;

	if (PS_HAS_KERNEL_FAST_PATH && count == 1)
		run_function_hit(thread, site, call, regs, is_return, 1);
	else
		run_function_hit(thread, site, call, regs, is_return, count);
}

__ps_handler_flatten int ps_handle_function_entry(struct kretprobe_instance *instance,
						  struct pt_regs *regs)
{
	bool is_interrupt = hardirq_count() > ps_get_kprobe_hardirq_count(regs) ||
			    in_serving_softirq();
	struct ps_function_site *site = get_function_site(instance);
	struct ps_task *task = ps_task_find_current();
	struct ps_thread *thread;

	if (unlikely(!site))
		return SKIP_RETURN;
	is_interrupt |= site->is_interrupt_boundary;
	thread = get_active_thread(site->session, task);
	if (!thread || is_interrupt || is_own_call(site, task, thread) ||
	    !ps_session_allows_task(site->session, current)) {
		count_unmeasured_entry(site, task, is_interrupt);
		return SKIP_RETURN;
	}
	handle_function_hit(thread, site, (struct ps_kernel_call *)instance->data, regs, false);
	return 0;
}

__ps_handler_flatten int ps_handle_function_return(struct kretprobe_instance *instance,
						   struct pt_regs *regs)
{
	struct ps_function_site *site = get_function_site(instance);
	struct ps_thread *thread;

	thread = site ? get_active_thread(site->session, ps_task_find_current()) : NULL;
	if (thread)
		handle_function_hit(thread, site, (struct ps_kernel_call *)instance->data, regs,
				    true);
	return 0;
}

/*
 * Empties the logs of current, so that its kernel spans are counted before its next uprobe hit, and
 * no worker is using its threads.  The caller has called ps_begin_own_work().
 */
void ps_replay_own_logs(void)
{
	int index = srcu_read_lock(&ps_srcu);
	struct ps_task *task = ps_task_find_current();
	unsigned long sessions = task ? ps_task_get_active_mask(task) : 0;
	unsigned int slot, status;

	ps_for_each_slot(slot, sessions) {
		struct ps_thread *thread = get_active_thread(ps_sessions[slot], task);

		if (!thread || !thread->kernel_log)
			continue;
		if (!ps_kernel_log_is_empty(thread->kernel_log)) {
			size_t count = thread->session->nr_counters;

			/* As a hit, so that the replay is not in the counts. */
			local_irq_disable();
			status = begin_kernel_hit(thread, count);
			local_irq_enable();
			ps_kernel_log_replay(thread);
			local_irq_disable();
			end_kernel_hit(thread, status, ps_zero_cost, count);
			local_irq_enable();
		}
		ps_kernel_log_synchronize(thread->kernel_log);
	}
	srcu_read_unlock(&ps_srcu, index);
}

/* Calls what the handlers call in the rest of the kernel, for the counter @instance. */
static void call_handler_dependencies(struct ps_session *session,
				      struct ps_counter_instance *instance)
{
	u64 values[PROBESTAT_MAX_COUNTERS] = {};
	size_t size = sizeof(u64);

	OPTIMIZER_HIDE_VAR(size);
	local_irq_disable();
	WRITE_ONCE(session->functions.trial_task, current);
	read_instance_atomic(instance, NULL, values);
	ps_cpu_read_atomic(session, values);
	values[0] = ktime_get_mono_fast_ns() + mutex_is_locked(&session->sites.lock) +
		    ps_session_allows_task(session, current);
	ps_memory_read_string(PS_MEMORY_KERNEL, (char *)values, (unsigned long)"", size);
	values[0] = ps_copy_from_user_nmi(values, NULL, 0);
	memset(values, 0, size);
	memcpy(values + 1, values, size);
	values[0] = siphash(values, strnlen((char *)values, size), &session->string_secret);
	barrier_data(values);
	ps_queue_cleanup(session);
	WRITE_ONCE(session->functions.trial_task, NULL);
	local_irq_enable();
}

/*
 * Sets the error of each enabled site of @session whose function the handlers call.  The kprobe
 * core would count those calls as missed hits.  Which they are depends on the clock source and the
 * PMU drivers, so a trial finds them.
 */
void ps_refuse_handler_dependencies(struct ps_session *session)
{
	unsigned int i;

	for (i = 0; i <= session->nr_counters; i++) {
		struct ps_counter_instance instance = {};

		if (session->thread_counters & BIT(i))
			ps_counter_instance_open(&instance, &session->counters[i], current, -1, 0);
		call_handler_dependencies(session, &instance);
		ps_counter_instance_close(&instance);
	}
}
