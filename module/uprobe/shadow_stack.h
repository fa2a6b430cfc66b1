/* SPDX-License-Identifier: GPL-2.0 */
/* Breakpoints on calls, in a thread that enabled an x86 shadow stack after they were inserted. */
#ifndef PROBESTAT_UPROBE_SHADOW_STACK_H
#define PROBESTAT_UPROBE_SHADOW_STACK_H

#include <linux/types.h>

#include "arch/arch.h"
#include "site.h"

/* Whether the uprobe core would corrupt current's shadow stack at @site. */
static inline bool ps_is_unsafe_call(const struct ps_site *site)
{
	return site->insn.is_call && ps_has_shadow_stack();
}

bool ps_restart_call(struct ps_site *site, struct pt_regs *regs);

#endif
