// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/rhashtable.h>
#include <linux/slab.h>

#include "arch/arch.h"
#include "compat/shadow_stack.h"
#include "compat/uprobes.h"
#include "debugger.h"
#include "file_version.h"
#include "filter.h"
#include "incomplete.h"
#include "lib/sync.h"
#include "removal_race.h"
#include "site.h"
#include "task/own_work.h"
#include "types/counter.h"
#include "types/session.h"
#include "types/site_set.h"

#define LOCK_BITS 10

/*
 * Before Linux 6.12, unregistering waits for the site's handlers, and one of those may be waiting
 * for another site to be created.  So there is no single lock for all sites.
 */
static struct mutex site_locks[1 << LOCK_BITS];
static struct hlist_head sites_by_lock[1 << LOCK_BITS];

static struct rhashtable sites;
static const struct rhashtable_params site_params = {
	.key_len = sizeof(struct ps_site_key),
	.key_offset = offsetof(struct ps_site, key),
	.head_offset = offsetof(struct ps_site, hash),
	.automatic_shrinking = true,
};

static ps_uprobe_handler_t hit_handler, call_hit_handler;
static LLIST_HEAD(dead_consumers);

/*
 * Frees unregistered consumers after the grace periods.  Those are long, and no session needs to
 * wait for them, since such a site has no session sites.
 */
static void free_dead_consumers(struct work_struct *work)
{
	struct llist_node *dead = llist_del_all(&dead_consumers);
	struct ps_consumer *consumer, *next;

	ps_uprobe_sync();
	/* Expedited, since STOP would otherwise queue behind this grace period. */
	synchronize_srcu_expedited(&ps_srcu);
	synchronize_rcu();
	/* A site starts with its consumer. */
	BUILD_BUG_ON(offsetof(struct ps_site, consumer));
	llist_for_each_entry_safe(consumer, next, dead, dead)
		kfree(consumer);
}

static DECLARE_WORK(free_work, free_dead_consumers);

static void defer_free(struct ps_consumer *consumer)
{
	if (llist_add(&consumer->dead, &dead_consumers))
		queue_work(ps_workqueue, &free_work);
}

/*
 * The inode is the one that mappings refer to, which on overlayfs is that of the underlying file.
 */
static struct ps_site_key get_site_key(struct file *file, u64 offset)
{
	return (struct ps_site_key){ d_real_inode(file->f_path.dentry), offset };
}

static unsigned int get_lock_index(const struct ps_site_key *key)
{
	return hash_long((unsigned long)key->inode + key->offset, LOCK_BITS);
}

static noinline struct mutex *get_site_lock(const struct ps_site_key *key)
{
	return &site_locks[get_lock_index(key)];
}

static void refresh_flagged_sites(struct work_struct *work);
static DECLARE_WORK(refresh_work, refresh_flagged_sites);

/* Whether the breakpoint of @site stays in @mm when refresh_breakpoints() ends. */
static bool survives_refresh(struct ps_site *site, struct mm_struct *mm)
{
	return ps_site_get_armed_sessions(site) && !ps_mm_needs_disarming(mm) &&
	       (!site->semaphore || ps_site_has_target(site, mm));
}

static bool run_filter(struct ps_site *site, struct mm_struct *mm)
{
	bool marks_work = static_branch_unlikely(&ps_probes_functions), is_accepted;

	if (marks_work)
		ps_begin_own_work();
	is_accepted = ps_filter_accepts(site, mm);
	if (marks_work)
		ps_end_own_work();
	if (is_accepted)
		ps_record_insertion();
	if (is_accepted && PS_CALLS_BREAK_SHADOW_STACK)
		WRITE_ONCE(site->restarted_thread, 0);
	return is_accepted;
}

static PS_UPROBE_FILTER(filter_mm, uprobe_consumer, mm)
{
	struct ps_consumer *consumer = container_of(uprobe_consumer, struct ps_consumer,
						    uprobe.consumer);
	struct ps_site *site = consumer->site;

	if (consumer == &site->consumer && READ_ONCE(site->refresh_task) == current)
		return survives_refresh(site, mm);
	return run_filter(site, mm);
}

