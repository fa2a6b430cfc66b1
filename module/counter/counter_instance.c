// SPDX-License-Identifier: GPL-2.0
/* Counter instances: the perf events of one counter on one thread or CPU. */
#include <linux/sched.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <asm/syscall.h>

#include "compat/perf.h"
#include "compat/uprobes.h"
#include "counter_instance.h"
#include "lib/row_table.h"
#include "overflow_handler.h"
#include "types/counter.h"
#include "types/session.h"

static struct perf_event *get_event(const struct ps_counter_instance *instance, unsigned int index)
{
	return index < PROBESTAT_MAX_PMUS ? instance->events[index] :
					    instance->more_events[index - PROBESTAT_MAX_PMUS];
}

static void append_event(struct ps_counter_instance *instance, struct perf_event *event)
{
	unsigned int index = instance->nr_events++;

	if (index < PROBESTAT_MAX_PMUS)
		instance->events[index] = event;
	else
		instance->more_events[index - PROBESTAT_MAX_PMUS] = event;
}

static bool counts_minor_faults(const struct probestat_event *event)
{
	return event->type == PERF_TYPE_SOFTWARE &&
	       (event->config == PERF_COUNT_SW_PAGE_FAULTS ||
		event->config == PERF_COUNT_SW_PAGE_FAULTS_MIN);
}

/* The first instruction that a process steps out of line faults on the [uprobes] page. */
static void discount_step_fault(struct perf_event *event, struct perf_sample_data *data,
				struct pt_regs *regs)
{
	struct ps_counter_instance *instance = ps_event_get_context(event);
	unsigned long slot_address = ps_get_step_slot_address();

	if (slot_address && !((ps_get_sample_address(data) ^ slot_address) & PAGE_MASK))
		instance->overhead += PS_COST_UNIT;
}

/*
 * When the kernel emulates a push or a call, it takes the fault on a new stack page instead of the
 * program.  So a counter of user-mode faults counts all faults, and this adds the other kernel-mode
 * ones to the overhead.
 */
static void discount_kernel_fault(struct perf_event *event, struct perf_sample_data *data,
				  struct pt_regs *regs)
{
	struct ps_counter_instance *instance = ps_event_get_context(event);
	struct pt_regs *user = task_pt_regs(current);

	if (user_mode(regs))
		discount_step_fault(event, data, regs);
	else if (syscall_get_nr(current, user) >= 0 ||
		 ps_get_sample_address(data) != user_stack_pointer(user) - sizeof(long))
		instance->overhead += PS_COST_UNIT;
}

static struct perf_event *create_event(struct ps_counter_instance *instance,
				       struct ps_counter *counter,
				       const struct probestat_event *event,
				       struct task_struct *task, int cpu, unsigned int flags)
{
	const struct probestat_counter *def = &counter->def;
	u32 domains = def->flags & (PROBESTAT_COUNTER_HOST | PROBESTAT_COUNTER_GUEST);
	perf_overflow_handler_t handler = NULL;
	void *context = NULL;
	struct perf_event_attr attr = {
		.type = event->type,
		.size = sizeof(attr),
		.config = event->config,
		.config1 = event->config1,
		.config2 = event->config2,
		/* Multiplexed counts cannot be scaled for a single call. */
		.pinned = 1,
		.exclude_user = !!(def->flags & PROBESTAT_COUNTER_EXCLUDE_USER),
		.exclude_kernel = !!(def->flags & PROBESTAT_COUNTER_EXCLUDE_KERNEL),
		.exclude_hv = !!(def->flags & PROBESTAT_COUNTER_EXCLUDE_HV),
		.exclude_idle = !!(def->flags & PROBESTAT_COUNTER_EXCLUDE_IDLE),
		.exclude_host = domains == PROBESTAT_COUNTER_GUEST,
		.exclude_guest = domains == PROBESTAT_COUNTER_HOST,
		.disabled = !!(flags & PS_INSTANCE_ON_EXEC),
		.enable_on_exec = !!(flags & PS_INSTANCE_ON_EXEC),
		.inherit = !!(flags & PS_INSTANCE_INHERIT),
	};

