/* SPDX-License-Identifier: GPL-2.0 */
/* The x86-64 implementation of the interface that arch/arch.h describes. */
#ifndef PROBESTAT_ARCH_X86_CPU_H
#define PROBESTAT_ARCH_X86_CPU_H

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/signal_types.h>
#include <linux/uaccess.h>
#include <asm/fsgsbase.h>
#include <asm/prctl.h>
#include <asm/unistd.h>

#include "insn.h"

#define PS_HAS_PRECISE_SAMPLES true
#define PS_RETURN_KEEPS_ADDRESS true
#define PS_HAS_CHEAP_IRQ_MASKING false
#define PS_FIRST_ARGUMENT_REG 5
#define PS_CONTEXT_IP uc_mcontext.ip
#define PS_CONTEXT_SP uc_mcontext.sp
#define PS_TRAP_IP_OFFSET 1
#define PS_DEBUGGER_SHARES_TRAP true
/* A removal's TLB flush waits for the trap's notifier, which runs with interrupts off. */
#define PS_STALE_TRAP_SIGNAL 0
#define PS_STALE_TRAP_CODE 0
#define PS_REWRITTEN_NOP "\x0f\x1f\x44\x00\x00"

#define PS_NR_DWARF_REGS 17

extern const u8 ps_dwarf_offsets[PS_NR_DWARF_REGS];

static inline bool ps_reg_is_valid(unsigned int dwarf_reg)
{
	return dwarf_reg < PS_NR_DWARF_REGS;
}

static inline unsigned long ps_get_reg(struct pt_regs *regs, unsigned int dwarf_reg)
{
	return *(unsigned long *)((u8 *)regs + ps_dwarf_offsets[dwarf_reg]);
}

static inline unsigned long ps_get_link_register(struct pt_regs *regs)
{
	return 0;
}

static inline unsigned long ps_strip_code_address(unsigned long address)
{
	return address;
}

static inline unsigned long ps_get_goroutine(struct pt_regs *regs)
{
	return regs->r14;
}

static inline unsigned long ps_get_thread_pointer(void)
{
	return x86_fsbase_read_cpu();
}

static inline long ps_copy_from_user_nmi(void *to, const void __user *from, size_t size)
{
	return copy_from_user_nmi(to, from, size);
}

static inline bool ps_uses_rt_sigreturn(const struct k_sigaction *action)
{
	return true;
}

static inline bool ps_is_native_mode(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

static inline bool ps_has_shadow_stack(void)
{
#ifdef CONFIG_X86_USER_SHADOW_STACK
	return current->thread.features & ARCH_SHSTK_SHSTK;
#else
	return false;
#endif
}

static inline void ps_prepare_step(struct ps_insn *insn, struct pt_regs *regs)
{
}

static inline bool ps_is_in_syscall(struct pt_regs *regs)
{
#ifdef __NR_uprobe
	if (regs->orig_ax == __NR_uprobe)
		return false;
#endif
	return (long)regs->orig_ax >= 0;
}

static inline bool ps_is_native_mmap(struct pt_regs *regs)
{
	return regs->orig_ax == __NR_mmap && user_64bit_mode(regs);
}

static inline bool ps_is_native_mprotect(struct pt_regs *regs)
{
	return regs->orig_ax == __NR_mprotect && user_64bit_mode(regs);
}

#endif
