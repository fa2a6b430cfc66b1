// SPDX-License-Identifier: GPL-2.0
#include <linux/bsearch.h>
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "arch/arch.h"
#include "function_site.h"
#include "handler/fast_path.h"
#include "handler/kprobe_handler.h"
#include "handler/window.h"
#include "lib/fetch.h"
#include "lib/sync.h"
#include "lib/user_array.h"
#include "site_set.h"
#include "task/session_kprobes.h"
#include "types/function_site.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/site_set.h"
#include "uprobe/debugger.h"
#include "uprobe/file_table.h"
#include "uprobe/file_version.h"
#include "uprobe/incomplete.h"
#include "uprobe/site.h"

#define ACTION_FLAGS (2 * PROBESTAT_ACTION_FRAME_INDIRECT - 1)
#define SITE_FLAGS (PROBESTAT_SITE_NO_EMULATE | PROBESTAT_SITE_TRIAL)

static bool matches_probe_kind(const struct probestat_action *action, const struct ps_probe *probe)
{
	switch (action->kind) {
	case PROBESTAT_ACTION_POINT:
		return probe->kind == PROBESTAT_PROBE_POINT;
	case PROBESTAT_ACTION_BEGIN:
	case PROBESTAT_ACTION_RESUME:
		return probe->kind == PROBESTAT_PROBE_SPAN;
	default:
		return probe->kind <= PROBESTAT_PROBE_POINT;
	}
}

static bool needs_frame(const struct probestat_action *action)
{
	return action->kind != PROBESTAT_ACTION_POINT && action->kind != PROBESTAT_ACTION_HOLD &&
	       !(action->flags & PROBESTAT_ACTION_THREAD);
}

/* Clears the fields of a kernel function's @action that have no meaning there. */
static void reduce_action(struct probestat_action *action)
{
	*action = (struct probestat_action){
		.kind = action->kind,
		.probe = action->probe,
		.fetch = action->fetch,
	};
}

static int check_action(const struct ps_session *session, const struct ps_site_set *set,
			const struct probestat_action *action, u32 nr_fetch)
{
	const struct ps_probe *probe;
	struct ps_program program;

	if (action->flags & ~ACTION_FLAGS)
		return -EOPNOTSUPP;
	if (action->kind >= PROBESTAT_NR_ACTIONS || action->probe >= session->nr_probes ||
	    !ps_program_fits(action->fetch, nr_fetch))
		return -EINVAL;
	if (action->frame_reg == PROBESTAT_NO_FRAME ? needs_frame(action) :
						      !ps_reg_is_valid(action->frame_reg))
		return -EINVAL;
	if (action->flags & PROBESTAT_ACTION_FRAME_INDIRECT && !set->file)
		return -EINVAL;
	if (action->flags & PROBESTAT_ACTION_THREAD && action->kind != PROBESTAT_ACTION_BEGIN &&
	    action->kind != PROBESTAT_ACTION_END && action->kind != PROBESTAT_ACTION_HOLD)
		return -EINVAL;
	if (action->flags & PROBESTAT_ACTION_TARGET_REG &&
	    (action->distance != (u8)action->distance || !ps_reg_is_valid(action->distance)))
		return -EINVAL;
	if (!set->file && action->kind != PROBESTAT_ACTION_POINT &&
	    !(set->has_functions && action->kind == PROBESTAT_ACTION_ENTER))
		return -EINVAL;

	probe = session->probes[action->probe];
	if (!matches_probe_kind(action, probe) ||
	    (action->kind == PROBESTAT_ACTION_ENTER && probe->shares_total))
		return -EINVAL;
	program = (struct ps_program){ set->fetch + action->fetch.first, action->fetch.count };
	return ps_fetch_check(&program, &probe->layout, session->nr_counters, false);
}

static int check_site(const struct ps_site_set *set, const struct probestat_site *site)
{
	u64 size = set->file ? i_size_read(file_inode(set->file)) : U32_MAX;

	if (site->flags & ~(set->has_functions ? PROBESTAT_SITE_CALIBRATION : SITE_FLAGS))
		return -EOPNOTSUPP;
	if (set->has_functions)
		return site->offset > (site->symbol ? U32_MAX : ULONG_MAX) ? -EINVAL : 0;
	size = min_t(u64, size, ULONG_MAX);
	if (site->offset >= size || site->semaphore >= size || site->semaphore % sizeof(short))
		return -EINVAL;
	return set->file && site->offset % UPROBE_SWBP_INSN_SIZE ? -EINVAL : 0;
}

