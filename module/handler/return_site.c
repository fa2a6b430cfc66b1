// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/ktime.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "fast_path.h"
#include "compat/shadow_stack.h"
#include "hit.h"
#include "lib/address_set.h"
#include "lib/budget.h"
#include "lib/sync.h"
#include "lib/user_memory.h"
#include "return_site.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/site_set.h"
#include "types/span.h"
#include "types/thread.h"
#include "uprobe/file_table.h"
#include "uprobe/file_version.h"
#include "uprobe/site.h"
#include "window.h"

/* The budget that is charged for an entry in thread->return_site_permits. */
#define PERMIT_BYTES 64

/**
 * struct ps_return_site - a site that exists only because a tail call returns to it
 * @base: has no actions, and a non-zero return_site_id.  Holds a reference to its file and version.
 * @node: in return_sites.armed or return_sites.failed of the session
 */
struct ps_return_site {
	struct ps_session_site base;
	struct list_head node;
};

static int grant_permit(struct ps_thread *thread, unsigned long return_site_id)
{
	struct ps_budget *budget = &thread->session->budget;
	int err = -ENOMEM;

	if (xa_load(&thread->return_site_permits, return_site_id))
		return 0;
	if (atomic_long_add_return(PERMIT_BYTES, &budget->bytes) <= budget->max_bytes)
		err = xa_insert(&thread->return_site_permits, return_site_id, xa_mk_value(1),
				GFP_KERNEL);
	if (err)
		atomic_long_sub(PERMIT_BYTES, &budget->bytes);
	return err == -EBUSY ? 0 : err;
}

static void revoke_permit(struct ps_thread *thread, unsigned long return_site_id)
{
	if (xa_erase(&thread->return_site_permits, return_site_id))
		atomic_long_sub(PERMIT_BYTES, &thread->session->budget.bytes);
}

/* Unpins the previous site of @thread.  The caller has counted a waiter in any @session_site. */
static void set_pinned_site(struct ps_thread *thread, struct ps_session_site *session_site)
{
	struct ps_session_site *previous = xchg(&thread->return_site_request.pinned_site,
						session_site);

	if (previous)
		atomic_dec_return_release(&previous->waiter_count);
}

static void free_return_sites(struct list_head *return_sites)
{
	struct ps_return_site *return_site, *next;

	synchronize_srcu_expedited(&ps_srcu);
	list_for_each_entry_safe(return_site, next, return_sites, node) {
		ps_file_version_put(return_site->base.version);
		fput(return_site->base.file);
		kfree(return_site);
	}
}

static int create_return_site(struct ps_thread *thread, struct file *file, u64 offset,
			      const struct ps_insn *insn)
{
	struct ps_session *session = thread->session;
	struct ps_return_site *return_site;
	int err;

	/* A registration that fails is slow for the whole system, so each is tried once. */
	list_for_each_entry(return_site, &session->return_sites.failed, node)
		if (return_site->base.offset == offset &&
		    file_inode(return_site->base.file) == file_inode(file) &&
		    !ps_file_version_has_changed(return_site->base.version))
			return -EOPNOTSUPP;
	if (session->return_sites.count == PROBESTAT_MAX_LANDINGS)
		return -ENOSPC;
	file = ps_file_reopen(file);
	if (IS_ERR(file))
		return PTR_ERR(file);
	return_site = kzalloc(sizeof(*return_site), GFP_KERNEL);
	if (return_site)
		return_site->base.version = ps_file_version_open(file);
	if (!return_site || !return_site->base.version) {
		kfree(return_site);
		fput(file);
		return -ENOMEM;
	}
	return_site->base.session = session;
	return_site->base.file = file;
	return_site->base.offset = offset;
	return_site->base.insn = *insn;
	return_site->base.waiter_probe = thread->return_site_request.probe;
	ps_fast_path_classify_site(&return_site->base);
	atomic_set(&return_site->base.waiter_count, 1);
	return_site->base.return_site_id = ++session->return_sites.last_id;
	session->return_sites.count++;

	err = grant_permit(thread, return_site->base.return_site_id) ?:
		      ps_session_site_arm(&return_site->base);
	if (err)
		revoke_permit(thread, return_site->base.return_site_id);
	else
		set_pinned_site(thread, &return_site->base);
	list_add(&return_site->node,
		 err ? &session->return_sites.failed : &session->return_sites.armed);
	return err;
}

static int unpark_and_pin_site(struct ps_thread *thread, struct ps_session_site *session_site)
{
	int err;

	do {
		err = ps_session_site_unpark(session_site);
		if (err)
			return err;
	} while (!atomic_inc_unless_negative(&session_site->waiter_count));
	set_pinned_site(thread, session_site);
	return 0;
}

