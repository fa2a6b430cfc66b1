/* SPDX-License-Identifier: GPL-2.0 */
/* The arm64 implementation of the interface that arch/arch.h describes. */
#ifndef PROBESTAT_ARCH_ARM64_CPU_H
#define PROBESTAT_ARCH_ARM64_CPU_H

#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/signal_types.h>
#include <linux/uaccess.h>
#include <asm/sysreg.h>
#include <asm/unistd.h>

#include "insn.h"

#define PS_HAS_PRECISE_SAMPLES false
#define PS_RETURN_KEEPS_ADDRESS true
#define PS_HAS_CHEAP_IRQ_MASKING IS_ENABLED(CONFIG_PREEMPT_COUNT)
#define PS_FIRST_ARGUMENT_REG 0
#define PS_CONTEXT_IP uc_mcontext.pc
#define PS_CONTEXT_SP uc_mcontext.sp
#define PS_TRAP_IP_OFFSET 0
#define PS_DEBUGGER_SHARES_TRAP false
/* Another thread's trap can clear MMF_HAS_UPROBES before uprobe_pre_sstep_notifier() tests it. */
#define PS_STALE_TRAP_SIGNAL SIGTRAP
#define PS_STALE_TRAP_CODE TRAP_BRKPT
#define PS_REWRITTEN_NOP ""

#define PS_SYS_TCO sys_reg(3, 3, 4, 2, 7)

static inline bool ps_reg_is_valid(unsigned int dwarf_reg)
{
	return dwarf_reg < 32;
}

static inline unsigned long ps_get_reg(struct pt_regs *regs, unsigned int dwarf_reg)
{
	/* sp, which is number 31, follows x30. */
	return ((const u64 *)&regs->user_regs)[dwarf_reg];
}

static inline unsigned long ps_get_link_register(struct pt_regs *regs)
{
	return regs->regs[30];
}

static inline unsigned long ps_strip_code_address(unsigned long address)
{
	/* xpaclri, a nop on a CPU without pointer authentication */
	asm("mov x30, %0\n\thint #7\n\tmov %0, x30" : "+r"(address) : : "x30");
	return address;
}

static inline unsigned long ps_get_goroutine(struct pt_regs *regs)
{
	return regs->regs[28];
}

static inline unsigned long ps_get_thread_pointer(void)
{
	return read_sysreg(tpidr_el0);
}

/* Whether MTE checks current's accesses.  The kernel switches SCTLR_EL1.TCF0 with the thread. */
static inline bool ps_checks_memory_tags(void)
{
	return read_sysreg(sctlr_el1) & GENMASK_ULL(39, 38);
}

/* PSTATE.TCO suspends tag checks.  One copy may span memory with several tags. */
static inline long ps_copy_from_user_nmi(void *to, const void __user *from, size_t size)
{
	bool is_checked = ps_checks_memory_tags() && !read_sysreg_s(PS_SYS_TCO);
	long err;

	if (is_checked)
		asm volatile(SET_PSTATE_TCO(1) : : : "memory");
	err = copy_from_user_nofault(to, from, size);
	if (is_checked)
		asm volatile(SET_PSTATE_TCO(0) : : : "memory");
	return err;
}

static inline bool ps_uses_rt_sigreturn(const struct k_sigaction *action)
{
	return true;
}

static inline bool ps_is_native_mode(struct pt_regs *regs)
{
	return !compat_user_mode(regs);
}

void ps_check_branch_target(struct ps_operation *op, struct pt_regs *regs);

/*
 * An indirect branch sets PSTATE.BTYPE, and the next instruction checks and clears it.  A
 * breakpoint passes that check, and the kernel's emulation neither sets nor clears the field.
 */
static __always_inline void ps_prepare_step(struct ps_insn *insn, struct pt_regs *regs)
{
	if (!((regs->pstate & PSR_BTYPE_MASK) | insn->op.next_btype))
		return;
	if (unlikely(READ_ONCE(insn->op.faulting_btypes) & BTYPE_BIT(regs->pstate)))
		ps_check_branch_target(&insn->op, regs);
	regs->pstate = (regs->pstate & ~PSR_BTYPE_MASK) | insn->op.next_btype;
}

static inline bool ps_has_shadow_stack(void)
{
	return false;
}

static inline bool ps_is_in_syscall(struct pt_regs *regs)
{
	return in_syscall(regs);
}

static inline bool ps_is_native_mmap(struct pt_regs *regs)
{
	return regs->syscallno == __NR_mmap && !compat_user_mode(regs);
}

static inline bool ps_is_native_mprotect(struct pt_regs *regs)
{
	return regs->syscallno == __NR_mprotect && !compat_user_mode(regs);
}

static inline bool ps_is_rewritten_nop(const struct ps_operation *op)
{
	return false;
}

#endif
