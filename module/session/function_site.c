// SPDX-License-Identifier: GPL-2.0
/*
 * A function's return probe is registered disabled at ADD_SITES, and stays registered until STOP.
 * Windows only enable and disable it, and a disabled probe still sees the returns of open calls.
 */
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/nospec.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/threads.h>

#include "arch/calibration.h"
#include "arch/kprobes.h"
#include "compat/kprobes.h"
#include "function_site.h"
#include "handler/function_handler.h"
#include "handler/kernel_fast_path.h"
#include "handler/kernel_log.h"
#include "task/own_work.h"
#include "types/function_site.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/site_set.h"
#include "types/thread.h"

/* The calls that can be open at once: in one function, and in all those of one ADD_SITES. */
#define MAX_FUNCTION_INSTANCES 4096
#define MAX_SET_INSTANCES 65536
#define MIN_FUNCTION_INSTANCES (32 + 2 * num_possible_cpus())

#define MAX_FUNCTION_ACTIONS 512
#define OPTIMIZER_TIMEOUT_MS 5000

typedef void (*calibration_function_t)(void);

/* By PROBESTAT_CALIBRATION_* number. */
static const calibration_function_t calibration_functions[] = {
	ps_breakpoint_leaf,	ps_optimized_leaf,   ps_ftrace_leaf,	    ps_call_breakpoint_leaf,
	ps_call_optimized_leaf, ps_call_ftrace_leaf, ps_call_baseline_leaf,
};

static_assert(ARRAY_SIZE(calibration_functions) == PROBESTAT_CALIBRATION_BASELINE + 1);

static calibration_function_t get_calibration_function(size_t index)
{
	return calibration_functions[array_index_nospec(index, ARRAY_SIZE(calibration_functions))];
}

/* Returns 0 if @session can take @count more functions. */
int ps_function_sites_check(const struct ps_session *session, u32 count)
{
	if (!IS_ENABLED(CONFIG_KRETPROBES) || session->shared_counters)
		return -EOPNOTSUPP;
	/* A thread's log is created with it. */
	if (session->control.state >= PS_TARGETED)
		return -EBUSY;
	if (count > PROBESTAT_MAX_FUNCTIONS - session->functions.count)
		return -ENOSPC;
	return security_locked_down(LOCKDOWN_KPROBES);
}

static struct ps_function_site *get_site_at(const struct ps_session *session, u32 index)
{
	return container_of(session->functions.kretprobes[index], struct ps_function_site,
			    kretprobe);
}

/* Registers @site, disabled, at the location in its kprobe.  The session then lists it. */
static int register_function(struct ps_session *session, struct ps_function_site *site,
			     u32 action_count, int max_instances)
{
	struct kretprobe *kretprobe = &site->kretprobe;
	int err;

	/* No more fit in an instance, and data_size must not wrap around. */
	if (action_count > MAX_FUNCTION_ACTIONS)
		return -E2BIG;
	site->session = session;
	kretprobe->kp.flags = KPROBE_FLAG_DISABLED;
	kretprobe->entry_handler = ps_handle_function_entry;
	kretprobe->handler = ps_handle_function_return;
	kretprobe->maxactive = max_instances;
	site->words_per_action = 1 + session->nr_words;
	kretprobe->data_size = sizeof(struct ps_kernel_call) +
			       action_count * site->words_per_action * sizeof(u64);
	err = register_kretprobe(kretprobe);
	if (err)
		return err;
	ps_kprobe_ignore_faults(&kretprobe->kp);
	session->functions.kretprobes[session->functions.nr_registered++] = kretprobe;
	return 0;
}

