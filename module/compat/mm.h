/* SPDX-License-Identifier: GPL-2.0 */
/* Accessors for the internals of struct mm_struct, and for what differs between kernels. */
#ifndef PROBESTAT_COMPAT_MM_H
#define PROBESTAT_COMPAT_MM_H

#include <linux/mm.h>
#include <linux/sched/coredump.h>
#include <linux/sched/signal.h>

/*
 * Declares the iterator @name over the VMAs of @mm, for ps_vma_next().  They were a linked list
 * before Linux 6.1.  The caller holds mmap_lock.
 */
#ifdef PS_HAS_VMA_ITERATOR
#define PS_VMA_ITERATOR(name, mm) VMA_ITERATOR(name, mm, 0)
#define ps_vma_next vma_next
#else
#define PS_VMA_ITERATOR(name, mm) struct vm_area_struct *(name) = (mm)->mmap

static inline struct vm_area_struct *ps_vma_next(struct vm_area_struct **iterator)
{
	struct vm_area_struct *vma = *iterator;

	if (vma)
		*iterator = vma->vm_next;
	return vma;
}
#endif

/* Returns false if @mm has no uprobe breakpoint.  mm_flags_test() was added in Linux 6.18. */
static inline bool ps_mm_may_have_uprobes(const struct mm_struct *mm)
{
#ifdef PS_HAS_MM_FLAGS_TEST
	return mm_flags_test(MMF_HAS_UPROBES, mm);
#else
	return test_bit(MMF_HAS_UPROBES, &mm->flags);
#endif
}

/*
 * Sets *@sequence to a number that changes whenever mmap_lock of @mm is released after a write.
 * Returns false without CONFIG_PER_VMA_LOCK, which Linux 6.4 added.  The field was an int at first.
 * Checked against the source of Linux 6.12, and the headers of 7.3.
 */
static __always_inline bool ps_mm_get_sequence(struct mm_struct *mm, u32 *sequence)
{
#if defined(CONFIG_PER_VMA_LOCK) && defined(PS_HAS_MM_SEQCOUNT)
	*sequence = raw_read_seqcount(&mm->mm_lock_seq);
#elif defined(CONFIG_PER_VMA_LOCK)
	/* Pairs with vma_end_write_all(). */
	*sequence = smp_load_acquire(&mm->mm_lock_seq);
#endif
	return IS_ENABLED(CONFIG_PER_VMA_LOCK);
}

/* Returns a task that uses @mm, or NULL.  The caller holds the RCU read lock. */
static inline struct task_struct *ps_mm_find_task(struct mm_struct *mm)
{
#ifdef CONFIG_MEMCG
	return rcu_dereference(mm->owner);
#else
	struct task_struct *process;

	for_each_process(process)
		if (READ_ONCE(process->mm) == mm)
			return process;
	return NULL;
#endif
}

/*
 * Whether @mm may belong to a child between dup_mmap() and the task_newtask tracepoint.
 * sched_fork() zeroes se.sum_exec_runtime before the first, and the child runs only after the
 * second.  Checked against the source of Linux 6.12.
 */
static inline bool ps_mm_may_be_forking(struct mm_struct *mm)
{
	struct task_struct *task;
	bool forking;

	rcu_read_lock();
	task = ps_mm_find_task(mm);
	/* Only whether it is zero matters. */
	forking = !task || !data_race(task->se.sum_exec_runtime);
	rcu_read_unlock();
	return forking;
}

/*
 * Whether fork() may have copied @mm from @original: a copy has the same start_stack.
 * Checked against the source of Linux 6.12, and the headers of 5.10, 6.1 and 7.3.
 */
static __always_inline bool ps_mm_may_be_copy(const struct mm_struct *mm,
					      const struct mm_struct *original)
{
	/* exec() may be setting the field, but then the task is not in fork(). */
	return data_race(original->start_stack == mm->start_stack);
}

#endif