	if (def->period) {
		attr.sample_period = def->period;
		attr.freq = !!(def->flags & PROBESTAT_COUNTER_FREQUENCY);
		attr.precise_ip = def->precise;
		/* Else Intel's PEBS buffers records, and only a buffer's last reaches @handler. */
		attr.wakeup_events = 1;
		attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_ADDR;
		handler = ps_handle_overflow;
		context = flags & PS_INSTANCE_KEEPALIVE ? NULL : counter;
	} else if (task && counts_minor_faults(event) && !attr.exclude_user &&
		   !(counter->session->config.flags & PROBESTAT_CONFIG_RAW)) {
		attr.sample_period = 1;
		handler = attr.exclude_kernel ? discount_kernel_fault : discount_step_fault;
		attr.exclude_kernel = 0;
		context = instance;
	}
	return perf_event_create_kernel_counter(&attr, cpu, task, handler, context);
}

/*
 * Creates the events of @counter for @task, or for @cpu if @task is NULL. @flags are PS_INSTANCE_*.
 * A task needs every PMU of a hybrid counter, and a CPU only its own.  Must not be called in a
 * handler: creating a tracepoint event takes a lock that other users of uprobes hold while they
 * wait for handlers.
 */
int ps_counter_instance_open(struct ps_counter_instance *instance, struct ps_counter *counter,
			     struct task_struct *task, int cpu, unsigned int flags)
{
	const struct probestat_counter *def = &counter->def;
	struct perf_event *event;
	unsigned int i;
	int err = 0;

	if (def->more_events.count) {
		instance->more_events = kcalloc(def->more_events.count, sizeof(event),
						GFP_KERNEL_ACCOUNT);
		if (!instance->more_events)
			return -ENOMEM;
	}
	for (i = 0; i < def->nr_events + def->more_events.count; i++) {
		event = create_event(instance, counter,
				     i < def->nr_events ? &def->events[i] :
							  &counter->more_events[i - def->nr_events],
				     task, cpu, flags);
		if (!IS_ERR(event))
			append_event(instance, event);
		else if (!err || err == -ENOENT)
			err = PTR_ERR(event);
	}
	if (!err || (err == -ENOENT && !task && instance->nr_events)) {
		instance->read_method = counter->read_method;
		instance->clock_flags = counter->def.flags & PS_CLOCK_FLAGS;
		if (instance->clock_flags && !(flags & PS_INSTANCE_ON_EXEC))
			ps_clock_start(instance, 0);
		return 0;
	}

	ps_counter_instance_close(instance);
	return err == -ENOTSUPP ? -EOPNOTSUPP : err;
}

/*
 * Enables the disabled events.  One in PERF_EVENT_STATE_ERROR is left for the next read to detect.
 * @exec_time is the wall-clock time at which an exec enabled the others, or 0.
 */
void ps_counter_instance_start(struct ps_counter_instance *instance, u64 exec_time)
{
	unsigned int i;

	for (i = 0; i < instance->nr_events; i++) {
		if (ps_event_get_state(get_event(instance, i)) != PERF_EVENT_STATE_OFF)
			continue;
		perf_event_enable(get_event(instance, i));
		exec_time = 0;
	}
	if (instance->clock_flags)
		ps_clock_start(instance, exec_time);
}

void ps_counter_instance_close(struct ps_counter_instance *instance)
{
	instance->read_method = PS_READ_OTHER;
	instance->clock_flags = 0;
	while (instance->nr_events)
		perf_event_release_kernel(get_event(instance, --instance->nr_events));
	kfree(instance->more_events);
	instance->more_events = NULL;
}

/*
 * Returns whether @event has been off its PMU since *@gap was recorded, and updates *@gap.  perf
 * reads the enabled and running times without a lock, so a context switch between them shows a
 * false gap; hence the second read.  Gaps of a software event come only from rescheduling.
 */
bool ps_event_has_missed(struct perf_event *event, u64 *gap)
{
	u64 enabled, running, before = *gap;

	perf_event_read_value(event, &enabled, &running);
	*gap = enabled - running;
	return *gap != before && !is_software_event(event);
}

/*
 * Sets *@value to the count of @instance.  Returns whether its events' running times add up to the
 * time since the last of them was enabled.  That one is read first, as times grow between reads.
 */
static bool read_sum(const struct ps_counter_instance *instance, u64 *value)
{
	u64 enabled, running, total_enabled = 0, total_running = 0;
	unsigned int i;

	*value = 0;
	for (i = instance->nr_events; i--;) {
		*value += perf_event_read_value(get_event(instance, i), &enabled, &running);
		total_running += running;
		if (i == instance->nr_events - 1)
			total_enabled = enabled;
	}
	return total_running >= total_enabled;
}