/* Returns 0, or the error of PROBESTAT_SITES_FUNCTIONS for the last registered @site. */
static int check_function(struct ps_function_site *site)
{
	/* The kprobe core calls some of these outside its protection against recursion. */
	static const char reserved_names[][10] = { "kprobe", "kretprobe", "uprobe", "rethook",
						   "objpool" };
	const struct kprobe *kprobe = &site->kretprobe.kp;
	char name[KSYM_NAME_LEN];
	bool is_in_vmlinux;
	u32 i;

#ifdef MODULE
	if (within_module((unsigned long)kprobe->addr, THIS_MODULE))
		return -EDEADLK;
#endif
	if (ps_is_run_by_kprobe_trap(kprobe->addr))
		return -EDEADLK;
	/* A function in a module is printed as "name [module]". */
	snprintf(name, sizeof(name), "%ps", kprobe->addr);
	is_in_vmlinux = !strstr(name, " [");
	site->is_interrupt_boundary = is_in_vmlinux && ps_is_interrupt_boundary(name);
	site->is_run_by_uprobe_trap = ps_is_run_by_uprobe_trap(name);
	for (i = 0; is_in_vmlinux && i < ARRAY_SIZE(reserved_names); i++)
		if (strstr(name, reserved_names[i]))
			return -EDEADLK;
	if (strstr(name, ".cold") || (IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) && is_in_vmlinux &&
				      !(kprobe->flags & KPROBE_FLAG_FTRACE)))
		return -EOPNOTSUPP;
	for (i = 0; i + 1 < site->session->functions.nr_registered; i++)
		if (site->session->functions.kretprobes[i]->kp.addr == kprobe->addr)
			return -EEXIST;
	return 0;
}

/* Returns 0, or the error with which the function at @location is refused. */
static int add_function(struct ps_function_site *site, const struct probestat_site *location,
			int max_instances)
{
	bool is_calibration = location->flags & PROBESTAT_SITE_CALIBRATION;
	const struct ps_session_site *session_site = site->session_site;
	struct kprobe *kprobe = &site->kretprobe.kp;
	char *symbol = NULL;
	int err;

	if (is_calibration) {
		if (location->offset >= ARRAY_SIZE(calibration_functions))
			return -ENOENT;
		kprobe->addr = (void *)get_calibration_function(location->offset);
	} else if (location->symbol) {
		symbol = strndup_user(u64_to_user_ptr(location->symbol), PAGE_SIZE);
		if (IS_ERR(symbol))
			return PTR_ERR(symbol);
		kprobe->symbol_name = symbol;
		kprobe->offset = location->offset;
	} else {
		kprobe->addr = (void *)(unsigned long)location->offset;
		site->address = location->offset;
	}
	err = register_function(session_site->session, site, session_site->nr_active,
				max_instances);
	kprobe->symbol_name = NULL;
	kfree(symbol);
	site->address = site->address ?: (unsigned long)kprobe->addr;
	return err || is_calibration ? err : check_function(site);
}

/* Returns a bit for each enum probestat_kprobe that @kprobe can be. */
static u32 get_kprobe_kinds(struct kprobe *kprobe)
{
	if (kprobe_ftrace(kprobe))
		return BIT(PROBESTAT_KPROBE_FTRACE);
	if (ps_kprobe_is_simulated(kprobe))
		return BIT(PROBESTAT_KPROBE_OPTIMIZED);
	return BIT(PROBESTAT_KPROBE_BREAKPOINT) |
	       IS_ENABLED(CONFIG_OPTPROBES) * BIT(PROBESTAT_KPROBE_OPTIMIZED);
}

/* Prepares for the first function.  One more entry is for the site that marks uprobes' traps. */
static int init_functions(struct ps_session_functions *functions)
{
	/* One allocation, in which the bitmap follows the array. */
	functions->kretprobes = kvcalloc(PROBESTAT_MAX_FUNCTIONS + 1 + BITS_TO_LONGS(PID_MAX_LIMIT),
					 sizeof(long), GFP_KERNEL_ACCOUNT);
	if (!functions->kretprobes)
		return -ENOMEM;
	functions->exited_pids = (void *)&functions->kretprobes[PROBESTAT_MAX_FUNCTIONS + 1];
	static_branch_inc(&ps_probes_functions);
	return 0;
}

