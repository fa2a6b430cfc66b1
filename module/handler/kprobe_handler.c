// SPDX-License-Identifier: GPL-2.0
/*
 * A kprobe's handler can run in any context, so it takes no lock and keeps no statistics.  It
 * fetches its variables and writes a record.
 */
#include <linux/kprobes.h>
#include <linux/percpu.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "accounting.h"
#include "arch/arch.h"
#include "arch/kprobes.h"
#include "counter/counter_instance.h"
#include "counter/cpu_counters.h"
#include "hit.h"
#include "kernel_log.h"
#include "kprobe_handler.h"
#include "lib/fetch.h"
#include "lib/ring.h"
#include "lib/sync.h"
#include "lib/user_memory.h"
#include "task/restriction.h"
#include "task/task_table.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/site_set.h"
#include "types/task.h"
#include "types/thread.h"
#include "window.h"

/**
 * struct ps_kernel_site - an armed site in the kernel
 * @kprobe: its registration
 * @session_site: its actions
 * @insn: decoded only if an action has PROBESTAT_ACTION_IF_TAKEN or PROBESTAT_ACTION_IF_NOT_TAKEN
 */
struct ps_kernel_site {
	struct kprobe kprobe;
	struct ps_session_site *session_site;
	struct ps_insn insn;
};

int ps_kernel_sites_check(const struct ps_session *session)
{
	if (!IS_ENABLED(CONFIG_KPROBES))
		return -EOPNOTSUPP;
	if (!(session->config.flags & PROBESTAT_CONFIG_TRACE))
		return -EINVAL;
	return security_locked_down(LOCKDOWN_KPROBES);
}

static u32 read_kernel_counters(struct ps_session *session, struct ps_thread *thread, u64 *values)
{
	unsigned long valid;
	unsigned int i;

	if (!(session->config.flags & PROBESTAT_CONFIG_DIRECT_READ))
		return 0;
	valid = ps_cpu_read_atomic(session, values);
	if (!thread)
		return valid;
	for_each_set_bit(i, &session->thread_counters, PROBESTAT_MAX_COUNTERS) {
		if (ps_counter_instance_read_atomic(&thread->instances[i], &values[i]))
			__set_bit(i, &valid);
		/* The cost of the thread's last uprobe hit is not yet in the overhead. */
		values[i] -= ps_cost_to_count(thread->instances[i].overhead +
					      READ_ONCE(thread->pending_cost[i]));
	}
	return valid;
}

/*
 * Returns the @last_time for ps_ring_write() of a hit in @thread, which may be NULL.  While its log
 * has records, their replay owns that field, and would move their times to after this hit.
 */
static u64 *get_last_timestamp(struct ps_thread *thread)
{
	if (!thread || (thread->kernel_log && !ps_kernel_log_is_empty(thread->kernel_log)))
		return NULL;
	return &thread->last_timestamp;
}

static void record_kernel_hit(const struct ps_session_site *session_site,
			      const struct probestat_action *action, struct ps_thread *thread,
			      struct pt_regs *regs)
{
	const struct ps_program program = { session_site->fetch + action->fetch.first,
					    action->fetch.count };
	struct ps_session *session = session_site->session;
	struct ps_probe *probe = session->probes[action->probe];
	u64 values[PROBESTAT_MAX_COUNTERS] = {};
	struct probestat_hit head = {
		.pid = task_tgid_nr_ns(current, session->pid_ns),
		.tid = task_pid_nr_ns(current, session->pid_ns),
		.cpu = smp_processor_id(),
		.valid_counters = read_kernel_counters(session, thread, values),
	};
	struct ps_fetch_state state = {
		.regs = regs,
		.memory = PS_MEMORY_KERNEL,
		.layout = &probe->layout,
		/* kprobes do not nest on a CPU. */
		.words = this_cpu_ptr(session->sites.kprobe_words),
	};

	if (session->is_scheduled)
		ps_window_check_deadline(session, probe);
	if (!ps_probe_is_enabled(probe))
		return;
	if (head.valid_counters == (session->thread_counters | session->cpu_counters))
		state.counters = values;
	memset(state.words, 0, probe->layout.nr_words * sizeof(u64));
	ps_fetch_run(&program, &state);
	if (!ps_fetch_run(&probe->filter, &state))
		return ps_increment_count(&probe->filtered);
	if (session->config.max_calls && !ps_probe_admit(session, probe))
		return;

