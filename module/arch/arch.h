/* SPDX-License-Identifier: GPL-2.0 */
/* The interface between the module and a CPU architecture.  Only arch/ tests which one it is. */
#ifndef PROBESTAT_ARCH_ARCH_H
#define PROBESTAT_ARCH_ARCH_H

#include <linux/irqflags.h>
#include <linux/preempt.h>

/*
 * Each cpu.h provides the following.  It also includes generic/insn.h, which declares the decoder
 * and the emulator.
 *
 * PS_HAS_PRECISE_SAMPLES: whether a PMU that accepts precise_ip reports the exact instruction.
 *
 * PS_RETURN_KEEPS_ADDRESS: whether, after a return, the return address is still in the link
 * register or just below the stack pointer.
 *
 * PS_HAS_CHEAP_IRQ_MASKING: whether disabling interrupts costs less than disabling preemption.
 *
 * PS_TRAP_IP_OFFSET: the instruction pointer after a breakpoint trap, minus the breakpoint's
 * address.
 *
 * PS_DEBUGGER_SHARES_TRAP: whether debuggers use the same breakpoint instruction as uprobes.
 *
 * PS_STALE_TRAP_SIGNAL, PS_STALE_TRAP_CODE: the signal and si_code that a thread can get if a
 * uprobe is removed just after the thread trapped on it, or 0.
 *
 * PS_FIRST_ARGUMENT_REG: the DWARF number of the register with a function's first argument.
 *
 * PS_CONTEXT_IP, PS_CONTEXT_SP: the members of struct ucontext that hold the instruction pointer
 * and the stack pointer.
 *
 * PS_REWRITTEN_NOP: the usual bytes of the NOP that ps_uprobe_rewrites_nops() refers to, or "".
 *
 * ps_is_rewritten_nop(op): whether @op is that NOP, in any encoding.
 *
 * ps_uses_rt_sigreturn(action): whether the signal handler of @action returns through rt_sigreturn,
 * in native mode.
 *
 * ps_reg_is_valid(dwarf_reg): whether ps_get_reg() accepts the DWARF register number @dwarf_reg.
 *
 * ps_get_reg(regs, dwarf_reg): that register in @regs, which may be user or kernel registers.
 *
 * ps_get_link_register(regs): the link register, or 0 if the CPU has none.
 *
 * ps_strip_code_address(address): @address without its pointer authentication code, or 0 if it
 * points to Thumb code.
 *
 * ps_get_goroutine(regs): the register in which Go code keeps the address of its struct g.
 *
 * ps_get_thread_pointer(): the base of current's thread-local storage.
 *
 * ps_copy_from_user_nmi(to, from, size): as copy_from_user_nofault(), but safe in an NMI, and
 * without checks of memory tags.
 *
 * ps_is_native_mode(regs): whether @regs execute the instruction set that ps_insn_decode() decodes.
 *
 * ps_has_shadow_stack(): whether current has a shadow stack that uprobes may fail to update.
 *
 * ps_prepare_step(insn, regs): adjusts @regs at every hit, before @insn is emulated or stepped.
 * May sleep.
 *
 * ps_is_in_syscall(regs): whether current entered the kernel for a system call, not for a uprobe.
 *
 * ps_is_native_mmap(regs), ps_is_native_mprotect(regs): whether that system call is the one named.
 */
#if defined(CONFIG_X86_64)
#include "x86/cpu.h"
#elif defined(CONFIG_ARM64)
#include "arm64/cpu.h"
#elif defined(CONFIG_ARM)
#include "arm/cpu.h"
#else
#error "probestat needs an x86-64, arm64 or arm kernel"
#endif

/*
 * For a uprobe's handler, which runs with interrupts on: disables preemption by the cheaper means.
 * Either makes an RCU read-side critical section.
 */
static __always_inline void ps_begin_atomic(void)
{
	if (PS_HAS_CHEAP_IRQ_MASKING)
		local_irq_disable();
	else
		preempt_disable();
}

static __always_inline void ps_end_atomic(void)
{
	if (PS_HAS_CHEAP_IRQ_MASKING)
		local_irq_enable();
	else
		preempt_enable();
}

#endif
