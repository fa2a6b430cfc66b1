// SPDX-License-Identifier: GPL-2.0
/*
 * Mapping this device does to the kernel's records what enabling a shadow stack does, on a CPU that
 * has no such stacks.  The caller must not create threads afterwards.
 */
#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/miscdevice.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/uprobes.h>
#include <asm/prctl.h>

static unsigned int corruption_count;
module_param(corruption_count, uint, 0444);
MODULE_PARM_DESC(corruption_count, "Calls that the uprobe core executed for such a thread");

static int count_corruption(struct kprobe *kprobe, struct pt_regs *regs)
{
#ifdef CONFIG_X86_USER_SHADOW_STACK
	const u8 *code = ((struct arch_uprobe *)regs->di)->insn;

	if (current->thread.features & ARCH_SHSTK_SHSTK && (code[0] == 0xe8 || code[0] == 0xff))
		corruption_count++;
#endif
	return 0;
}

/* The core calls this function for each instruction that it is about to emulate or step. */
static struct kprobe step_kprobe = {
	.symbol_name = "arch_uprobe_skip_sstep",
	.pre_handler = count_corruption,
};

static int map_shadow_stack(struct file *file, struct vm_area_struct *vma)
{
#ifdef CONFIG_X86_USER_SHADOW_STACK
	vm_flags_set(vma, VM_SHADOW_STACK);
	current->thread.features |= ARCH_SHSTK_SHSTK;
	return 0;
#else
	return -EOPNOTSUPP;
#endif
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.mmap = map_shadow_stack,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &operations,
};

static int __init register_device(void)
{
	int err = register_kprobe(&step_kprobe);

	if (err)
		return err;
	err = misc_register(&device);
	if (err)
		unregister_kprobe(&step_kprobe);
	return err;
}

static void __exit unregister_device(void)
{
	misc_deregister(&device);
	unregister_kprobe(&step_kprobe);
}

module_init(register_device);
module_exit(unregister_device);
MODULE_DESCRIPTION("Simulated shadow stacks for the tests of probestat");
MODULE_LICENSE("GPL");