	ps_increment_count(&probe->kernel_hits);
	head.valid_vars = state.valid;
	ps_record_trace(session, probe, &head, values, state.words, NULL,
			get_last_timestamp(thread), false);
}

/* Preemption is off, so the ps_task stays valid.  STOP unregisters the kprobe first. */
static int handle_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	const struct ps_kernel_site *kernel_site = container_of(kprobe, struct ps_kernel_site,
								kprobe);
	const struct ps_session_site *session_site = kernel_site->session_site;
	unsigned long bit = BIT(session_site->session->slot), ip = instruction_pointer(regs);
	struct ps_task *task = ps_task_find(current);
	struct ps_thread *thread = NULL;
	u32 i;

	if (!ps_session_allows_task(session_site->session, current))
		return 0;
	if (task && ps_task_get_active_mask(task) & bit) {
		if (ps_task_get_ready_mask(task) & bit)
			thread = task->threads[session_site->session->slot];
	} else if (!(READ_ONCE(ps_running_sessions) & READ_ONCE(ps_system_wide_sessions) & bit) ||
		   ps_current_is_excluded(session_site->session)) {
		return 0;
	}

	if (session_site->session->is_scheduled)
		ps_windows_count_hit(session_site->session, session_site);

	/* On x86, the instruction pointer is past the breakpoint. */
	instruction_pointer_set(regs, (unsigned long)kprobe->addr);
	for (i = 0; i < session_site->nr_active; i++)
		if (ps_action_applies(&session_site->actions[i], &kernel_site->insn, regs))
			record_kernel_hit(session_site, &session_site->actions[i], thread, regs);
	instruction_pointer_set(regs, ip);
	return 0;
}

/* The kprobe is registered, so its address is known, but not yet enabled. */
static int decode_kernel_branch(struct ps_kernel_site *kernel_site)
{
	const struct ps_session_site *session_site = kernel_site->session_site;
	u8 code[PS_INSN_MAX_BYTES];
	u16 flags = 0;
	u32 i;

	for (i = 0; i < session_site->nr_active; i++)
		flags |= session_site->actions[i].flags;
	if (!(flags & PS_ACTION_CONDITIONS))
		return 0;
	if (copy_from_kernel_nofault(code, kernel_site->kprobe.addr, sizeof(code)) ||
	    ps_insn_decode(&kernel_site->insn, code, sizeof(code)) ||
	    !kernel_site->insn.is_conditional)
		return -EOPNOTSUPP;
	return 0;
}

int ps_kernel_site_arm(struct ps_requested_site *requested)
{
	struct ps_session_site *session_site = &requested->base;
	struct ps_session *session = session_site->session;
	struct ps_kernel_site *kernel_site;
	int err;

	if (!session->sites.kprobe_words)
		session->sites.kprobe_words = __alloc_percpu((session->nr_words + 1) * sizeof(u64),
							     sizeof(u64));
	kernel_site = kzalloc(sizeof(*kernel_site), GFP_KERNEL);
	if (!kernel_site || !session->sites.kprobe_words) {
		kfree(kernel_site);
		return -ENOMEM;
	}
	kernel_site->session_site = session_site;
	kernel_site->kprobe.symbol_name = "_stext";
	kernel_site->kprobe.offset = session_site->offset;
	kernel_site->kprobe.pre_handler = handle_kprobe;
	kernel_site->kprobe.flags = KPROBE_FLAG_DISABLED;

	err = register_kprobe(&kernel_site->kprobe);
	if (err)
		goto err_free;
	if (ps_is_run_by_kprobe_trap(kernel_site->kprobe.addr))
		err = -EINVAL;
	else
		err = decode_kernel_branch(kernel_site) ?: enable_kprobe(&kernel_site->kprobe);
	if (err)
		goto err_unregister;
	requested->kernel_site = kernel_site;
	session_site->mapped = true;
	return 0;

err_unregister:
	unregister_kprobe(&kernel_site->kprobe);
err_free:
	kfree(kernel_site);
	return err;
}

/* No handler is running when this returns. */
void ps_kernel_site_disarm(struct ps_requested_site *requested)
{
	struct ps_kernel_site *kernel_site = requested->kernel_site;

	unregister_kprobe(&kernel_site->kprobe);
	/* Hits that came while another kprobe's handler was running. */
	ps_ring_add_lost(&requested->base.session->ring, kernel_site->kprobe.nmissed);
	requested->kernel_site = NULL;
	kfree(kernel_site);
}
