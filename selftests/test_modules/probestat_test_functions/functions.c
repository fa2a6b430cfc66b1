// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel functions whose behaviour is known.  Writing "NAME COUNT ARGUMENT" to the parameter "call"
 * makes the writer call pstest_NAME(ARGUMENT) COUNT times.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "define.h"

DEFINE_FUNCTION(increment)
{
	return argument + 1;
}

/* A tail call, where the kernel is built with them. */
DEFINE_FUNCTION(forward)
{
	return pstest_increment(argument);
}

/* Makes @argument further calls of itself. */
DEFINE_FUNCTION(recurse)
{
	return argument ? pstest_increment(pstest_recurse(argument - 1)) : 0;
}

/* Takes one page fault, if the user address @argument has not been touched. */
DEFINE_FUNCTION(touch)
{
	return put_user(1, (char __user *)argument);
}

/* Takes three page faults: one itself, and two in pstest_touch(). */
DEFINE_FUNCTION(touch_three)
{
	pstest_touch(argument);
	pstest_touch(argument + PAGE_SIZE);
	return put_user(1, (char __user *)argument + 2 * PAGE_SIZE);
}

/* Sleeps for at least @argument milliseconds, or until a signal. */
DEFINE_FUNCTION(sleep)
{
	return msleep_interruptible(argument);
}

/* Moves the caller to the CPU @argument. */
DEFINE_FUNCTION(migrate)
{
	return set_cpus_allowed_ptr(current, cpumask_of(argument));
}

static bool has_interrupted;

static void increment_in_interrupt(struct irq_work *work)
{
	pstest_increment(0);
	WRITE_ONCE(has_interrupted, true);
}

static void increment_in_softirq(struct tasklet_struct *tasklet)
{
	pstest_increment(0);
}

/* Interrupts the caller with a call of pstest_increment(). */
DEFINE_FUNCTION(interrupt)
{
	struct irq_work work;

	has_interrupted = false;
	init_irq_work(&work, increment_in_interrupt);
	irq_work_queue(&work);
	/* irq_work_sync() may sleep, and the interrupt would then be in another task. */
	while (!READ_ONCE(has_interrupted))
		cpu_relax();
	irq_work_sync(&work);
	return 0;
}

/* The same with a softirq. */
DEFINE_FUNCTION(softirq)
{
	DECLARE_TASKLET(tasklet, increment_in_softirq);

	local_bh_disable();
	tasklet_schedule(&tasklet);
	local_bh_enable();
	tasklet_kill(&tasklet);
	return 0;
}

DEFINE_FUNCTION(blacklisted)
{
	return argument;
}

NOKPROBE_SYMBOL(pstest_blacklisted);

/* Has a kprobe of this module, whose handler calls pstest_increment(). */
DEFINE_FUNCTION(inside_kprobe)
{
	return argument;
}

static int increment_in_kprobe(struct kprobe *kprobe, struct pt_regs *regs)
{
	pstest_increment(0);
	return 0;
}

static struct kprobe nesting_kprobe = {
	.symbol_name = KBUILD_MODNAME ":pstest_inside_kprobe",
	.pre_handler = increment_in_kprobe,
};

#ifdef CONFIG_ARM64
/* The layout keeps the three in different buckets of the kprobe core's hash table. */

/* 5 instructions. */
DEFINE_ASSEMBLY(pstest_five, "mov x1, x0; nop; nop; nop; ret");
/* 30, of which the kernel simulates the first. */
DEFINE_ASSEMBLY(pstest_thirty, "adr x1, .; .rept 28; nop; .endr; ret");
/* 7 of its own, and 47 in all. */
DEFINE_ASSEMBLY(pstest_nested,
		"hint 34; stp x29, x30, [sp, -16]!; bl pstest_five; bl pstest_thirty;"
		"bl pstest_five; ldp x29, x30, [sp], 16; ret");

/* The assembly has no landing pads for indirect calls. */
DEFINE_FUNCTION(counted)
{
	return pstest_nested(argument) + 1;
}
#endif

#define COMMAND(name) { #name, pstest_##name }

static const struct {
	const char *name;
	long (*function)(long argument);
} commands[] = {
	COMMAND(increment),   COMMAND(forward),	  COMMAND(recurse),
	COMMAND(touch_three), COMMAND(sleep),	  COMMAND(migrate),
	COMMAND(softirq),     COMMAND(interrupt), COMMAND(inside_kprobe),
#ifdef CONFIG_ARM64
	COMMAND(counted),
#endif
};

static int run_command(const char *text, const struct kernel_param *parameter)
{
	unsigned long count, argument;
	char name[32];
	size_t i;

	if (sscanf(text, "%31s %lu %lu", name, &count, &argument) != 3)
		return -EINVAL;
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(name, commands[i].name))
			continue;
		while (count--) {
			commands[i].function(argument);
			cond_resched();
		}
		return 0;
	}
	return -ENOENT;
}

static const struct kernel_param_ops command_ops = { .set = run_command };
module_param_cb(call, &command_ops, NULL, 0200);

static int __init functions_init(void)
{
	return register_kprobe(&nesting_kprobe);
}

static void __exit functions_exit(void)
{
	unregister_kprobe(&nesting_kprobe);
}

module_init(functions_init);
module_exit(functions_exit);

MODULE_DESCRIPTION("Kernel functions for the tests of probestat");
MODULE_LICENSE("GPL");