/* Ensures that @session_site, which may be parked, has a breakpoint in the process of @thread. */
static int reuse_site(struct ps_thread *thread, struct ps_session_site *session_site)
{
	unsigned long return_site_id = session_site->return_site_id;
	int err;

	WRITE_ONCE(session_site->waiter_probe, thread->return_site_request.probe);
	if (!return_site_id)
		return unpark_and_pin_site(thread, session_site);
	err = grant_permit(thread, return_site_id) ?: ps_session_site_refresh(session_site);
	if (!err)
		err = unpark_and_pin_site(thread, session_site);
	if (err)
		revoke_permit(thread, return_site_id);
	return err;
}

/* A handler cannot register a uprobe: the core may wait for all handlers to finish. */
static void register_return_site(struct work_struct *work)
{
	struct ps_thread *thread = container_of(work, struct ps_thread, return_site_request.work);
	struct ps_return_site_request *request = &thread->return_site_request;
	struct ps_session *session = thread->session;
	struct ps_session_site *session_site;
	int err;

	mutex_lock(&session->return_sites.lock);
	session_site = ps_find_session_site(session, request->file, request->offset);
	if (session_site)
		err = reuse_site(thread, session_site);
	else
		err = create_return_site(thread, request->file, request->offset, &request->insn);
	mutex_unlock(&session->return_sites.lock);

	fput(request->file);
	request->error = err;
	complete(&request->done);
}

/*
 * Has a worker arm a return site at @offset in @file, and returns whether it did.  After a timeout,
 * the worker may still be running.
 */
static bool request_return_site(struct ps_thread *thread, struct ps_probe *probe, struct file *file,
				u64 offset, const struct ps_insn *insn)
{
	struct ps_return_site_request *request = &thread->return_site_request;
	u64 start_time = ktime_get_ns();
	long remaining_jiffies;

	if (request->file && !try_wait_for_completion(&request->done))
		return false;
	request->file = get_file(file);
	request->offset = offset;
	request->insn = *insn;
	request->probe = probe;
	queue_work(ps_workqueue, &request->work);

	/* A task that waits for thread->lock may hold a lock that the worker needs. */
	mutex_unlock(&thread->lock);
	remaining_jiffies = wait_for_completion_killable_timeout(&request->done, PS_WORKER_TIMEOUT);
	mutex_lock(&thread->lock);
	atomic64_add(ktime_get_ns() - start_time, &thread->session->windows.arming_ns);
	if (remaining_jiffies <= 0)
		return false;
	request->file = NULL;
	return !request->error;
}

/*
 * Finding the file at an address takes mmap_lock, so a thread caches the addresses that it found
 * armed.  An entry is valid while the breakpoint is present, unless sites can be parked.
 */
static void cache_address(const struct ps_thread *thread, struct ps_address_set *cache,
			  unsigned long address)
{
	if (!thread->session->is_scheduled)
		ps_address_set_add(cache, address, &thread->session->budget);
}

static __always_inline bool is_address_cached(const struct ps_address_set *cache,
					      unsigned long address)
{
	return ps_address_set_contains(cache, address) && ps_has_breakpoint(address);
}

/* Whether @thread knows that a tail call to @target, with @return_address, will end in a hit. */
noinline __flatten bool ps_return_site_is_cached(const struct ps_thread *thread,
						 unsigned long return_address, unsigned long target)
{
	return is_address_cached(&thread->armed_returns, return_address) ||
	       is_address_cached(&thread->armed_entries, target);
}

/*
 * Returns the session's site at @address, where @span returns, if it is armed in this process.
 * In a scheduled session, counts @span in its waiter_count.
 */
static struct ps_session_site *acquire_return_site(struct ps_thread *thread, struct ps_span *span,
						   unsigned long address, struct file *file,
						   u64 offset)
{
	struct ps_session_site *session_site = ps_find_session_site(thread->session, file, offset);

	if (!session_site || !READ_ONCE(session_site->site))
		return NULL;
	/*
	 * Another thread may have requested it.  A permit keeps the breakpoint from being removed.
	 */
	if (session_site->return_site_id &&
	    !xa_load(&thread->return_site_permits, session_site->return_site_id) &&
	    (!ps_has_breakpoint(address) || grant_permit(thread, session_site->return_site_id)))
		return NULL;
	if (thread->session->is_scheduled) {
		if (!atomic_inc_unless_negative(&session_site->waiter_count))
			return NULL;
		span->return_site = session_site;
		WRITE_ONCE(session_site->waiter_probe, span->probe);
	}
	return session_site;
}

