// SPDX-License-Identifier: GPL-2.0
/*
 * If a breakpoint is removed between a thread's trap and the kernel's look at it, the kernel takes
 * it for the program's own, and raises PS_STALE_TRAP_SIGNAL.  The session and the site may be gone
 * by then.  But such a trap leaves the instruction pointer at the instruction, so discarding the
 * signal runs that again.  If it traps again and no breakpoint was inserted in between, the signal
 * is genuine.
 */
#include <linux/atomic.h>
#include <linux/jhash.h>
#include <linux/kprobes.h>
#include <linux/percpu.h>
#include <linux/rcupdate.h>
#include <linux/sched/task_stack.h>

#include "arch/arch.h"
#include "arch/kprobes.h"
#include "compat/signal.h"
#include "lib/user_memory.h"
#include "removal_race.h"
#include "task/session_kprobes.h"

static atomic_t insertion_count;
/* The hash of the last discarded trap.  After a migration, a thread just retries once more. */
static DEFINE_PER_CPU(u32, last_trap_hash);

/* Call before a breakpoint is inserted, and also afterwards if it could be removed at once. */
void ps_record_insertion(void)
{
	if (PS_STALE_TRAP_SIGNAL)
		atomic_inc(&insertion_count);
}

/* Whether current must retry its instruction, rather than get @signal with @code at @address. */
static noinline bool should_retry(int signal, int code, unsigned long address)
{
	u32 hash;

	if (signal != PS_STALE_TRAP_SIGNAL || code != PS_STALE_TRAP_CODE ||
	    address != instruction_pointer(task_pt_regs(current)))
		return false;
	hash = jhash_3words(current->start_time ^ current->pid, address,
			    atomic_read(&insertion_count), ps_has_breakpoint(address));
	return this_cpu_xchg(last_trap_hash, hash) != hash;
}

/*
 * Returns from force_sig_fault() before it can unblock the signal and reset its handler.  On both
 * Arm architectures, its arguments are in registers 0 to 2.
 */
static int skip_stale_trap(struct kprobe *kprobe, struct pt_regs *regs)
{
	if (!should_retry(ps_get_reg(regs, 0), ps_get_reg(regs, 1), ps_get_reg(regs, 2)))
		return 0;
	instruction_pointer_set(regs, ps_get_kernel_return_address(regs));
	return 1;
}

/* An optimized kprobe cannot change the instruction pointer.  A post handler rules that out. */
static void prevent_optimization(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
}

static struct kprobe fault_kprobe = {
	.symbol_name = "force_sig_fault",
	.pre_handler = skip_stale_trap,
	.post_handler = prevent_optimization,
};

/*
 * For the signal_generate tracepoint, in case kprobes are absent or disarmed.  If @info, which was
 * just queued for current, may be a stale trap's, dequeues it and returns true.
 */
bool ps_dequeue_stale_trap(const struct kernel_siginfo *info)
{
	if (!PS_STALE_TRAP_SIGNAL ||
	    !should_retry(info->si_signo, info->si_code, (unsigned long)info->si_addr))
		return false;
	ps_dequeue_signal(info->si_signo);
	return true;
}

void __init ps_removal_race_init(void)
{
	if (PS_STALE_TRAP_SIGNAL)
		ps_session_kprobe_register(PS_KPROBE_STALE_TRAP, &fault_kprobe);
}

/* Call after the last session's breakpoints are removed, and before the hooks are. */
void ps_removal_race_exit(void)
{
	/* Waits for the threads that were preempted after their trap. */
	if (PS_STALE_TRAP_SIGNAL)
		synchronize_rcu_tasks();
}
