/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Removes breakpoints from processes under ptrace.  A debugger saves the bytes under its own
 * breakpoints and restores them later.  If it saved a uprobe's breakpoint, the process would keep
 * that after the uprobe was unregistered, and get SIGTRAP.
 */
#ifndef PROBESTAT_UPROBE_DEBUGGER_H
#define PROBESTAT_UPROBE_DEBUGGER_H

#include <linux/types.h>

struct mm_struct;
struct pt_regs;
struct task_struct;

/**
 * enum ps_tracer - how a task is ptraced
 * @PS_TRACER_NONE: not at all, or by a task that shares its address space
 * @PS_TRACER_SEIZED: through PTRACE_SEIZE, as system call tracers do
 * @PS_TRACER_DEBUGGER: through PTRACE_ATTACH or PTRACE_TRACEME, as debuggers do
 */
enum ps_tracer {
	PS_TRACER_NONE,
	PS_TRACER_SEIZED,
	PS_TRACER_DEBUGGER,
};

enum ps_tracer ps_mm_get_tracer(struct mm_struct *mm);
bool ps_mm_needs_disarming(struct mm_struct *mm);
void ps_debugger_handle_sigstop(struct task_struct *task, bool is_attach);
bool ps_debugger_forward_trap(struct pt_regs *regs);
void ps_debuggers_update(void);
void ps_debuggers_exit(void);

#endif