/*
 * For a handler whose process does not need the breakpoint of @site.  Returns the handler's result.
 * After a handler, the core removes a breakpoint with mmap_lock held only for reading, so several
 * threads could each decrement a semaphore.  A worker holds that lock for writing.
 */
int ps_site_request_removal(struct ps_site *site)
{
	if (!site->semaphore)
		return UPROBE_HANDLER_REMOVE;
	/* If a worker is refreshing the site and misses this process, the next hit asks again. */
	if (!READ_ONCE(site->refresh_task)) {
		WRITE_ONCE(site->needs_refresh, true);
		queue_work(ps_workqueue, &refresh_work);
	}
	return 0;
}

/* The core removes a breakpoint only if every handler asks it to, so the other one decides. */
static PS_UPROBE_HANDLER(ignore_hit, consumer, regs)
{
	return UPROBE_HANDLER_REMOVE;
}

static ps_uprobe_handler_t get_handler(const struct ps_site *site)
{
	return PS_CALLS_BREAK_SHADOW_STACK && site->insn.is_call ? call_hit_handler : hit_handler;
}

static int register_consumer(struct ps_consumer *consumer, struct ps_site *site)
{
	int err;

	consumer->site = site;
	consumer->uprobe.consumer.filter = filter_mm;
	consumer->uprobe.consumer.handler = consumer == &site->consumer ? get_handler(site) :
									  ignore_hit;
	err = ps_uprobe_register(&consumer->uprobe, site->key.inode, site->key.offset,
				 site->semaphore);
	ps_record_insertion();
	return err == -ENOTSUPP ? -EOPNOTSUPP : err;
}

static void unregister_consumer(struct ps_consumer *consumer)
{
	const struct ps_site_key *key = &consumer->site->key;

	ps_uprobe_unregister(&consumer->uprobe, key->inode, key->offset);
}

/*
 * Inserts the breakpoint of @site into every address space that the filter now accepts.
 * uprobe_apply() is not exported, but the core calls the filter for each new consumer.
 * Unregistering that consumer removes only the breakpoints of processes to which a debugger has
 * attached, or all of them if every session has parked the site, and any unneeded ones that have a
 * semaphore.
 */
static int refresh_breakpoints(struct ps_site *site)
{
	struct ps_consumer *temporary_consumer;
	int err;

	if (ps_file_version_has_changed(site->version))
		return 0;
	temporary_consumer = kzalloc(sizeof(*temporary_consumer), GFP_KERNEL);
	if (!temporary_consumer)
		return -ENOMEM;
	/* Set first, since a failed registration also calls the filter to remove breakpoints. */
	WRITE_ONCE(site->refresh_task, current);
	err = register_consumer(temporary_consumer, site);
	if (!err)
		unregister_consumer(temporary_consumer);
	WRITE_ONCE(site->refresh_task, NULL);
	defer_free(temporary_consumer);
	return ps_file_version_has_changed(site->version) ? 0 : err;
}

static bool is_registered(const struct ps_site *site)
{
	return !hlist_unhashed(&site->by_lock);
}

/* The core leaks a uprobe, with its copy of the instruction, if it cannot fault that page in. */
static bool is_mapped_past_eof(const struct ps_site *site)
{
	struct inode *inode = site->key.inode;

	return (site->key.offset & PAGE_MASK) >= i_size_read(inode) &&
	       mapping_mapped(inode->i_mapping);
}

static void unregister_site(struct ps_site *site)
{
	rhashtable_remove_fast(&sites, &site->hash, site_params);
	hlist_del_init(&site->by_lock);
	unregister_consumer(&site->consumer);
}

/* Returns false if the site must stay registered until its file grows or is unmapped. */
static bool try_unregister_site(struct ps_site *site)
{
	struct inode *inode = site->key.inode;

	ps_uprobe_lock_inode(inode);
	if (!is_mapped_past_eof(site))
		unregister_site(site);
	ps_uprobe_unlock_inode(inode);
	return !is_registered(site);
}

static void free_site_if_unused(struct ps_site *site)
{
	if (site->sessions || is_registered(site))
		return;
	ps_file_version_put(site->version);
	fput(site->file);
	defer_free(&site->consumer);
}