/* Derives from the actions of @session_site what its windows need to know. */
static void classify_actions(struct ps_session_site *session_site)
{
	const struct probestat_action *action;

	for (action = session_site->actions;
	     action < session_site->actions + session_site->nr_actions; action++) {
		struct ps_probe *probe = session_site->session->probes[action->probe];

		session_site->detects_unwinding |= action->kind == PROBESTAT_ACTION_CANCEL &&
						   !action->copy;
		probe->has_loops |= action->kind == PROBESTAT_ACTION_LOOP;
		probe->needs_worker |= !session_site->file || session_site->semaphore;
	}
}

static int init_sites(struct ps_session *session, struct ps_site_set *set,
		      const struct probestat_site *sites, u32 nr_actions)
{
	const struct probestat_action *actions = set->actions;
	struct ps_requested_site *requested;
	int err;

	for (requested = set->sites; requested < ps_site_set_get_end(set); requested++) {
		err = sites->nr_actions > nr_actions ? -EINVAL : check_site(set, sites);
		if (err)
			return err;
		requested->base = (struct ps_session_site){
			.actions = actions,
			.nr_active = sites->nr_actions,
			.nr_actions = sites->nr_actions,
			.fetch = set->fetch,
			.session = session,
			.file = set->file,
			.offset = sites->offset,
			.semaphore = set->has_functions ? 0 : sites->semaphore,
			.flags = sites->flags,
		};
		while (requested->base.nr_active &&
		       actions[requested->base.nr_active - 1].kind == PROBESTAT_ACTION_HOLD)
			requested->base.nr_active--;
		ps_fast_path_classify_site(&requested->base);
		classify_actions(&requested->base);
		actions += sites->nr_actions;
		nr_actions -= sites->nr_actions;
		sites++;
	}
	return nr_actions ? -EINVAL : 0;
}

static int compare_offsets(const void *a, const void *b)
{
	const struct ps_requested_site *left = a, *right = b;

	return (left->base.offset > right->base.offset) - (left->base.offset < right->base.offset);
}

static bool has_ascending_offsets(const struct ps_site_set *set)
{
	u32 i;

	for (i = 1; i < set->nr_sites; i++)
		if (set->sites[i - 1].base.offset >= set->sites[i].base.offset)
			return false;
	return true;
}

/* Sorts the sites of @set by offset.  Returns -EEXIST if @session would have an offset twice. */
static int check_unique(const struct ps_session *session, struct ps_site_set *set)
{
	const struct ps_requested_site *requested;
	const struct ps_site_set *other;

	/* sort() is a heapsort, which is as slow for the sorted sites of a plan. */
	if (!has_ascending_offsets(set))
		sort(set->sites, set->nr_sites, sizeof(*requested), compare_offsets, NULL);
	if (!has_ascending_offsets(set))
		return -EEXIST;

	list_for_each_entry(other, &session->sites.sets, node) {
		if (ps_site_set_get_inode(other) != ps_site_set_get_inode(set) ||
		    other->has_functions)
			continue;
		for (requested = set->sites; requested < ps_site_set_get_end(set); requested++)
			if (bsearch(requested, other->sites, other->nr_sites, sizeof(*requested),
				    compare_offsets))
				return -EEXIST;
		cond_resched();
	}
	return 0;
}

static int get_site_file(struct ps_session *session, struct ps_site_set *set,
			 const struct probestat_sites *args)
{
	set->has_functions = args->flags & PROBESTAT_SITES_FUNCTIONS;
	if (args->flags && (args->fd != -1 || !(args->flags & PROBESTAT_SITES_KERNEL)))
		return -EINVAL;
	if (args->flags)
		return set->has_functions ? ps_function_sites_check(session, set->nr_sites) :
					    ps_kernel_sites_check(session);

	set->file = fget(args->fd);
	if (!set->file || !(set->file->f_mode & FMODE_READ))
		return -EBADF;
	return d_is_reg(set->file->f_path.dentry) ? 0 : -EINVAL;
}

/* Records or compares the hash of each page with a site.  Ignores a page that cannot be read. */
static int check_pages(struct ps_site_set *set)
{
	int err = ps_file_version_check(set->version, set->file, 0);
	struct ps_requested_site *requested;
	u64 last_index = 0;

	for (requested = set->sites; requested < ps_site_set_get_end(set); requested++) {
		requested->base.version = set->version;
		if (err == -ESTALE || err == -ENOMEM ||
		    requested->base.offset >> PAGE_SHIFT == last_index)
			continue;
		last_index = requested->base.offset >> PAGE_SHIFT;
		err = ps_file_version_check(set->version, set->file, requested->base.offset);
		cond_resched();
	}
	return err == -ESTALE || err == -ENOMEM ? err : 0;
}

