/* SPDX-License-Identifier: GPL-2.0 */
/* Discards the signal of a thread that trapped on a breakpoint just before its removal. */
#ifndef PROBESTAT_UPROBE_REMOVAL_RACE_H
#define PROBESTAT_UPROBE_REMOVAL_RACE_H

#include <linux/signal_types.h>

void ps_record_insertion(void);
bool ps_dequeue_stale_trap(const struct kernel_siginfo *info);
void ps_removal_race_init(void);
void ps_removal_race_exit(void);

#endif