/* Whether the code at @address starts with a probe's ENTER, and so has its own exits probed. */
static bool is_probed_entry(struct ps_session *session, unsigned long address)
{
	struct ps_session_site *session_site;
	struct file *file;
	u64 offset;
	u32 i;

	/* In a scheduled session, those exits could be parked before the call returns. */
	if (!address || session->is_scheduled)
		return false;
	file = ps_find_code_file(address, &offset);
	if (!file)
		return false;
	session_site = ps_find_session_site(session, file, offset);
	fput(file);

	for (i = 0; session_site && i < session_site->nr_active; i++)
		if (session_site->actions[i].kind == PROBESTAT_ACTION_ENTER &&
		    ps_probe_is_enabled(session->probes[session_site->actions[i].probe]))
			return true;
	return false;
}

static bool can_probe_return_address(const struct ps_session *session, struct file *file,
				     u64 offset, struct ps_insn *insn)
{
	return ps_file_may_retain(session, file) && !ps_site_decode(file, offset, insn) &&
	       (!insn->is_call || ps_can_probe_calls());
}

/*
 * Ensures that the end of the tail call of @span causes a hit: arms a uprobe at
 * span->return_address unless span->target is a probed function.  Returns false if it cannot.
 */
bool ps_return_site_ensure_armed(struct ps_hit *hit, struct ps_span *span)
{
	struct ps_thread *thread = hit->thread;
	unsigned long address = span->return_address;
	struct ps_insn insn;
	struct file *file;
	bool armed;
	u64 offset;

	hit->is_uncalibrated = true;
	if (span->return_site || ps_return_site_is_cached(thread, address, span->target))
		return true;
	address = ps_skip_rewritten_nop(address);
	if (ps_return_site_is_cached(thread, address, 0))
		return true;
	if (is_probed_entry(hit->session, span->target)) {
		cache_address(thread, &thread->armed_entries, span->target);
		return true;
	}
	if (!address || address == thread->return_site_request.refused ||
	    address % UPROBE_SWBP_INSN_SIZE)
		return false;
	file = ps_find_code_file(address, &offset);
	if (!file)
		return false;

	armed = acquire_return_site(thread, span, address, file, offset);
	if (!armed && can_probe_return_address(hit->session, file, offset, &insn) &&
	    request_return_site(thread, span->probe, file, offset, &insn))
		armed = acquire_return_site(thread, span, address, file, offset);
	else if (!armed && !thread->return_site_request.file)
		thread->return_site_request.refused = address;
	set_pinned_site(thread, NULL);
	fput(file);
	if (armed)
		cache_address(thread, &thread->armed_returns, address);
	return armed;
}

void ps_return_site_release(struct ps_span *span)
{
	atomic_dec_return_release(&span->return_site->waiter_count);
	span->return_site = NULL;
}

/* Unparks the return sites of the probes that are being enabled, so that no tail call waits. */
void ps_return_sites_unpark(struct ps_session *session)
{
	struct ps_return_site *return_site;

	mutex_lock(&session->return_sites.lock);
	list_for_each_entry(return_site, &session->return_sites.armed, node)
		if (ps_window_get_state(&READ_ONCE(return_site->base.waiter_probe)->window) ==
		    PS_WINDOW_ARMING)
			ps_session_site_unpark(&return_site->base);
	mutex_unlock(&session->return_sites.lock);
}

/* Removes the breakpoints of the return sites at which no tail call is waiting. */
void ps_return_sites_sweep(struct ps_session *session)
{
	struct ps_return_site *return_site;

	mutex_lock(&session->return_sites.lock);
	list_for_each_entry(return_site, &session->return_sites.armed, node)
		ps_session_site_sweep(&return_site->base, ps_session_site_is_needed);
	mutex_unlock(&session->return_sites.lock);
}

/* The session has no threads left. */
void ps_return_sites_remove(struct ps_session *session)
{
	struct ps_return_site *return_site;

	mutex_lock(&session->return_sites.lock);
	list_for_each_entry(return_site, &session->return_sites.armed, node)
		ps_session_site_disarm(&return_site->base);
	mutex_unlock(&session->return_sites.lock);
}

/* Starts with an SRCU grace period. */
void ps_return_sites_free(struct ps_session *session)
{
	list_splice(&session->return_sites.failed, &session->return_sites.armed);
	free_return_sites(&session->return_sites.armed);
}

void ps_return_sites_init_thread(struct ps_thread *thread)
{
	xa_init(&thread->return_site_permits);
	INIT_WORK(&thread->return_site_request.work, register_return_site);
	init_completion(&thread->return_site_request.done);
}

/* Revokes the permits of @thread, which is not in a handler or is waiting there for its worker. */
void ps_return_sites_revoke(struct ps_thread *thread)
{
	unsigned long return_site_id;
	void *entry;

	flush_work(&thread->return_site_request.work);
	set_pinned_site(thread, NULL);
	thread->return_site_request.refused = 0;
	ps_address_set_clear(&thread->armed_returns, &thread->session->budget);
	ps_address_set_clear(&thread->armed_entries, &thread->session->budget);
	xa_for_each(&thread->return_site_permits, return_site_id, entry)
		revoke_permit(thread, return_site_id);
}