static int open_version(struct ps_site_set *set)
{
	ps_file_version_put(set->version);
	set->version = ps_file_version_open(set->file);
	return set->version ? check_pages(set) : -ENOMEM;
}

/* Records the contents and the name that the file has now. */
static int record_file(struct ps_site_set *set)
{
	int err;

	if (!set->file)
		return 0;
	err = open_version(set);
	/* The version was that of another session, from before the file was overwritten. */
	if (err == -ESTALE)
		err = open_version(set);
	if (err == -ENOMEM)
		return err;
	/*
	 * Not left to START: a concurrent mmap() can keep an unregistered uprobe in the core's
	 * tree, for the next registration to reuse.  The caller's own mmap() for START waits for
	 * that one.
	 */
	ps_sites_flush_eviction();
	return ps_file_name_record(&set->name, set->file);
}

static int fill_site_set(struct ps_session *session, struct ps_site_set *set,
			 const struct probestat_sites *args, const struct probestat_site *sites)
{
	void *copy;
	int err;
	u32 i;

	err = get_site_file(session, set, args);
	if (err)
		return err;
	copy = ps_copy_user_array(&args->actions, sizeof(*set->actions),
				  PROBESTAT_MAX_ACTIONS - session->control.action_count);
	if (IS_ERR(copy))
		return PTR_ERR(copy);
	set->actions = copy;
	copy = ps_copy_user_array(&args->fetch, sizeof(*set->fetch), PROBESTAT_MAX_ACTIONS);
	if (IS_ERR(copy))
		return PTR_ERR(copy);
	set->fetch = copy;

	for (i = 0; i < args->actions.count; i++) {
		if (set->has_functions)
			reduce_action(&set->actions[i]);
		err = check_action(session, set, &set->actions[i], args->fetch.count);
		if (err)
			return err;
		cond_resched();
	}
	err = init_sites(session, set, sites, args->actions.count);
	if (err)
		return err;
	if (set->has_functions)
		return ps_function_sites_add(session, set, sites);
	return check_unique(session, set) ?: record_file(set);
}

static void free_site_set(struct ps_site_set *set)
{
	ps_file_version_put(set->version);
	kfree(set->name.path);
	if (set->file)
		fput(set->file);
	kvfree(set->actions);
	kvfree(set->fetch);
	kvfree(set->functions);
	kvfree(set);
}

static struct ps_probe *get_action_probe(const struct ps_requested_site *requested, u32 action)
{
	return requested->base.session->probes[requested->base.actions[action].probe];
}

/* Disables the probes of @requested for good, unless @err is 0.  Returns @err. */
static int fail_site(const struct ps_requested_site *requested, int err)
{
	u32 i;

	for (i = 0; err && i < requested->base.nr_actions; i++) {
		struct ps_probe *probe = get_action_probe(requested, i);

		if (probe->error)
			continue;
		ps_window_abort(requested->base.session, probe);
		probe->error = err;
		probe->error_offset = requested->base.offset;
	}
	return err;
}

int ps_site_set_add(struct ps_session *session, const struct probestat_sites *args)
{
	struct probestat_site *sites;
	struct ps_site_set *set;
	int err;
	u32 i;

	if (args->flags & ~(PROBESTAT_SITES_KERNEL | PROBESTAT_SITES_FUNCTIONS))
		return -EOPNOTSUPP;
	err = args->reserved ? -EINVAL : ps_session_prepare(session, PS_TARGETED);
	if (err)
		return err;

	sites = ps_copy_user_array(&args->sites, sizeof(*sites),
				   PROBESTAT_MAX_SITES - session->control.site_count);
	if (IS_ERR(sites))
		return PTR_ERR(sites);
	set = kvzalloc(struct_size(set, sites, args->sites.count),
		       GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!set) {
		err = -ENOMEM;
		goto out;
	}
	set->nr_sites = args->sites.count;
	err = fill_site_set(session, set, args, sites);
	if (err) {
		free_site_set(set);
		goto out;
	}

	for (i = 0; set->has_functions && i < set->nr_sites; i++)
		fail_site(&set->sites[i], set->functions[i].error);
	session->control.site_count += args->sites.count;
	session->control.action_count += args->actions.count;
	list_add_tail(&set->node, &session->sites.sets);
out:
	kvfree(sites);
	return err;
}

