/* SPDX-License-Identifier: GPL-2.0 */
/* The stream that read() returns: a ring buffer for each CPU, merged by timestamp. */
#ifndef PROBESTAT_LIB_RING_H
#define PROBESTAT_LIB_RING_H

#include <linux/atomic.h>
#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/rbtree.h>
#include <linux/wait.h>

struct probestat_item;
struct probestat_stack;
struct ps_cpu_ring;
struct pt_regs;

/**
 * struct ps_ring - a session's ring buffers
 * @cpus: NULL if probestat_config.ring_size is 0.  Set once, with release semantics.
 * @size: bytes in each buffer, a power of two
 * @stack_size: probestat_config.stack_size
 * @wait: woken when a buffer becomes an eighth full
 * @wakeup: wakes @wait on behalf of a writer, which may be in NMI context
 * @throttled: the number of samples after which perf throttled their event
 * @late_lock: guards @late_records and @late_size; no other lock is taken under it
 * @late_records: the records of ps_ring_write_late(), by time
 * @late_size: their bytes, at most those of all CPUs' buffers
 * @read_lock: serialises readers, and guards @staging and @reported
 * @staging: bounce buffer for copy_to_user()
 * @reported: the number of lost records that PROBESTAT_ITEM_LOST items have reported so far
 */
struct ps_ring {
	struct ps_cpu_ring __percpu *cpus;
	u32 size;
	u32 stack_size;
	wait_queue_head_t *wait;
	struct irq_work wakeup;
	atomic64_t throttled;
	struct mutex late_lock; /* guards the next two fields */
	struct rb_root late_records;
	size_t late_size;
	struct mutex read_lock; /* guards what follows */
	void *staging;
	u64 reported;
};

void ps_ring_init(struct ps_ring *ring, wait_queue_head_t *wait);
int ps_ring_allocate(struct ps_ring *ring, u32 size, u32 stack_size);
void ps_ring_destroy(struct ps_ring *ring);
void ps_ring_write(struct ps_ring *ring, struct probestat_item *item, size_t head_size,
		   const void *rest, const struct probestat_stack *stack, u64 *last_time);
bool ps_ring_is_in_order(struct ps_ring *ring, u64 time);
void ps_ring_write_late(struct ps_ring *ring, struct probestat_item *item, size_t head_size,
			const void *rest, u64 *last_time);
void ps_ring_write_sample(struct ps_ring *ring, struct probestat_item *item,
			  struct pt_regs *user_regs);
void ps_ring_add_lost(struct ps_ring *ring, unsigned long count);
void ps_ring_get_counts(struct ps_ring *ring, u64 *records, u64 *lost);
bool ps_ring_is_above_watermark(struct ps_ring *ring);
ssize_t ps_ring_read(struct ps_ring *ring, char __user *buffer, size_t length, u64 cutoff);

#endif