/* Calls @visit, which may free the site, for each registered site.  Returns the first error. */
static int visit_all_sites(int (*visit)(struct ps_site *site))
{
	struct hlist_node *next;
	struct ps_site *site;
	int err = 0, result;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(site_locks); i++) {
		mutex_lock(&site_locks[i]);
		hlist_for_each_entry_safe(site, next, &sites_by_lock[i], by_lock) {
			result = visit(site);
			err = err ?: result;
		}
		mutex_unlock(&site_locks[i]);
		cond_resched();
	}
	return err;
}

/* Unregisters @site if it is outdated, so that the core drops its copy of the instruction. */
static int evict_site(struct ps_site *site)
{
	struct ps_session_site *session_site;
	unsigned int slot;

	if (site->sessions && !ps_file_version_has_changed(site->version))
		return 0;
	ps_for_each_slot(slot, site->sessions) {
		session_site =
			rcu_dereference_protected(site->session_sites[slot],
						  lockdep_is_held(get_site_lock(&site->key)));
		ps_session_site_mark_incomplete(session_site, PROBESTAT_STATUS_FILE_CHANGED);
	}
	if (!try_unregister_site(site))
		return -EBUSY;
	free_site_if_unused(site);
	return 0;
}

static void evict_sites(struct work_struct *work)
{
	if (visit_all_sites(evict_site))
		queue_delayed_work(ps_workqueue, to_delayed_work(work), HZ);
}

static DECLARE_DELAYED_WORK(eviction_work, evict_sites);

void ps_sites_queue_eviction(void)
{
	mod_delayed_work(ps_workqueue, &eviction_work, 0);
}

void ps_sites_flush_eviction(void)
{
	flush_delayed_work(&eviction_work);
}

/* Applies the filter again to every process, for the sites of all sessions. */
int ps_sites_refresh(void)
{
	return visit_all_sites(refresh_breakpoints);
}

static int refresh_if_flagged(struct ps_site *site)
{
	if (!READ_ONCE(site->needs_refresh))
		return 0;
	WRITE_ONCE(site->needs_refresh, false);
	return refresh_breakpoints(site);
}

/* After a failure, the next hit flags the site again. */
static void refresh_flagged_sites(struct work_struct *work)
{
	visit_all_sites(refresh_if_flagged);
}

/* As ps_site_decode().  @buffer is zeroed, or is from an earlier call for @file. */
int ps_site_decode_buffered(struct file *file, u64 offset, struct ps_code_buffer *buffer,
			    struct ps_insn *insn)
{
	loff_t position = offset;
	ssize_t size;
	int err;

	if (offset < buffer->start || offset + PS_INSN_MAX_BYTES > buffer->end) {
		size = kernel_read(file, buffer->code, sizeof(buffer->code), &position);
		buffer->start = offset;
		buffer->end = offset + max_t(ssize_t, size, 0);
		if (size <= 0)
			return size ?: -EINVAL;
	}
	err = ps_insn_decode(insn, buffer->code + (offset - buffer->start),
			     min_t(u64, buffer->end - offset, PS_INSN_MAX_BYTES));
	if (!err && ps_uprobe_rewrites_nops() && ps_is_rewritten_nop(&insn->op))
		return -EOPNOTSUPP;
	return err;
}

int ps_site_decode(struct file *file, u64 offset, struct ps_insn *insn)
{
	struct ps_code_buffer buffer = {};

	return ps_site_decode_buffered(file, offset, &buffer, insn);
}

static void set_parked(struct ps_site *site, unsigned int slot, bool is_parked)
{
	WRITE_ONCE(site->parked, is_parked ? site->parked | BIT(slot) : site->parked & ~BIT(slot));
}

static void set_session_site(struct ps_site *site, unsigned int slot,
			     struct ps_session_site *session_site)
{
	set_parked(site, slot, session_site && atomic_read(&session_site->waiter_count) < 0);
	rcu_assign_pointer(site->session_sites[slot], session_site);
	WRITE_ONCE(site->sessions,
		   session_site ? site->sessions | BIT(slot) : site->sessions & ~BIT(slot));
}

