/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Most kernels do not push to an x86 shadow stack when they emulate or step a probed call, so the
 * callee's return faults.  Those with arm64's guarded control stack do.
 */
#ifndef PROBESTAT_COMPAT_SHADOW_STACK_H
#define PROBESTAT_COMPAT_SHADOW_STACK_H

#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/uprobes.h>

#ifdef CONFIG_X86_USER_SHADOW_STACK

#include <asm/trapnr.h>

#define PS_CALLS_BREAK_SHADOW_STACK true

/* Whether any thread of @mm has a shadow stack.  The caller holds mmap_lock. */
static inline bool ps_mm_has_shadow_stack(struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;

	while ((vma = vma_next(&iterator)))
		if (vma->vm_flags & VM_SHADOW_STACK)
			return true;
	return false;
}

/* Whether a uprobe on a call instruction is safe for current. */
static inline bool ps_can_probe_calls(void)
{
	bool has_shadow_stack;

	mmap_read_lock(current->mm);
	has_shadow_stack = ps_mm_has_shadow_stack(current->mm);
	mmap_read_unlock(current->mm);
	return !has_shadow_stack;
}

/*
 * In task work after a handler that moved the instruction pointer: puts current back at the call at
 * @ip, with stack pointer @sp.  Early 6.12 and older kernels do not skip the call.  They have
 * emulated it, which wrote only the word that the call will write again, or are about to step it.
 * uprobe_deny_signal() aborts a step that seems to have faulted, which sets the instruction
 * pointer.  Checked against the source of Linux 6.12, and the headers of 7.3.
 */
static inline void ps_undo_probed_call(struct pt_regs *regs, unsigned long ip, unsigned long sp)
{
	if (current->utask->active_uprobe) {
		current->thread.trap_nr = X86_TRAP_BP;
		set_thread_flag(TIF_SIGPENDING);
	} else {
		regs->ip = ip;
		regs->sp = sp;
	}
}

#else

#define PS_CALLS_BREAK_SHADOW_STACK false

static inline bool ps_mm_has_shadow_stack(struct mm_struct *mm)
{
	return false;
}

static inline bool ps_can_probe_calls(void)
{
	return true;
}

static inline void ps_undo_probed_call(struct pt_regs *regs, unsigned long ip, unsigned long sp)
{
}

#endif

#endif
