/* SPDX-License-Identifier: GPL-2.0 */
/* The uprobe handler: the entry point of every hit in user space. */
#ifndef PROBESTAT_HANDLER_UPROBE_HANDLER_H
#define PROBESTAT_HANDLER_UPROBE_HANDLER_H

#include <linux/types.h>

#include "compat/uprobes.h"
#include "probestat.h"

/* The value of ps_thread.pending_cost when there is no cost left to subtract. */
extern const long ps_zero_cost[PROBESTAT_MAX_COUNTERS];

PS_UPROBE_HANDLER(ps_handle_uprobe, consumer, regs);
PS_UPROBE_HANDLER(ps_handle_call_uprobe, consumer, regs);

u32 ps_get_emulation_features(void);

#endif