static void add_site_flags(struct ps_site *site, u32 flags)
{
	bool may_emulate = site->insn.step == PROBESTAT_STEP_MODULE &&
			   !((site->flags | flags) & PROBESTAT_SITE_NO_EMULATE);

	WRITE_ONCE(site->flags, site->flags | flags);
	WRITE_ONCE(site->usable_features, may_emulate ? PROBESTAT_FEATURE_EMULATE : 0);
}

static struct ps_site *create_site(struct ps_session_site *session_site,
				   const struct ps_site_key *key)
{
	struct ps_site *site = kzalloc(sizeof(*site), GFP_KERNEL);
	int err;

	if (!site)
		return ERR_PTR(-ENOMEM);
	site->key = *key;
	site->insn = session_site->insn;
	site->semaphore = session_site->semaphore;
	add_site_flags(site, session_site->flags);
	site->file = get_file(session_site->file);
	site->version = ps_file_version_get(session_site->version);
	set_session_site(site, session_site->session->slot, session_site);

	/* Register first: a thread that finds the site in the table assumes that it is armed. */
	err = register_consumer(&site->consumer, site);
	if (!err) {
		err = rhashtable_insert_fast(&sites, &site->hash, site_params);
		if (!err) {
			hlist_add_head(&site->by_lock, &sites_by_lock[get_lock_index(key)]);
			return site;
		}
		unregister_consumer(&site->consumer);
	}
	set_session_site(site, session_site->session->slot, NULL);
	free_site_if_unused(site);
	return ERR_PTR(err);
}

static int add_session_site(struct ps_site *site, struct ps_session_site *session_site)
{
	unsigned int slot = session_site->session->slot;
	int err;

	if (site->sessions & BIT(slot))
		return -EEXIST;
	if (!session_site->return_site_id && site->semaphore != session_site->semaphore)
		return -EINVAL;
	add_site_flags(site, session_site->flags);
	set_session_site(site, slot, session_site);
	err = refresh_breakpoints(site);
	if (err)
		set_session_site(site, slot, NULL);
	return err;
}

/* Sets the fields that depend on the decoded instruction, or on the final set of counters. */
static void prepare_fast_path(struct ps_session_site *session_site)
{
	bool is_entry = session_site->fast_path == PS_FAST_PATH_ENTER;

	session_site->fast_cost_offset = ps_get_cost_offset(is_entry ? PS_COST_OPEN : PS_COST_CLOSE,
							    session_site->insn.is_branch);
	session_site->reads_one_counter = !session_site->may_skip_read &&
					  session_site->session->nr_counters == 1;
}

/*
 * Arms @session_site.  Even on failure, handlers may see it until an SRCU grace period has passed.
 * Returns -ESTALE if its file has changed.
 */
int ps_session_site_arm(struct ps_session_site *session_site)
{
	struct ps_site_key key = { session_site->version->inode, session_site->offset };
	struct ps_site *site;
	int err;

	prepare_fast_path(session_site);
	mutex_lock(get_site_lock(&key));
	site = rhashtable_lookup_fast(&sites, &key, site_params);
	if (ps_file_version_has_changed(session_site->version)) {
		err = -ESTALE;
	} else if (site && site->version == session_site->version) {
		err = add_session_site(site, session_site);
	} else if (site && (!ps_file_version_has_changed(site->version) || evict_site(site))) {
		err = -ESTALE;
	} else {
		site = create_site(session_site, &key);
		err = PTR_ERR_OR_ZERO(site);
	}
	mutex_unlock(get_site_lock(&key));

	if (!err)
		WRITE_ONCE(session_site->site, site);
	return err;
}

/* Inserts the breakpoint of the armed @session_site into address spaces that now need it. */
int ps_session_site_refresh(struct ps_session_site *session_site)
{
	struct mutex *lock = get_site_lock(&session_site->site->key);
	int err;

	mutex_lock(lock);
	err = refresh_breakpoints(session_site->site);
	mutex_unlock(lock);
	return err;
}

/* The caller holds the site's lock.  Returns whether @session_site is parked. */
static bool park_site(struct ps_session_site *session_site, ps_site_predicate *is_needed)
{
	/* A probe changes state before it unparks its sites, which takes the same lock. */
	if (is_needed(session_site) || atomic_cmpxchg(&session_site->waiter_count, 0, -1) > 0)
		return false;
	set_parked(session_site->site, session_site->session->slot, true);
	return true;
}

