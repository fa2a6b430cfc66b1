// SPDX-License-Identifier: GPL-2.0
/*
 * When a probed instruction faults, the kernel delivers the signal at the breakpoint's address.  If
 * the handler returns there, the breakpoint traps again for the same execution.  If it calls
 * siglongjmp() or changes the context, the next trap there is a new execution, which can have the
 * very same registers.  Only sigreturn tells the two apart.
 *
 * No other signal restarts a probed instruction: the uprobe core defers them until after the step.
 */
#include <linux/jhash.h>
#include <linux/kprobes.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>

#include "arch/arch.h"
#include "arch/generic/user_access.h"
#include "compat/signal.h"
#include "compat/uprobes.h"
#include "restart.h"
#include "session_kprobes.h"
#include "task_table.h"
#include "types/restart.h"
#include "types/task.h"

/* The caller holds the RCU read lock, or has preemption disabled. */
static struct ps_restarts *get_current_restarts(void)
{
	struct ps_task *task = READ_ONCE(ps_sessions_with_targets) ? ps_task_find(current) : NULL;

	return task ? &task->restarts : NULL;
}

/* Makes the next hit check whether it repeats the trap of entry @i. */
static void expect_restart(struct ps_restarts *restarts, unsigned int i)
{
	__clear_bit(i, &restarts->in_handler);
	__set_bit(i, &restarts->expected);
	WRITE_ONCE(container_of(restarts, struct ps_task, restarts)->sole_thread, NULL);
}

/* Returns the index of the entry for a context, or PS_MAX_RESTARTS. */
static unsigned int find_entry(const struct ps_restarts *restarts, unsigned long ip,
			       unsigned long sp)
{
	unsigned long valid = restarts->expected | restarts->in_handler;
	unsigned int i;

	for_each_set_bit(i, &valid, PS_MAX_RESTARTS)
		if (restarts->entries[i].ip == ip && restarts->entries[i].sp == sp)
			return i;
	return PS_MAX_RESTARTS;
}

static u32 hash_registers(struct pt_regs *regs)
{
	unsigned int reg;
	u32 hash = 0;

	for (reg = 0; ps_reg_is_valid(reg); reg++) {
		unsigned long value = ps_get_reg(regs, reg);

		hash = jhash_2words(lower_32_bits(value), upper_32_bits(value), hash);
	}
	return hash;
}

/* Whether the instruction at @ip raised @signal while it was stepped out of line. */
static bool is_step_fault(int signal, const struct kernel_siginfo *info, unsigned long ip)
{
	if (!SI_FROMKERNEL(info) || ps_get_last_step_address() != ip)
		return false;
	/* A fault in fetching the breakpoint precedes its hit. */
	if (signal == SIGSEGV || signal == SIGBUS)
		return (unsigned long)info->si_addr != ip;
	return signal == SIGFPE || signal == SIGILL;
}

/*
 * Drops the entries whose signal handler was left by siglongjmp(), as @sp shows.  Otherwise a later
 * handler that returns to the same context would pass for theirs.
 */
static void drop_abandoned_entries(struct ps_restarts *restarts, unsigned long sp)
{
	unsigned int i;

	if (on_sig_stack(sp))
		return;
	for_each_set_bit(i, &restarts->in_handler, PS_MAX_RESTARTS) {
		const struct ps_restart *entry = &restarts->entries[i];

		if (sp - entry->handler_stack >= entry->handler_stack_size)
			__clear_bit(i, &restarts->in_handler);
	}
}

static void record_signal(struct ps_restarts *restarts, int signal,
			  const struct kernel_siginfo *info, const struct k_sigaction *action)
{
	struct pt_regs *regs = task_pt_regs(current);
	unsigned long ip = instruction_pointer(regs), sp = user_stack_pointer(regs);
	unsigned int i = find_entry(restarts, ip, sp);
	bool interrupts_restart = false, switches_stack, untracked;

	/* An entry that is still in its handler is stale: the thread came here another way. */
	if (i < PS_MAX_RESTARTS) {
		interrupts_restart = __test_and_clear_bit(i, &restarts->expected);
		__clear_bit(i, &restarts->in_handler);
	}
	drop_abandoned_entries(restarts, sp);
	if (!interrupts_restart && !is_step_fault(signal, info, ip))
		return;

	i = ffz(restarts->expected | restarts->in_handler);
	if (i == PS_MAX_RESTARTS)
		i = restarts->next_victim++ % PS_MAX_RESTARTS;
	untracked = !ps_session_kprobe_is_enabled(PS_KPROBE_SIGRETURN) ||
		    !ps_is_native_mode(regs) || !ps_uses_rt_sigreturn(action);
	switches_stack = action->sa.sa_flags & SA_ONSTACK && !sas_ss_flags(sp);
	restarts->entries[i] = (struct ps_restart){
		.ip = ip,
		.sp = sp,
		.handler_stack = switches_stack ? current->sas_ss_sp : 0,
		.handler_stack_size = switches_stack ? current->sas_ss_size : sp,
		.registers_hash = hash_registers(regs),
		.untracked = untracked,
	};
	if (untracked)
		return expect_restart(restarts, i);
	__clear_bit(i, &restarts->expected);
	__set_bit(i, &restarts->in_handler);
}

/* The callback of the signal_deliver tracepoint. */
void ps_on_signal_deliver(void *data, int signal, struct kernel_siginfo *info,
			  struct k_sigaction *action)
{
	struct ps_restarts *restarts;

	if (action->sa.sa_handler == SIG_DFL || action->sa.sa_handler == SIG_IGN)
		return;
	rcu_read_lock();
	restarts = get_current_restarts();
	if (restarts)
		record_signal(restarts, signal, info, action);
	rcu_read_unlock();
}

static int handle_sigreturn(struct kprobe *kprobe, struct pt_regs *regs)
{
	unsigned long context = ps_get_sigreturn_context(regs);
	struct ps_restarts *restarts = get_current_restarts();
	unsigned int i;
	u64 ip, sp;

	if (!restarts || !restarts->in_handler ||
	    !ps_user_load(context + offsetof(struct ucontext, PS_CONTEXT_IP), sizeof(long), &ip) ||
	    !ps_user_load(context + offsetof(struct ucontext, PS_CONTEXT_SP), sizeof(long), &sp))
		return 0;
	i = find_entry(restarts, ip, sp);
	if (i < PS_MAX_RESTARTS)
		expect_restart(restarts, i);
	return 0;
}

/* In a handler: whether the trap repeats one that has been counted. */
bool ps_consume_restart(struct ps_restarts *restarts, struct pt_regs *regs)
{
	unsigned long ip = instruction_pointer(regs), sp = user_stack_pointer(regs);
	bool restarted = false;
	unsigned int i;

	for_each_set_bit(i, &restarts->expected, PS_MAX_RESTARTS) {
		const struct ps_restart *entry = &restarts->entries[i];

		if (entry->ip == ip && entry->sp == sp)
			restarted = !entry->untracked ||
				    entry->registers_hash == hash_registers(regs);
		else if (entry->untracked && (sp < entry->sp || on_sig_stack(sp)))
			continue;
		__clear_bit(i, &restarts->expected);
	}
	return restarted;
}

/* The syscall tracepoints would serve too, but they slow down every system call of every task. */
static struct kprobe sigreturn_kprobe = {
	.symbol_name = PS_SIGRETURN_SYMBOL,
	.pre_handler = handle_sigreturn,
};

void __init ps_restarts_init(void)
{
	ps_session_kprobe_register(PS_KPROBE_SIGRETURN, &sigreturn_kprobe);
}