void ps_site_sets_free(struct ps_session *session)
{
	struct ps_site_set *set, *next;

	list_for_each_entry_safe(set, next, &session->sites.sets, node)
		free_site_set(set);
	ps_function_sites_free(session);
}

typedef int site_visitor(struct ps_requested_site *requested);

/* Calls @visit for each requested site of @session, and returns the first error. */
static int visit_sites_locked(struct ps_session *session, site_visitor *visit)
{
	struct ps_requested_site *requested;
	struct ps_site_set *set;
	int err = 0, result;

	lockdep_assert_held(&session->sites.lock);

	list_for_each_entry(set, &session->sites.sets, node) {
		for (requested = set->sites; requested < ps_site_set_get_end(set); requested++) {
			result = visit(requested);
			err = err ?: result;
			cond_resched();
		}
	}
	return err;
}

static int visit_sites(struct ps_session *session, site_visitor *visit)
{
	int err;

	mutex_lock(&session->sites.lock);
	err = visit_sites_locked(session, visit);
	mutex_unlock(&session->sites.lock);
	return err;
}

static void decode_sites(struct ps_site_set *set)
{
	struct ps_requested_site *requested;
	struct ps_code_buffer buffer = {};

	for (requested = set->sites; requested < ps_site_set_get_end(set); requested++) {
		requested->decode_error = ps_site_decode_buffered(set->file, requested->base.offset,
								  &buffer, &requested->base.insn);
		cond_resched();
	}
}

static int arm_site(struct ps_requested_site *requested)
{
	int err = requested->decode_error;

	/* ps_function_sites_start() has armed it. */
	if (requested->function)
		return fail_site(requested, requested->function->error);
	if (!ps_session_site_is_needed(&requested->base)) {
		if (!requested->base.session->is_scheduled || !requested->base.file)
			return 0;
		/* Start parked, so that the kernel checks the instruction now. */
		atomic_set(&requested->base.waiter_count, -1);
	}
	if (fatal_signal_pending(requested->base.session->control.start_task))
		err = -EINTR;
	if (!err)
		err = requested->base.file ? ps_session_site_arm(&requested->base) :
					     ps_kernel_site_arm(requested);
	/* Not an error of the site: ps_site_sets_check_files() reports the changed file. */
	if (err && requested->base.file && ps_file_version_has_changed(requested->base.version))
		return 0;
	return fail_site(requested, err);
}

static int refresh_site(struct ps_requested_site *requested)
{
	return requested->base.site ? ps_session_site_refresh(&requested->base) : 0;
}

static int disarm_kernel_site(struct ps_requested_site *requested)
{
	if (requested->kernel_site)
		ps_kernel_site_disarm(requested);
	else if (requested->function)
		ps_function_site_disable(requested->function);
	return 0;
}

static int disarm_site(struct ps_requested_site *requested)
{
	if (requested->base.site)
		ps_session_site_disarm(&requested->base);
	return disarm_kernel_site(requested);
}

static int sweep_site(struct ps_requested_site *requested)
{
	if (ps_session_site_is_needed(&requested->base))
		return 0;
	if (!requested->base.site || !requested->base.session->is_scheduled)
		return disarm_site(requested);
	ps_session_site_sweep(&requested->base, ps_session_site_is_needed);
	return 0;
}

static int sweep_unparkable_site(struct ps_requested_site *requested)
{
	return !requested->base.file || requested->base.semaphore ? sweep_site(requested) : 0;
}

static bool is_arming(const struct ps_probe *probe)
{
	return probe && ps_window_get_state(&probe->window) == PS_WINDOW_ARMING;
}

/* Unparks @requested if a probe that is being enabled needs it, or last returned to it. */
static int unpark_site(struct ps_requested_site *requested)
{
	struct ps_session_site *session_site = &requested->base;
	bool is_needed = is_arming(READ_ONCE(session_site->waiter_probe)) ||
			 (session_site->detects_unwinding &&
			  ps_session_site_is_needed(session_site));
	int err = 0;
	u32 i;

	for (i = 0; i < session_site->nr_actions && !is_needed; i++)
		is_needed = is_arming(get_action_probe(requested, i));
	if (is_needed && session_site->site)
		err = ps_session_site_unpark(session_site);
	else if (is_needed && requested->function)
		err = ps_function_site_enable(requested->function);
	else if (is_needed && !session_site->file && !requested->kernel_site)
		err = ps_kernel_site_arm(requested);

	for (i = 0; err && i < session_site->nr_actions; i++)
		if (is_arming(get_action_probe(requested, i)))
			ps_window_abort(session_site->session, get_action_probe(requested, i));
	return err;
}

