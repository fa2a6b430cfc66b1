// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <linux/sched/task_stack.h>

#include "arch/arch.h"
#include "compat/perf.h"
#include "lib/ring.h"
#include "lib/sync.h"
#include "overflow_handler.h"
#include "task/restriction.h"
#include "task/task_table.h"
#include "types/counter.h"
#include "types/session.h"

/*
 * Returns the user registers of current, or NULL if it has none.  Those of a precise sample cannot
 * be unwound, since only some of them are from the time of the event.
 */
static struct pt_regs *get_user_regs(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	if (!current->mm || current->flags & (PF_KTHREAD | PF_IO_WORKER))
		return NULL;
	return user_mode(regs) ? regs : NULL;
}

/* May run in NMI context.  Does not run after perf_event_release_kernel() has returned. */
void ps_handle_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct ps_counter *counter = ps_event_get_context(event);
	struct probestat_sample sample = { .item = { PROBESTAT_ITEM_SAMPLE, sizeof(sample) } };
	struct ps_session *session;

	if (!counter)
		return;
	session = counter->session;
	if (!(READ_ONCE(ps_running_sessions) & BIT(session->slot)) ||
	    ps_current_is_excluded(session) || !ps_session_allows_task(session, current))
		return;

	sample.pid = task_tgid_nr_ns(current, session->pid_ns);
	sample.tid = task_pid_nr_ns(current, session->pid_ns);
	sample.cpu = smp_processor_id();
	sample.counter = counter - session->counters;
	sample.period = data->period;
	if (user_mode(regs)) {
		sample.ip = instruction_pointer(regs);
		sample.address = ps_get_sample_address(data);
	} else {
		sample.flags |= PROBESTAT_SAMPLE_KERNEL;
	}
	/* A software event other than a clock is raised by the instruction itself. */
	if ((PS_HAS_PRECISE_SAMPLES && event->attr.precise_ip >= 2) ||
	    (event->attr.type == PERF_TYPE_SOFTWARE &&
	     event->attr.config > PERF_COUNT_SW_TASK_CLOCK))
		sample.flags |= PROBESTAT_SAMPLE_EXACT;

	if (ps_event_is_throttled(event))
		ps_increment_count(&session->ring.throttled);
	ps_ring_write_sample(&session->ring, &sample.item, get_user_regs());
}
