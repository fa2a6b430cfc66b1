/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module's uprobes.  All sessions share one struct ps_site for each instruction, so a trap runs
 * one handler, which can subtract its overhead from every session that follows the thread.
 */
#ifndef PROBESTAT_UPROBE_SITE_H
#define PROBESTAT_UPROBE_SITE_H

#include <linux/llist.h>
#include <linux/rhashtable-types.h>

#include "arch/arch.h"
#include "compat/uprobes.h"
#include "probestat.h"

struct file;
struct inode;
struct ps_file_version;
struct ps_session;
struct ps_session_site;
struct task_struct;

/* The key of the site table: the inode that mappings refer to, and the file offset. */
struct ps_site_key {
	struct inode *inode;
	unsigned long offset;
};

/**
 * struct ps_consumer - one registration with the uprobe core
 * @uprobe: the core's consumer and handle
 * @site: the site that it is for
 * @dead: after unregistration, in the list of consumers that a worker frees after the grace periods
 */
struct ps_consumer {
	struct ps_uprobe uprobe;
	struct ps_site *site;
	struct llist_node dead;
};

/**
 * struct ps_site - a probed instruction
 * @consumer: its permanent registration.  Must be first, since freeing the consumer frees the site.
 * @insn: the decoded instruction
 * @flags: the union of the PROBESTAT_SITE_* flags of all session sites that it has had
 * @usable_features: PROBESTAT_FEATURE_EMULATE if @insn can be emulated and @flags allow it, else 0
 * @session_sites: by session slot; read under ps_srcu or RCU
 * @sessions: bit n is set if @session_sites[n] is not NULL
 * @parked: the bits of @sessions whose session sites are parked
 * @key: its hash also selects the mutex in site_locks[] that guards this structure
 * @semaphore: file offset of a USDT semaphore, or 0
 * @needs_refresh: a thread has hit an unneeded breakpoint, which has a semaphore; needs no lock
 * @refresh_task: the task that is in refresh_site(), or NULL; never dereferenced
 * @trial_task: the task between the two hits of a PROBESTAT_SITE_TRIAL, or NULL; never dereferenced
 * @restarted_thread: identifies the last thread in ps_restart_call() since an insertion, or 0
 * @file: with a reference, which pins the inode
 * @version: with a reference; that of all @session_sites
 * @hash: in the site table while it is registered
 * @by_lock: in the list of its mutex while it is registered
 *
 * It exists while @sessions is non-zero or it is registered.  It is unregistered early if its file
 * changes, and late if the file is truncated under a mapping, when the core would leak the uprobe.
 */
struct ps_site {
	struct ps_consumer consumer;
	struct ps_insn insn;
	u32 flags;
	u32 usable_features;
	struct ps_session_site __rcu *session_sites[PROBESTAT_MAX_SESSIONS];
	unsigned long sessions;
	unsigned long parked;
	struct ps_site_key key;
	u64 semaphore;
	bool needs_refresh;
	struct task_struct *refresh_task;
	struct task_struct *trial_task;
	u64 restarted_thread;
	struct file *file;
	struct ps_file_version *version;
	struct rhash_head hash;
	struct hlist_node by_lock;
};

/* The bytes of a file from offset @start to @end, so that nearby sites take one read. */
struct ps_code_buffer {
	u64 start;
	u64 end;
	u8 code[256];
};

/* Returns a bit for each session that has @site, and has not parked it. */
static inline unsigned long ps_site_get_armed_sessions(const struct ps_site *site)
{
	return READ_ONCE(site->sessions) & ~READ_ONCE(site->parked);
}

typedef bool ps_site_predicate(const struct ps_session_site *session_site);

void ps_sites_queue_eviction(void);
void ps_sites_flush_eviction(void);
int ps_site_request_removal(struct ps_site *site);
int ps_sites_refresh(void);
int ps_site_decode(struct file *file, u64 offset, struct ps_insn *insn);
int ps_site_decode_buffered(struct file *file, u64 offset, struct ps_code_buffer *buffer,
			    struct ps_insn *insn);
int ps_session_site_arm(struct ps_session_site *session_site);
int ps_session_site_refresh(struct ps_session_site *session_site);
void ps_session_site_try_park(struct ps_session_site *session_site, ps_site_predicate *is_needed);
void ps_session_site_sweep(struct ps_session_site *session_site, ps_site_predicate *is_needed);
int ps_session_site_unpark(struct ps_session_site *session_site);
void ps_session_site_disarm(struct ps_session_site *session_site);
struct ps_session_site *ps_find_session_site(struct ps_session *session, struct file *file,
					     u64 offset);
int ps_sites_init(ps_uprobe_handler_t handler, ps_uprobe_handler_t call_handler);
void ps_sites_exit(void);

#endif
