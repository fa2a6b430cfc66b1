/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the handler of a kprobe at a function's entry needs to know of the CPU.
 *
 * ps_get_kernel_return_address(regs): the function's return address.
 *
 * ps_get_kprobe_hardirq_count(regs): what the kprobe's own trap has added to hardirq_count().
 *
 * ps_kprobe_is_simulated(kprobe): whether it is PROBESTAT_KPROBE_OPTIMIZED without a jump.
 */
#ifndef PROBESTAT_ARCH_KPROBES_H
#define PROBESTAT_ARCH_KPROBES_H

#include <linux/hardirq.h>
#include <linux/kprobes.h>
#include <linux/string.h>

#include "arch.h"

/*
 * Where kprobes take no trap, the handlers are most of the cost of a call, and so are optimized for
 * speed.  Elsewhere they are optimized for size, as the rest of the module is.
 */
#ifdef CONFIG_KPROBES_ON_FTRACE
#define PS_HAS_KERNEL_FAST_PATH true
#define __ps_handler_inline __always_inline
#define __ps_handler_flatten __flatten
#else
#define PS_HAS_KERNEL_FAST_PATH false
#define __ps_handler_inline noinline
#define __ps_handler_flatten
#endif

#ifdef CONFIG_X86_64
/* An int3 in the kernel leaves at least this much stack free, for the emulation of a call. */
#define PS_INT3_STACK_GAP 48

static inline unsigned long ps_get_kernel_return_address(struct pt_regs *regs)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)regs->sp);
}

/*
 * An int3 in the kernel is handled as an NMI.  In a real NMI, ftrace and optimized kprobes save the
 * registers without a gap.  Checked against the source of Linux 6.12.
 */
static inline unsigned long ps_get_kprobe_hardirq_count(struct pt_regs *regs)
{
	long gap = regs->sp - (unsigned long)(regs + 1);

	return in_nmi() && gap >= PS_INT3_STACK_GAP ? HARDIRQ_OFFSET : 0;
}
#else
static inline unsigned long ps_get_kernel_return_address(struct pt_regs *regs)
{
	return ps_get_link_register(regs);
}

static inline unsigned long ps_get_kprobe_hardirq_count(struct pt_regs *regs)
{
	return 0;
}
#endif

static inline bool ps_kprobe_is_simulated(const struct kprobe *kprobe)
{
#if defined(CONFIG_ARM64) && defined(CONFIG_KPROBES)
	return kprobe->ainsn.api.handler;
#else
	return false;
#endif
}

/*
 * Whether the trap of a kprobe runs the function at @address, so that a kprobe there recurses until
 * the machine hangs.  On 32-bit Arm, call_undef_hook() takes a spinlock that is not on the
 * blacklist.  Checked against the source of Linux 6.12.
 */
static inline bool ps_is_run_by_kprobe_trap(const void *address)
{
	char name[32];

	if (!IS_ENABLED(CONFIG_ARM))
		return false;
	snprintf(name, sizeof(name), "%ps", address);
	return strstarts(name, "_raw_spin_lock_irqsave") ||
	       strstarts(name, "_raw_spin_unlock_irqrestore") || strstarts(name, "do_raw_spin_");
}

/*
 * Whether each trap of a uprobe runs the function @name before it sets TIF_UPROBE or after
 * uprobe_notify_resume(), where no state tells that call from others.  These are what the function
 * tracer shows on Linux 5.10, 6.12 and 7.3.  On Arm, no such function can be probed.
 */
static inline bool ps_is_run_by_uprobe_trap(const char *name)
{
	return IS_ENABLED(CONFIG_X86) && (!strcmp(name, "__rcu_read_lock") ||
					  !strcmp(name, "hw_breakpoint_exceptions_notify") ||
					  !strcmp(name, "fpregs_assert_state_consistent"));
}

#endif
