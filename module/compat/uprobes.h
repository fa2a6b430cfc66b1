/* SPDX-License-Identifier: GPL-2.0 */
/* One uprobe interface over those of Linux 5.10 and later. */
#ifndef PROBESTAT_COMPAT_UPROBES_H
#define PROBESTAT_COMPAT_UPROBES_H

#include <linux/err.h>
#include <linux/fs.h>
#include <linux/sched.h>
#include <linux/uprobes.h>

struct ps_uprobe {
	struct uprobe_consumer consumer;
	struct uprobe *handle;
};

/* PS_UPROBE_HANDLER() expands to the prototype of a handler, which has @data since Linux 6.13. */
#ifdef PS_HAS_UPROBE_DATA
typedef int (*ps_uprobe_handler_t)(struct uprobe_consumer *consumer, struct pt_regs *regs,
				   __u64 *data);
#define PS_UPROBE_HANDLER(name, consumer, regs) \
	int name(struct uprobe_consumer *(consumer), struct pt_regs *(regs), __u64 *data)
#else
typedef int (*ps_uprobe_handler_t)(struct uprobe_consumer *consumer, struct pt_regs *regs);
#define PS_UPROBE_HANDLER(name, consumer, regs) \
	int name(struct uprobe_consumer *(consumer), struct pt_regs *(regs))
#endif

/* PS_UPROBE_FILTER() expands to the prototype of a filter, which had @ctx before Linux 6.12. */
#ifdef PS_HAS_UPROBE_FILTER_CTX
#define PS_UPROBE_FILTER(name, consumer, mm)                                      \
	bool name(struct uprobe_consumer *(consumer), enum uprobe_filter_ctx ctx, \
		  struct mm_struct *(mm))
#else
#define PS_UPROBE_FILTER(name, consumer, mm) \
	bool name(struct uprobe_consumer *(consumer), struct mm_struct *(mm))
#endif

/*
 * Registers uprobe->consumer at @offset in @inode, and returns 0 or a negative errno.  Since Linux
 * 6.12, uprobe_register() takes the semaphore and returns a handle.
 */
static inline int ps_uprobe_register(struct ps_uprobe *uprobe, struct inode *inode, loff_t offset,
				     loff_t semaphore)
{
#ifdef PS_HAS_UPROBE_REFCTR
	return uprobe_register_refctr(inode, offset, semaphore, &uprobe->consumer);
#else
	uprobe->handle = uprobe_register(inode, offset, semaphore, &uprobe->consumer);
	return PTR_ERR_OR_ZERO(uprobe->handle);
#endif
}

/* Unregisters @uprobe.  Since Linux 6.12, its handlers may still run until ps_uprobe_sync(). */
static inline void ps_uprobe_unregister(struct ps_uprobe *uprobe, struct inode *inode,
					loff_t offset)
{
#ifdef PS_HAS_UPROBE_NOSYNC
	uprobe_unregister_nosync(uprobe->handle, &uprobe->consumer);
#else
	uprobe_unregister(inode, offset, &uprobe->consumer);
#endif
}

/*
 * Keeps @inode from being truncated across ps_uprobe_unregister().  Before 6.12 that waits for
 * handlers, which may read the file and so need i_rwsem themselves.
 */
static inline void ps_uprobe_lock_inode(struct inode *inode)
{
#ifdef PS_HAS_UPROBE_NOSYNC
	inode_lock_shared(inode);
#endif
}

static inline void ps_uprobe_unlock_inode(struct inode *inode)
{
#ifdef PS_HAS_UPROBE_NOSYNC
	inode_unlock_shared(inode);
#endif
}

static inline void ps_uprobe_sync(void)
{
#ifdef PS_HAS_UPROBE_NOSYNC
	uprobe_unregister_sync();
#endif
}

/*
 * In a handler: whether no other consumer's handler runs after that of @uprobe, so that it may
 * change the registers.  Consumers are in a list_head since Linux 6.12, where this is true only for
 * the sole one.
 */
static inline bool ps_uprobe_is_last_consumer(const struct ps_uprobe *uprobe)
{
#ifdef PS_HAS_UPROBE_LIST
	const struct list_head *node = &uprobe->consumer.cons_node;

	return READ_ONCE(node->next) == READ_ONCE(node->prev);
#else
	return !uprobe->consumer.next;
#endif
}

/* In a handler: the uprobe has no other consumer.  Before 6.12, a consumer cannot tell. */
static inline bool ps_uprobe_is_only_consumer(const struct ps_uprobe *uprobe)
{
#ifdef PS_HAS_UPROBE_LIST
	return ps_uprobe_is_last_consumer(uprobe);
#else
	return false;
#endif
}

/*
 * Whether the core may replace a probed 5-byte NOP with a call, which overwrites the red zone.
 * That began in 6.18.  Later kernels use a 10-byte NOP instead, but no header shows which.
 */
static inline bool ps_uprobe_rewrites_nops(void)
{
#ifdef PS_HAS_UPROBE_OPTIMIZE
	return true;
#else
	return false;
#endif
}

/*
 * Returns the address of the last instruction that current stepped out of line, or 0.  The uprobe
 * core sets utask->vaddr before each step.  Checked against the source of Linux 6.12, and the
 * headers of 5.10, 6.1 and 7.3.
 */
static __always_inline unsigned long ps_get_last_step_address(void)
{
	return current->utask ? current->utask->vaddr : 0;
}

/*
 * In a handler: makes ps_get_last_step_address() return 0 until the next step.  The uprobe core
 * reads utask->vaddr only during a step.  Checked against the source of Linux 6.12, and the headers
 * of 5.10, 6.1 and 7.3.
 */
static __always_inline void ps_clear_last_step_address(void)
{
	current->utask->vaddr = 0;
}

/*
 * Returns the address in the [uprobes] mapping at which current is stepping, or 0.  Checked against
 * the source of Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static __always_inline unsigned long ps_get_step_slot_address(void)
{
	return current->utask ? current->utask->xol_vaddr : 0;
}

#endif
