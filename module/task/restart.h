/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Recognises the second trap of a probed instruction that faulted and was restarted after the
 * signal handler, so that it counts as one hit.
 */
#ifndef PROBESTAT_TASK_RESTART_H
#define PROBESTAT_TASK_RESTART_H

#include <linux/ptrace.h>
#include <linux/signal_types.h>
#include <linux/types.h>

struct k_sigaction;
struct kernel_siginfo;
struct ps_restarts;

void ps_on_signal_deliver(void *data, int signal, struct kernel_siginfo *info,
			  struct k_sigaction *action);
bool ps_consume_restart(struct ps_restarts *restarts, struct pt_regs *regs);
void ps_restarts_init(void);

#endif