/* Sets *@value to the count of @instance, from any task.  Returns false if it is incomplete. */
bool ps_counter_instance_read_total(const struct ps_counter_instance *instance, u64 *value)
{
	bool is_complete = read_sum(instance, value);
	unsigned int i;

	/* See ps_event_has_missed(). */
	if (!is_complete)
		is_complete = is_software_event(instance->events[0]) || read_sum(instance, value);
	for (i = 0; i < instance->nr_events; i++)
		if (ps_event_get_state(get_event(instance, i)) == PERF_EVENT_STATE_ERROR)
			return false;
	return is_complete && instance->nr_events && !READ_ONCE(instance->restarted);
}

/*
 * Returns the enum probestat_reason why @instance is not counting, and re-enables any event that is
 * in PERF_EVENT_STATE_ERROR.
 */
unsigned int ps_counter_instance_recover(struct ps_counter_instance *instance)
{
	unsigned int reason = PROBESTAT_MULTIPLEXED, i;

	for (i = 0; i < instance->nr_events; i++) {
		enum perf_event_state state = ps_event_get_state(get_event(instance, i));

		if (state == PERF_EVENT_STATE_ERROR) {
			WRITE_ONCE(instance->restarted, true);
			perf_event_enable(get_event(instance, i));
		} else if (state == PERF_EVENT_STATE_EXIT) {
			reason = PROBESTAT_SETUID;
		} else if (state < PERF_EVENT_STATE_INACTIVE) {
			reason = PROBESTAT_NO_COUNTER;
		}
	}
	return instance->nr_events ? reason : PROBESTAT_NO_COUNTER;
}

static u64 read_count(struct perf_event *event, bool direct)
{
	u64 value, enabled, running, gap;

	/* perf updated the count when it descheduled the event. */
	if (ps_event_get_state(event) != PERF_EVENT_STATE_ACTIVE)
		return ps_event_get_cached_count(event);
	if (direct && likely(ps_event_read_direct(event, &value, &gap)))
		return value;
	return perf_event_read_value(event, &enabled, &running);
}

/*
 * Returns whether an event of @instance is active, and none has failed.  If all but one are
 * inactive, sets *@gap to the time of their context in which none was running.
 */
bool ps_counter_instance_is_counting(const struct ps_counter_instance *instance, u64 *gap)
{
	unsigned int active_count = 0, inactive_count = 0, i;
	unsigned long flags;
	u64 time = 0;

	/* So the thread cannot migrate, and its events keep their states. */
	local_irq_save(flags);
	for (i = 0; i < instance->nr_events; i++) {
		const struct perf_event *event = get_event(instance, i);
		enum perf_event_state state = ps_event_get_state(event);

		if (state == PERF_EVENT_STATE_INACTIVE) {
			time -= ps_event_get_running_time(event);
			inactive_count++;
		} else if (state == PERF_EVENT_STATE_ACTIVE) {
			time += ps_event_is_active_here(event) ? ps_event_get_stopped_time(event) :
								 0;
			active_count++;
		}
	}
	local_irq_restore(flags);
	if (active_count == 1 && inactive_count)
		*gap = time;
	return active_count && active_count + inactive_count == instance->nr_events;
}

/*
 * As ps_counter_instance_read(), for any number of events.  Each event of a hybrid counter runs
 * only on its own core type, so their sum misses the time on a type that has none.
 */
unsigned int ps_counter_instance_read_hybrid(struct ps_counter_instance *instance, bool direct,
					     u64 *value, bool *interrupted)
{
	u64 previous_gap = instance->gap;
	unsigned int i;

	*value = 0;
	for (i = 0; i < instance->nr_events; i++)
		*value += read_count(get_event(instance, i), direct);
	if (!ps_counter_instance_is_counting(instance, &instance->gap))
		return ps_counter_instance_recover(instance);
	if (instance->gap != previous_gap)
		*interrupted = true;
	return PS_MEASURED;
}

/*
 * Reads @instance, of the current thread or CPU, without sleeping.  Returns whether it is active.
 */
bool ps_counter_instance_read_atomic(const struct ps_counter_instance *instance, u64 *value)
{
	bool counting = false;
	unsigned int i;
	u64 part, gap;

	*value = 0;
	for (i = 0; i < instance->nr_events; i++) {
		part = ps_event_get_cached_count(get_event(instance, i));
		counting |= ps_event_read_direct(get_event(instance, i), &part, &gap);
		*value += part;
	}
	if (instance->clock_flags)
		*value = ps_clock_get_value(instance, ps_get_wall_clock(), *value);
	return counting;
}
