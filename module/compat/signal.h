/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's handling of signals.  Checked against the source of Linux 6.12. */
#ifndef PROBESTAT_COMPAT_SIGNAL_H
#define PROBESTAT_COMPAT_SIGNAL_H

#include <linux/sched/signal.h>
#include <linux/signal.h>
#include <asm/sigcontext.h>
#include <asm/ucontext.h>

#include "arch/arch.h"

/* The kernel function that every rt_sigreturn calls, with the address of ucontext.uc_stack. */
#define PS_SIGRETURN_SYMBOL "restore_altstack"

/* Returns the user address of the struct ucontext, given @regs at the entry of that function. */
static inline unsigned long ps_get_sigreturn_context(struct pt_regs *regs)
{
	return ps_get_reg(regs, PS_FIRST_ARGUMENT_REG) - offsetof(struct ucontext, uc_stack);
}

/* Drops the @signal that is pending for current.  The caller holds siglock. */
static inline void ps_dequeue_signal(int signal)
{
	kernel_siginfo_t info;
	sigset_t blocked;

	siginitsetinv(&blocked, sigmask(signal));
#if defined(PS_HAS_DEQUEUE_CURRENT) /* since Linux 6.12 */
	dequeue_signal(&blocked, &info, &(enum pid_type){ PIDTYPE_PID });
#elif defined(PS_HAS_DEQUEUE_TYPE) /* since Linux 5.17 */
	dequeue_signal(current, &blocked, &info, &(enum pid_type){ PIDTYPE_PID });
#else
	dequeue_signal(current, &blocked, &info);
#endif
}

#endif