static int arm_sites(struct ps_session *session)
{
	ps_function_sites_start(session);
	if (visit_sites(session, arm_site))
		return visit_sites(session, sweep_site);
	return session->functions.count ? visit_sites(session, sweep_unparkable_site) : 0;
}

static int refresh_sites(struct ps_session *session)
{
	return visit_sites(session, refresh_site);
}

/* Arms all sites.  One that cannot be armed disables its probes, but does not fail START. */
void ps_site_sets_arm(struct ps_session *session)
{
	struct ps_site_set *set;

	/* The kernel would decode 64-bit code as 32-bit if it met it first in such a process. */
	if (!in_compat_syscall())
		WRITE_ONCE(session->control.trial_mm, current->mm);
	session->control.start_task = current;
	list_for_each_entry(set, &session->sites.sets, node) {
		if (!set->file)
			continue;
		decode_sites(set);
		/* What was decoded must be what ADD_SITES recorded. */
		check_pages(set);
	}
	ps_site_sets_check_files(session);
	ps_debuggers_update();
	/* The first uprobe waits for a grace period, which covers the patching of kernel text. */
	ps_run_concurrently(session, arm_sites, ps_session_kprobes_acquire);
	WRITE_ONCE(session->control.trial_mm, NULL);
}

/* Inserts the breakpoints of the armed sites into targets that were added after START. */
int ps_site_sets_refresh(struct ps_session *session)
{
	ps_debuggers_update();
	return ps_run_on_worker(session, refresh_sites);
}

void ps_site_sets_disarm_kernel(struct ps_session *session)
{
	ps_function_sites_remove(session);
	visit_sites(session, disarm_kernel_site);
}

void ps_site_sets_disarm(struct ps_session *session)
{
	visit_sites(session, disarm_site);
}

/* For a worker: arms the sites of the probes that are in PS_WINDOW_ARMING. */
void ps_site_sets_unpark(struct ps_session *session)
{
	visit_sites(session, unpark_site);
}

/* For a worker: disarms unneeded sites.  Without @all_sites, only those handlers cannot park. */
void ps_site_sets_sweep(struct ps_session *session, bool all_sites)
{
	visit_sites(session, all_sites ? sweep_site : sweep_unparkable_site);
}

static void check_file(struct ps_site_set *set)
{
	const struct ps_requested_site *requested;
	u32 flags = 0;

	if (ps_file_version_check(set->version, set->file, 0) == -ESTALE)
		flags |= PROBESTAT_STATUS_FILE_CHANGED;
	if (ps_file_is_replaced(&set->name, set->file, set->version->inode))
		flags |= PROBESTAT_STATUS_FILE_REPLACED;
	if (!(flags & ~set->file_flags))
		return;
	set->file_flags |= flags;
	for (requested = set->sites; requested < ps_site_set_get_end(set); requested++)
		ps_session_site_mark_incomplete(&requested->base, flags);
}

/* Updates the incomplete_flags of the probes from their files.  For an ioctl's caller only. */
void ps_site_sets_check_files(struct ps_session *session)
{
	struct ps_site_set *set;
	unsigned int i;
	u64 code;

	list_for_each_entry(set, &session->sites.sets, node)
		if (set->file)
			check_file(set);

	for (i = 0; i < ARRAY_SIZE(session->unhandled_traps); i++) {
		code = atomic64_xchg(&session->unhandled_traps[i], 0);
		list_for_each_entry(set, &session->sites.sets, node)
			if (code && set->file)
				ps_mark_copied_sites(set, code);
	}
}

/* Sets a bit in @probes for each one that has a site in code that a target has mapped. */
void ps_site_sets_find_mapped(struct ps_session *session, unsigned long *probes)
{
	const struct ps_requested_site *requested;
	const struct ps_site_set *set;
	u32 i;

	if (session->control.state == PS_RUNNING)
		ps_site_sets_check_files(session);
	list_for_each_entry(set, &session->sites.sets, node)
		for (requested = set->sites; requested < ps_site_set_get_end(set); requested++)
			for (i = 0;
			     READ_ONCE(requested->base.mapped) && i < requested->base.nr_actions;
			     i++)
				/* A CANCEL can be in another file than the probe's own code. */
				if (requested->base.actions[i].kind != PROBESTAT_ACTION_CANCEL)
					__set_bit(requested->base.actions[i].probe, probes);
}
