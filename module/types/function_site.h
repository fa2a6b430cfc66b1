/* SPDX-License-Identifier: GPL-2.0 */
/* The return probes of a session's kernel functions; see PROBESTAT_SITES_FUNCTIONS. */
#ifndef PROBESTAT_TYPES_FUNCTION_SITE_H
#define PROBESTAT_TYPES_FUNCTION_SITE_H

#include <linux/kprobes.h>

struct ps_session;
struct ps_session_site;

/**
 * struct ps_function_site - one kernel function of one session
 * @kretprobe: registered from ADD_SITES to STOP, and enabled while a probe needs it
 * @session: the owner
 * @session_site: its actions; NULL for the site that marks the traps of uprobes
 * @address: the function's address, for PROBESTAT_FETCH_IP
 * @words_per_action: the stride of ps_kernel_call.variables
 * @error: 0, or the negative errno with which it is refused
 * @missed_count: the hits that the kprobe core had missed when they were last collected
 * @has_fast_path: the result of ps_kernel_fast_path_applies() at START
 * @is_interrupt_boundary: each of its calls is an interrupt's, whatever the context
 * @is_run_by_uprobe_trap: it is refused if the session has sites in files
 */
struct ps_function_site {
	struct kretprobe kretprobe;
	struct ps_session *session;
	struct ps_session_site *session_site;
	unsigned long address;
	u32 words_per_action;
	int error;
	u32 missed_count;
	bool has_fast_path;
	bool is_interrupt_boundary;
	bool is_run_by_uprobe_trap;
};

/**
 * struct ps_kernel_call - the data of a return probe's instance
 * @kprobe: the enum probestat_kprobe of the entry
 * @variables: for each action, a word that is 0 unless it has opened a span.  It then has
 *	PS_CALL_IS_OPEN and the mask of valid variables.  Their words follow it.
 */
struct ps_kernel_call {
	u64 kprobe;
	u64 variables[];
};

#define PS_CALL_IS_OPEN BIT_ULL(32)

#endif