/* For a handler: parks @session_site unless @is_needed.  The lock holder may be waiting for it. */
void ps_session_site_try_park(struct ps_session_site *session_site, ps_site_predicate *is_needed)
{
	struct ps_site *site = READ_ONCE(session_site->site);

	if (!site || !mutex_trylock(get_site_lock(&site->key)))
		return;
	park_site(session_site, is_needed);
	mutex_unlock(get_site_lock(&site->key));
}

/* Parks the armed @session_site unless @is_needed, and removes its breakpoints now. */
void ps_session_site_sweep(struct ps_session_site *session_site, ps_site_predicate *is_needed)
{
	struct ps_site *site = session_site->site;

	mutex_lock(get_site_lock(&site->key));
	if (!session_site->is_swept && park_site(session_site, is_needed))
		session_site->is_swept = !refresh_breakpoints(site);
	mutex_unlock(get_site_lock(&site->key));
}

/* If @session_site is parked, inserts its breakpoints again. */
int ps_session_site_unpark(struct ps_session_site *session_site)
{
	unsigned int slot = session_site->session->slot;
	struct ps_site *site = session_site->site;
	int err = 0;

	mutex_lock(get_site_lock(&site->key));
	atomic_set(&session_site->idle_hits, 0);
	if (site->parked & BIT(slot)) {
		session_site->is_swept = false;
		set_parked(site, slot, false);
		err = refresh_breakpoints(site);
		if (err)
			set_parked(site, slot, true);
		else
			atomic_set_release(&session_site->waiter_count, 0);
	}
	mutex_unlock(get_site_lock(&site->key));
	return err;
}

void ps_session_site_disarm(struct ps_session_site *session_site)
{
	struct ps_site *site = session_site->site;
	struct mutex *lock = get_site_lock(&site->key);

	WRITE_ONCE(session_site->site, NULL);
	mutex_lock(lock);
	set_session_site(site, session_site->session->slot, NULL);
	/* If other sessions remain, each unneeded breakpoint is removed at its next hit. */
	if (!site->sessions && is_registered(site) && !try_unregister_site(site))
		queue_delayed_work(ps_workqueue, &eviction_work, HZ);
	free_site_if_unused(site);
	mutex_unlock(lock);
}

/* Returns the site of @session at @offset in @file, or NULL.  It is valid as long as @session. */
struct ps_session_site *ps_find_session_site(struct ps_session *session, struct file *file,
					     u64 offset)
{
	struct ps_site_key key = get_site_key(file, offset);
	struct ps_session_site *session_site;
	int idx = srcu_read_lock(&ps_srcu);
	struct ps_site *site = rhashtable_lookup_fast(&sites, &key, site_params);

	session_site = site ? srcu_dereference(site->session_sites[session->slot], &ps_srcu) : NULL;
	srcu_read_unlock(&ps_srcu, idx);
	return session_site && !READ_ONCE(session_site->version->changed) ? session_site : NULL;
}

/* @call_handler replaces @handler at call instructions, if those can break a shadow stack. */
int __init ps_sites_init(ps_uprobe_handler_t handler, ps_uprobe_handler_t call_handler)
{
	unsigned int i;

	hit_handler = handler;
	if (PS_CALLS_BREAK_SHADOW_STACK)
		call_hit_handler = call_handler;
	for (i = 0; i < ARRAY_SIZE(site_locks); i++)
		mutex_init(&site_locks[i]);
	return rhashtable_init(&sites, &site_params);
}

static int destroy_site(struct ps_site *site)
{
	unregister_site(site);
	free_site_if_unused(site);
	return 0;
}

/* There is no session left, but sites may remain whose unregistration was deferred. */
void ps_sites_exit(void)
{
	visit_all_sites(destroy_site);
	cancel_delayed_work_sync(&eviction_work);
	flush_work(&free_work);
	/* After free_work, which waits for the last handlers. */
	flush_work(&refresh_work);
	rhashtable_destroy(&sites);
}
