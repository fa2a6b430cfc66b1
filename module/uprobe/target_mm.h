/* SPDX-License-Identifier: GPL-2.0 */
/* Decides whether an address space belongs to a target of a session, for the uprobe filter. */
#ifndef PROBESTAT_UPROBE_TARGET_MM_H
#define PROBESTAT_UPROBE_TARGET_MM_H

#include <linux/types.h>

struct mm_struct;
struct ps_session;

bool ps_mm_needs_breakpoint(struct mm_struct *mm, struct ps_session *session,
			    unsigned long return_site_id);

#endif
