// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "incomplete.h"
#include "lib/sync.h"
#include "lib/user_memory.h"
#include "task/task_table.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/site_set.h"
#include "types/task.h"

/* A breakpoint and the bytes after it, by which a copy is matched to its site. */
#define TRAP_CODE_SIZE (UPROBE_SWBP_INSN_SIZE + 4)

/*
 * Sets @flags in each probe that has a POINT, ENTER or BEGIN action at @session_site.  A shadow
 * stack excludes only some sites of a probe, so then any action counts.
 */
void ps_session_site_mark_incomplete(const struct ps_session_site *session_site, u32 flags)
{
	const struct probestat_action *action;

	for (action = session_site->actions;
	     action < session_site->actions + session_site->nr_active; action++)
		if (flags & PROBESTAT_STATUS_SHADOW_STACK ||
		    action->kind == PROBESTAT_ACTION_POINT ||
		    action->kind == PROBESTAT_ACTION_ENTER ||
		    action->kind == PROBESTAT_ACTION_BEGIN)
			atomic_or(flags,
				  &session_site->session->probes[action->probe]->incomplete_flags);
}

/*
 * Records the code at which current is getting SIGTRAP.  The core finds a uprobe by the file behind
 * an address, so it takes a breakpoint in a copy of probed code for the program's own.
 */
void ps_record_unhandled_trap(void)
{
	unsigned long address = instruction_pointer(task_pt_regs(current)) - PS_TRAP_IP_OFFSET;
	unsigned long sessions;
	struct ps_task *task;
	unsigned int slot;
	u64 code = 0;
	int idx;

	if (current->ptrace || !ps_has_breakpoint(address) ||
	    copy_from_user_nofault(&code, (const void __user *)address, TRAP_CODE_SIZE))
		return;
	idx = srcu_read_lock(&ps_srcu);
	task = ps_task_find(current);
	/* Pairs with ps_targets_start(). */
	sessions = smp_load_acquire(&ps_running_sessions);
	sessions &= READ_ONCE(ps_system_wide_sessions) | (task ? ps_task_get_active_mask(task) : 0);
	ps_for_each_slot(slot, sessions)
		atomic64_set(&ps_sessions[slot]->unhandled_traps[hash_64(code, PS_TRAP_HASH_BITS)],
			     code);
	srcu_read_unlock(&ps_srcu, idx);
}

/*
 * Whether @trap_code equals the code at @requested, with the breakpoints of the sites up to @end.
 */
static bool matches_site(const struct ps_requested_site *requested,
			 const struct ps_requested_site *end, u64 trap_code)
{
	const uprobe_opcode_t breakpoint = UPROBE_SWBP_INSN;
	const struct ps_requested_site *next;
	loff_t position = requested->base.offset;
	u8 code[TRAP_CODE_SIZE];

	if (kernel_read(requested->base.file, code, sizeof(code), &position) != sizeof(code))
		return false;
	for (next = requested;
	     next < end && next->base.offset - requested->base.offset < sizeof(code); next++)
		memcpy(code + (next->base.offset - requested->base.offset), &breakpoint,
		       sizeof(breakpoint));
	return !memcmp(code, &trap_code, sizeof(code));
}

/* Sets PROBESTAT_STATUS_CODE_COPIED for the sites of @set whose code equals @trap_code. */
void ps_mark_copied_sites(const struct ps_site_set *set, u64 trap_code)
{
	const struct ps_requested_site *requested;

	for (requested = set->sites; requested < ps_site_set_get_end(set); requested++) {
		if (READ_ONCE(requested->base.mapped) &&
		    matches_site(requested, ps_site_set_get_end(set), trap_code))
			ps_session_site_mark_incomplete(&requested->base,
							PROBESTAT_STATUS_CODE_COPIED);
		cond_resched();
	}
}
