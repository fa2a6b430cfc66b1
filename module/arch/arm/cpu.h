/* SPDX-License-Identifier: GPL-2.0 */
/* The 32-bit Arm implementation of the interface that arch/arch.h describes. */
#ifndef PROBESTAT_ARCH_ARM_CPU_H
#define PROBESTAT_ARCH_ARM_CPU_H

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/signal_types.h>
#include <linux/thread_info.h>
#include <linux/uaccess.h>
#include <asm/unistd.h>

#include "insn.h"

#define PS_HAS_PRECISE_SAMPLES false
/* A function can pop its return address straight into pc. */
#define PS_RETURN_KEEPS_ADDRESS false
#define PS_HAS_CHEAP_IRQ_MASKING IS_ENABLED(CONFIG_PREEMPT_COUNT)
#define PS_FIRST_ARGUMENT_REG 0
#define PS_CONTEXT_IP uc_mcontext.arm_pc
#define PS_CONTEXT_SP uc_mcontext.arm_sp
#define PS_TRAP_IP_OFFSET 0
#define PS_DEBUGGER_SHARES_TRAP false
/* do_undefinstr() reads the instruction after the trap, and no hook matches the original one. */
#define PS_STALE_TRAP_SIGNAL SIGILL
#define PS_STALE_TRAP_CODE ILL_ILLOPC
#define PS_REWRITTEN_NOP ""

static inline bool ps_reg_is_valid(unsigned int dwarf_reg)
{
	return dwarf_reg < 16;
}

static inline unsigned long ps_get_reg(struct pt_regs *regs, unsigned int dwarf_reg)
{
	return regs->uregs[dwarf_reg];
}

static inline unsigned long ps_get_link_register(struct pt_regs *regs)
{
	return regs->ARM_lr;
}

static inline unsigned long ps_strip_code_address(unsigned long address)
{
	return address & 1 ? 0 : address;
}

static inline unsigned long ps_get_goroutine(struct pt_regs *regs)
{
	return regs->ARM_r10;
}

static inline unsigned long ps_get_thread_pointer(void)
{
	return current_thread_info()->tp_value[0];
}

static inline long ps_copy_from_user_nmi(void *to, const void __user *from, size_t size)
{
	return copy_from_user_nofault(to, from, size);
}

static inline bool ps_uses_rt_sigreturn(const struct k_sigaction *action)
{
	return action->sa.sa_flags & SA_SIGINFO;
}

static inline bool ps_is_native_mode(struct pt_regs *regs)
{
	return !thumb_mode(regs);
}

static inline void ps_prepare_step(struct ps_insn *insn, struct pt_regs *regs)
{
}

static inline bool ps_has_shadow_stack(void)
{
	return false;
}

static inline bool ps_is_in_syscall(struct pt_regs *regs)
{
	/* The entry code of every exception stores -1 here. */
	return regs->ARM_ORIG_r0 != ULONG_MAX;
}

static inline bool ps_is_native_mmap(struct pt_regs *regs)
{
	return regs->ARM_r7 == __NR_mmap2;
}

static inline bool ps_is_native_mprotect(struct pt_regs *regs)
{
	return regs->ARM_r7 == __NR_mprotect;
}

static inline bool ps_is_rewritten_nop(const struct ps_operation *op)
{
	return false;
}

#endif
