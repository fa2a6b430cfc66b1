/* SPDX-License-Identifier: GPL-2.0 */
/* Accessors for the internals of kprobes, and for what differs between kernels. */
#ifndef PROBESTAT_COMPAT_KPROBES_H
#define PROBESTAT_COMPAT_KPROBES_H

#include <linux/kprobes.h>
#include <linux/string.h>

/* The most kprobes at one address that ps_kprobe_find_optimizer() searches. */
#define PS_MAX_AGGREGATED_KPROBES 64

/* In a handler: returns the probe of @instance, or NULL if it is being unregistered. */
static __always_inline struct kretprobe *ps_get_kretprobe(struct kretprobe_instance *instance)
{
#if !defined(CONFIG_KRETPROBES)
	return NULL;
#elif defined(PS_HAS_GET_KRETPROBE) /* since Linux 5.11 */
	return get_kretprobe(instance);
#else
	return instance->rp;
#endif
}

/*
 * Returns the address of the kernel's code symbol @name, or 0.  register_kprobe() resolves it
 * before it checks the blacklist.  Checked against the source of Linux 6.12.
 */
static inline unsigned long ps_find_kernel_symbol(const char *name)
{
	struct kprobe kprobe = { .symbol_name = name, .flags = KPROBE_FLAG_DISABLED };

	if (!register_kprobe(&kprobe))
		unregister_kprobe(&kprobe);
	return (unsigned long)kprobe.addr;
}

/* Returns the address with which return probes replace return addresses, or 0.  May sleep. */
static inline unsigned long ps_find_kretprobe_trampoline(void)
{
	if (IS_ENABLED(CONFIG_KRETPROBE_ON_RETHOOK))
		return ps_find_kernel_symbol("arch_rethook_trampoline");
	/* It was renamed in Linux 5.16. */
	return ps_find_kernel_symbol("__kretprobe_trampoline") ?:
		       ps_find_kernel_symbol("kretprobe_trampoline");
}

/*
 * Returns the return address of current that was last replaced with @trampoline, as the unexported
 * kretprobe_find_ret_addr() does.  Returns 0 before Linux 5.11, which keeps it in a private table.
 * Checked against the source of Linux 6.12, and the headers of 6.1 and 7.3.
 */
static inline unsigned long ps_get_replaced_return_address(unsigned long trampoline)
{
#if defined(CONFIG_KRETPROBE_ON_RETHOOK)
	struct rethook_node *node;

	llist_for_each_entry(node, current->rethooks.first, llist)
		if (node->ret_addr != trampoline)
			return node->ret_addr;
#elif defined(CONFIG_KRETPROBES) && defined(PS_HAS_GET_KRETPROBE)
	struct kretprobe_instance *instance;

	llist_for_each_entry(instance, current->kretprobe_instances.first, llist)
		if ((unsigned long)instance->ret_addr != trampoline)
			return (unsigned long)instance->ret_addr;
#endif
	return 0;
}

/*
 * Whether the function @name of vmlinux runs only for an interrupt or a softirq, but while
 * preempt_count() does not say so.  Checked against the source of Linux 6.12.
 */
static inline bool ps_is_interrupt_boundary(const char *name)
{
	return strstr(name, "irq_enter") || strstr(name, "nohz_irq_exit") ||
	       strstr(name, "do_softirq") || strstr(name, "handle_softirqs");
}

#ifdef PS_HAS_KPROBE_FAULT_HANDLER
static inline int ps_uncount_fault(struct kprobe *kprobe, struct pt_regs *regs, int trap_number)
{
	kprobe->nmissed--;
	return 0;
}
#endif

/*
 * Before Linux 5.14, a page fault in a handler counts as a missed hit.  This undoes that for the
 * registered @kprobe, whose handlers read memory that may not be mapped.
 */
static inline void ps_kprobe_ignore_faults(struct kprobe *kprobe)
{
#ifdef PS_HAS_KPROBE_FAULT_HANDLER
	kprobe->fault_handler = ps_uncount_fault;
#endif
}

/*
 * Returns the probe that optimizes @kprobe or is queued to, or NULL.  It is the head of the list of
 * kprobes at that address.  Preemption must be off.  Checked against the source of Linux 6.12, and
 * the headers of 5.10, 6.1 and 7.3.
 */
static inline struct kprobe *ps_kprobe_find_optimizer(struct kprobe *kprobe)
{
	struct kprobe *other = kprobe;
	unsigned int i;

	/* The search does not lead back to @kprobe if that is being unregistered. */
	for (i = 0; IS_ENABLED(CONFIG_OPTPROBES) && i < PS_MAX_AGGREGATED_KPROBES; i++) {
		other = list_entry_rcu(other->list.next, struct kprobe, list);
		if (other == kprobe)
			break;
		if (kprobe_optimized(other))
			return other;
	}
	return NULL;
}

/* Whether the result @optimizer of ps_kprobe_find_optimizer() has replaced the breakpoint yet. */
static inline bool ps_optimizer_is_done(struct kprobe *optimizer)
{
#ifdef CONFIG_OPTPROBES
	return list_empty(&container_of(optimizer, struct optimized_kprobe, kp)->list);
#else
	return true;
#endif
}

#endif