/* Registers the functions of @set at @sites.  Sets the error of each one that is refused. */
int ps_function_sites_add(struct ps_session *session, struct ps_site_set *set,
			  const struct probestat_site *sites)
{
	int max_instances;
	u32 i, action;

	if (!set->nr_sites)
		return 0;
	set->functions = kvcalloc(set->nr_sites, sizeof(*set->functions), GFP_KERNEL_ACCOUNT);
	if (!set->functions || (!session->functions.count && init_functions(&session->functions)))
		return -ENOMEM;
	session->functions.count += set->nr_sites;
	session->functions.nr_words = session->nr_words;
	max_instances = max(min_t(u32, MAX_SET_INSTANCES / set->nr_sites, MAX_FUNCTION_INSTANCES),
			    MIN_FUNCTION_INSTANCES);

	for (i = 0; i < set->nr_sites; i++) {
		struct ps_session_site *session_site = &set->sites[i].base;
		struct ps_function_site *site = &set->functions[i];

		set->sites[i].function = site;
		site->session_site = session_site;
		site->error = fatal_signal_pending(current) ?
				      -EINTR :
				      add_function(site, &sites[i], max_instances);
		session_site->mapped = !site->error;
		for (action = 0; !site->error && action < session_site->nr_active; action++)
			session->probes[session_site->actions[action].probe]->kprobe_kinds |=
				get_kprobe_kinds(&site->kretprobe.kp);
		cond_resched();
	}
	return 0;
}

/* The caller holds sites.lock, here and for ps_function_site_disable(). */
int ps_function_site_enable(struct ps_function_site *site)
{
	return site->error ?: enable_kretprobe(&site->kretprobe);
}

void ps_function_site_disable(struct ps_function_site *site)
{
	if (site->session && site->session->functions.nr_registered &&
	    !kprobe_disabled(&site->kretprobe.kp))
		disable_kretprobe(&site->kretprobe);
}

/* A calibration must measure one kind of kprobe, so waits until @kprobe has its final one. */
static void wait_for_optimizer(struct kprobe *kprobe)
{
	struct kprobe *optimizer;
	bool is_done;
	u32 i;

	for (i = 0; IS_ENABLED(CONFIG_OPTPROBES) && i < OPTIMIZER_TIMEOUT_MS; i++) {
		preempt_disable();
		optimizer = ps_kprobe_find_optimizer(kprobe);
		is_done = !optimizer || ps_optimizer_is_done(optimizer);
		preempt_enable();
		if (is_done)
			break;
		fsleep(USEC_PER_MSEC);
	}
}

/* Probes the uprobe core, so that what it calls does not count.  Without that probe, it counts. */
static void add_trap_site(struct ps_session *session)
{
	struct ps_function_site *site = kzalloc(sizeof(*site), GFP_KERNEL);

	session->functions.trap_site = site;
	if (!site)
		return;
	site->kretprobe.kp.symbol_name = "uprobe_notify_resume";
	register_function(session, site, 0, MAX_FUNCTION_INSTANCES);
}

static u32 count_missed_hits(const struct ps_function_site *site)
{
	/* The kprobe core increments both without a lock. */
	return data_race(site->kretprobe.nmissed + site->kretprobe.kp.nmissed);
}

