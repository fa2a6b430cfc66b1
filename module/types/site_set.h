/* SPDX-License-Identifier: GPL-2.0 */
/* A session's sites: the probed instructions, each with the actions that a hit on it runs. */
#ifndef PROBESTAT_TYPES_SITE_SET_H
#define PROBESTAT_TYPES_SITE_SET_H

#include <linux/fs.h>
#include <linux/list.h>

#include "arch/arch.h"

struct probestat_action;
struct probestat_fetch;
struct ps_file_version;
struct ps_function_site;
struct ps_kernel_site;
struct ps_probe;
struct ps_session;
struct ps_site;

/**
 * enum ps_fast_path - what handler/fast_path.h can do at a site
 * @PS_FAST_PATH_NONE: nothing
 * @PS_FAST_PATH_ENTER: run its one action, an ENTER
 * @PS_FAST_PATH_RETURN: the same for a RETURN
 * @PS_FAST_PATH_TAIL: the same for a TAIL
 * @PS_FAST_PATH_NO_ACTION: end the tail call that returns to it
 */
enum ps_fast_path {
	PS_FAST_PATH_NONE,
	PS_FAST_PATH_ENTER,
	PS_FAST_PATH_RETURN,
	PS_FAST_PATH_TAIL,
	PS_FAST_PATH_NO_ACTION,
};

/**
 * struct ps_session_site - what one session does at one instruction
 * @actions: run in order at each hit
 * @nr_active: the number of @actions without the trailing PROBESTAT_ACTION_HOLD ones
 * @nr_actions: the length of @actions
 * @fetch: the array that probestat_action.fetch indexes
 * @session: the owner
 * @file: the probed file; NULL in the kernel.  The set or return site holds the reference.
 * @version: the contents of @file for which the site was chosen
 * @offset: in @file, or from _stext in the kernel
 * @semaphore: file offset of a USDT semaphore, or 0
 * @flags: PROBESTAT_SITE_*
 * @fast_cost_offset: ps_get_cost_offset() of a hit that ps_fast_path_run() handles; set when it
 *	is armed
 * @fast_path: enum ps_fast_path
 * @may_skip_read: some of its hits need no counter value; see ps_fast_path_skip_read()
 * @reads_one_counter: it has no @may_skip_read, and @session has one counter; set when it is armed
 * @detects_unwinding: it has a CANCEL with a copy of 0, which serves every span probe
 * @mapped: some target has mapped the instruction as code
 * @site: the shared uprobe while this is armed, else NULL.  Under sites.lock of @session, or
 *	return_sites.lock for a return site.
 * @insn: from ps_site_decode(), which workers do not call since they lack the user's credentials
 * @return_site_id: non-zero if this is embedded in a struct ps_return_site, and 0 if in a struct
 *	ps_requested_site
 * @waiter_count: in a scheduled session, the open tail calls that will return here, and the
 *	requests that pin it; -1 while it is parked, and until its breakpoints are back
 * @waiter_probe: the probe of the last such tail call, or NULL
 * @idle_hits: consecutive hits that served no probe and ended no tail call
 * @is_swept: it is parked, and its breakpoints have been removed; under the lock of @site
 *
 * A site that no probe of a scheduled session needs is parked: its uprobe stays registered, but the
 * filter rejects every address space, so the next hit in each removes the breakpoint.
 * Unregistering would wait for an RCU grace period, during which a hot site keeps trapping.
 *
 * Handlers and filters find it through ps_site.session_sites, under ps_srcu or ps_thread.is_in_hit.
 * So it is freed only after STOP, and an SRCU grace period after it is disarmed.
 */
struct ps_session_site {
	const struct probestat_action *actions;
	u32 nr_active;
	u32 nr_actions;
	const struct probestat_fetch *fetch;
	struct ps_session *session;
	struct file *file;
	struct ps_file_version *version;
	u64 offset;
	u64 semaphore;
	u32 flags;
	u16 fast_cost_offset;
	u8 fast_path;
	bool may_skip_read;
	bool reads_one_counter;
	bool detects_unwinding;
	bool mapped;
	struct ps_site *site;
	struct ps_insn insn;
	unsigned long return_site_id;
	atomic_t waiter_count;
	struct ps_probe *waiter_probe;
	atomic_t idle_hits;
	bool is_swept;
};

/**
 * struct ps_requested_site - a site that ADD_SITES specified
 * @base: its location and actions
 * @kernel_site: the kprobe while a site in the kernel is armed, else NULL
 * @function: with PROBESTAT_SITES_FUNCTIONS, the return probe instead; else NULL
 * @decode_error: the result of ps_site_decode() for a site in a file
 */
struct ps_requested_site {
	struct ps_session_site base;
	struct ps_kernel_site *kernel_site;
	struct ps_function_site *function;
	int decode_error;
};

/**
 * struct ps_file_name - the path that a probed file had at ADD_SITES
 * @path: NULL if that path did not resolve to the file for the caller.  Freed with kfree().
 * @was_linked: the file's link count was not 0
 */
struct ps_file_name {
	char *path;
	bool was_linked;
};

/**
 * struct ps_site_set - the sites of one ADD_SITES call, which live as long as the session
 * @node: in sites.sets of the session
 * @file: with a reference; NULL for sites in the kernel
 * @version: the contents of @file at ADD_SITES, with a reference
 * @name: the path of @file at ADD_SITES
 * @file_flags: the PROBESTAT_STATUS_FILE_* flags that have been set in the probes of @sites
 * @actions: the actions of all @sites
 * @fetch: the fetch instructions of all @actions
 * @has_functions: it was added with PROBESTAT_SITES_FUNCTIONS
 * @functions: in that case, one for each of @sites
 * @nr_sites: the length of @sites
 * @sites: sorted by offset, unless they are kernel functions
 */
struct ps_site_set {
	struct list_head node;
	struct file *file;
	struct ps_file_version *version;
	struct ps_file_name name;
	u32 file_flags;
	struct probestat_action *actions;
	struct probestat_fetch *fetch;
	bool has_functions;
	struct ps_function_site *functions;
	u32 nr_sites;
	struct ps_requested_site sites[];
};

/* Returns the address just past the last site of @set. */
static inline const struct ps_requested_site *ps_site_set_get_end(const struct ps_site_set *set)
{
	return set->sites + set->nr_sites;
}

/* Returns the inode that mappings of the file of @set refer to, or NULL for the kernel. */
static inline struct inode *ps_site_set_get_inode(const struct ps_site_set *set)
{
	return set->file ? d_real_inode(set->file->f_path.dentry) : NULL;
}

#endif