/* For START: enables all functions of @session, and sets the error of those that fail. */
void ps_function_sites_start(struct ps_session *session)
{
	struct ps_function_site *site;
	struct ps_site_set *set;
	u32 i;

	if (!session->functions.count)
		return;
	for (i = 0; i < PROBESTAT_MAX_KEYS; i++)
		if (session->config.keys[i] == PROBESTAT_KEY_CALLER)
			ps_find_return_trampolines();
	mutex_lock(&session->sites.lock);
	list_for_each_entry(set, &session->sites.sets, node)
		if (set->file && !session->functions.trap_site)
			add_trap_site(session);
	for (i = 0; i < session->functions.nr_registered; i++) {
		site = get_site_at(session, i);
		site->has_fast_path = ps_kernel_fast_path_applies(site);
		if (site->is_run_by_uprobe_trap && session->functions.trap_site && !site->error)
			site->error = -EDEADLK;
		site->error = fatal_signal_pending(session->control.start_task) ?
				      -EINTR :
				      ps_function_site_enable(site);
		if (kprobe_gone(&site->kretprobe.kp))
			site->error = -ENOENT;
		cond_resched();
	}
	ps_refuse_handler_dependencies(session);
	for (i = 0; i < session->functions.nr_registered; i++) {
		site = get_site_at(session, i);
		if (site->session_site && site->session_site->flags & PROBESTAT_SITE_CALIBRATION)
			wait_for_optimizer(&site->kretprobe.kp);
		site->missed_count = count_missed_hits(site);
	}
	mutex_unlock(&session->sites.lock);
}

/* Adds what the kprobe core knows of @site to its probes: missed hits, and an unloaded module. */
static void collect_site(struct ps_function_site *site)
{
	const struct ps_session_site *session_site = site->session_site;
	u32 missed_count = count_missed_hits(site) - site->missed_count, i;

	if (!session_site || site->error)
		return;
	site->missed_count += missed_count;
	for (i = 0; i < session_site->nr_active; i++) {
		struct ps_probe *probe = site->session->probes[session_site->actions[i].probe];

		atomic64_add(missed_count, &probe->missed);
		if (kprobe_gone(&site->kretprobe.kp))
			atomic_or(PROBESTAT_STATUS_UNLOADED, &probe->incomplete_flags);
	}
}

/* Replays the logs of all threads of @session.  The caller need not hold control.lock. */
void ps_function_sites_replay_logs(struct ps_session *session)
{
	struct ps_thread *thread;

	/* The count changes only while the session has no threads. */
	if (!data_race(session->functions.count))
		return;
	mutex_lock(&session->threads.lock);
	list_for_each_entry(thread, &session->threads.list, node) {
		ps_kernel_log_replay(thread);
		cond_resched();
	}
	mutex_unlock(&session->threads.lock);
}

/* Brings the statistics of the kernel functions up to date.  The caller holds control.lock. */
void ps_function_sites_collect(struct ps_session *session)
{
	u32 i;

	if (!session->functions.count || session->control.state != PS_RUNNING)
		return;
	for (i = 0; i < session->functions.nr_registered; i++)
		collect_site(get_site_at(session, i));
	ps_function_sites_replay_logs(session);
}

/* For STOP.  No handler is running when this returns. */
void ps_function_sites_remove(struct ps_session *session)
{
	ps_function_sites_collect(session);
	mutex_lock(&session->sites.lock);
	/* One call, since each waits for a grace period. */
	unregister_kretprobes(session->functions.kretprobes, session->functions.nr_registered);
	session->functions.nr_registered = 0;
	mutex_unlock(&session->sites.lock);
}

void ps_function_sites_free(struct ps_session *session)
{
	if (session->functions.count)
		static_branch_dec(&ps_probes_functions);
	kvfree(session->functions.kretprobes);
	kfree(session->functions.trap_site);
}

int ps_run_calibration(struct probestat_calibration *args)
{
	calibration_function_t call_leaf;
	u32 i;

	if (args->kprobe >= PROBESTAT_NR_KPROBES)
		return -EINVAL;
	call_leaf = get_calibration_function(PROBESTAT_CALIBRATION_CALLER(args->kprobe));
	args->out_length = PS_CALIBRATION_LENGTH;
	for (i = 0; i < args->count && !fatal_signal_pending(current); i++) {
		call_leaf();
		ps_call_baseline_leaf();
		/* So that the calls do not depend on a worker, nor have one run inside them. */
		ps_begin_own_work();
		ps_replay_own_logs();
		ps_end_own_work();
		cond_resched();
	}
	return i < args->count ? -EINTR : 0;
}
