// SPDX-License-Identifier: GPL-2.0
#include <asm/local64.h>
#include <linux/mm.h>
#include <linux/percpu.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/ktime.h>
#include <linux/swap.h>
#include <linux/uaccess.h>

#include "cpus.h"
#include "probestat.h"
#include "ring.h"
#include "stack_copy.h"

/* More than the largest record, without the data of its stack. */
#define STAGING_SIZE SZ_32K

/* The common prefix of all records in a ring buffer. */
struct stamped_item {
	struct probestat_item item;
	u64 time;
};

/* An element of ps_ring.late_records.  The rest of the record follows @head. */
struct late_record {
	struct rb_node node;
	struct stamped_item head;
};

/**
 * struct ps_cpu_ring - a ring buffer that its own CPU writes and one reader consumes
 * @data: the records.  A record may wrap around the end, but an 8-byte word does not.
 * @head: total bytes written
 * @last_time: the time of the last record written
 * @writing: a write is in progress; detects an NMI or kprobe that interrupts it
 * @copying: likewise for the use of @stack
 * @stack: with stacks, the buffer for that of a sample
 * @written: the number of records written
 * @lost: the number dropped because the buffer was full or @writing was set
 * @tail: total bytes read
 * @end: the value of @head at the start of the current read
 */
struct ps_cpu_ring {
	u8 *data;
	u32 head;
	u64 last_time;
	bool writing;
	bool copying;
	struct probestat_stack *stack;
	local64_t written;
	local64_t lost;
	u32 tail ____cacheline_aligned;
	u32 end;
};

static u32 get_watermark(const struct ps_ring *ring)
{
	return ring->size / 8;
}

static void wake_reader(struct irq_work *work)
{
	wake_up_interruptible(container_of(work, struct ps_ring, wakeup)->wait);
}

void ps_ring_init(struct ps_ring *ring, wait_queue_head_t *wait)
{
	ring->wait = wait;
	init_irq_work(&ring->wakeup, wake_reader);
	mutex_init(&ring->late_lock);
	mutex_init(&ring->read_lock);
}

static void free_rings(struct ps_cpu_ring __percpu *cpus)
{
	unsigned int cpu;

	if (!cpus)
		return;
	ps_for_each_possible_cpu(cpu) {
		kvfree(per_cpu_ptr(cpus, cpu)->data);
		kvfree(per_cpu_ptr(cpus, cpu)->stack);
	}
	free_percpu(cpus);
}

int ps_ring_allocate(struct ps_ring *ring, u32 size, u32 stack_size)
{
	struct ps_cpu_ring __percpu *cpus;
	unsigned int cpu;

	if ((u64)(size >> PAGE_SHIFT) * num_possible_cpus() > nr_free_buffer_pages() / 4)
		return -ENOMEM;
	cpus = alloc_percpu(struct ps_cpu_ring);
	if (!cpus)
		return -ENOMEM;
	ps_for_each_possible_cpu(cpu) {
		struct ps_cpu_ring *buffers = per_cpu_ptr(cpus, cpu);

		buffers->data = kvmalloc_node(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN,
					      cpu_to_node(cpu));
		if (stack_size)
			buffers->stack = kvmalloc_node(sizeof(*buffers->stack) + stack_size,
						       GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
		if (!buffers->data || (stack_size && !buffers->stack))
			goto err_free;
	}
	ring->staging = kvmalloc(STAGING_SIZE + stack_size, GFP_KERNEL);
	if (!ring->staging)
		goto err_free;

	ring->size = size;
	ring->stack_size = stack_size;
	/* Pairs with get_cpu_rings(). */
	smp_store_release(&ring->cpus, cpus);
	return 0;

err_free:
	free_rings(cpus);
	return -ENOMEM;
}

/*
 * Returns ring->cpus.  Readers do not take control.lock, so they can race with ps_ring_allocate().
 */
static struct ps_cpu_ring __percpu *get_cpu_rings(struct ps_ring *ring)
{
	/* Pairs with ps_ring_allocate(). */
	return smp_load_acquire(&ring->cpus);
}

static size_t get_late_record_size(const struct probestat_item *item)
{
	return offsetof(struct late_record, head) + item->size;
}

static struct late_record *get_first_late_record(const struct ps_ring *ring)
{
	return rb_entry_safe(rb_first(&ring->late_records), struct late_record, node);
}

static void remove_late_record(struct ps_ring *ring, struct late_record *record)
{
	WRITE_ONCE(ring->late_size, ring->late_size - get_late_record_size(&record->head.item));
	rb_erase(&record->node, &ring->late_records);
	kfree(record);
}

void ps_ring_destroy(struct ps_ring *ring)
{
	while (ring->late_size)
		remove_late_record(ring, get_first_late_record(ring));
	irq_work_sync(&ring->wakeup);
	free_rings(ring->cpus);
	kvfree(ring->staging);
}

static u64 *get_word_address(const struct ps_ring *ring, const struct ps_cpu_ring *cpu,
			     u32 position)
{
	return (u64 *)(cpu->data + (position & (ring->size - 1)));
}

static u32 put_words(struct ps_ring *ring, struct ps_cpu_ring *cpu, u32 head, const u64 *words,
		     size_t size)
{
	for (; size; size -= sizeof(*words), head += sizeof(*words))
		*get_word_address(ring, cpu, head) = *words++;
	return head;
}

/**
 * ps_ring_write() - timestamp a record, and append it or count it as lost
 * @ring: the stream
 * @item: the first @head_size bytes of the record.  It keeps its time if that is not 0.
 * @head_size: a multiple of 8
 * @rest: the remainder, up to @item->size
 * @stack: if not NULL, it is appended, and added to @item->size
 * @last_time: if not NULL, the writing thread's last stamp.  Keeping them distinct keeps its
 *	records in order across CPUs, however coarse the clock.
 *
 * Context: any, NMI included.  It never waits for the reader.
 */
void ps_ring_write(struct ps_ring *ring, struct probestat_item *item, size_t head_size,
		   const void *rest, const struct probestat_stack *stack, u64 *last_time)
{
	struct stamped_item *stamped = container_of(item, struct stamped_item, item);
	struct ps_cpu_ring *cpu;
	unsigned long flags;
	u32 head, used, rest_size = item->size - head_size;

	if (stack)
		item->size += probestat_stack_size(stack);
	local_irq_save(flags);
	cpu = this_cpu_ptr(ring->cpus);
	if (unlikely(cpu->writing)) {
		local64_inc(&cpu->lost);
		goto out;
	}
	WRITE_ONCE(cpu->writing, true);
	barrier();

	head = cpu->head;
	/* Pairs with stage_records(): the reader is done with the bytes before the tail. */
	used = head - smp_load_acquire(&cpu->tail);
	if (unlikely(used + item->size > ring->size)) {
		local64_inc(&cpu->lost);
		goto out_written;
	}

	stamped->time = stamped->time ?: ktime_get_mono_fast_ns();
	if (last_time) {
		stamped->time = max(stamped->time, *last_time + 1);
		*last_time = stamped->time;
	}
	cpu->last_time = stamped->time;
	head = put_words(ring, cpu, head, (const u64 *)item, head_size);
	head = put_words(ring, cpu, head, rest, rest_size);
	if (stack)
		head = put_words(ring, cpu, head, (const u64 *)stack, probestat_stack_size(stack));
	/* Pairs with ps_ring_read(). */
	smp_store_release(&cpu->head, head);
	local64_inc(&cpu->written);

	if (used < get_watermark(ring) && used + item->size >= get_watermark(ring))
		irq_work_queue(&ring->wakeup);
out_written:
	barrier();
	WRITE_ONCE(cpu->writing, false);
out:
	local_irq_restore(flags);
}

/* Whether ps_ring_write() on this CPU can take a record of @time.  Interrupts are off. */
bool ps_ring_is_in_order(struct ps_ring *ring, u64 time)
{
	return time >= this_cpu_ptr(ring->cpus)->last_time;
}

static void insert_late_record(struct ps_ring *ring, struct late_record *record)
{
	struct rb_node **link = &ring->late_records.rb_node, *parent = NULL;

	while (*link) {
		parent = *link;
		if (record->head.time < rb_entry(parent, struct late_record, node)->head.time)
			link = &parent->rb_left;
		else
			link = &parent->rb_right;
	}
	rb_link_node(&record->node, parent, link);
	rb_insert_color(&record->node, &ring->late_records);
	WRITE_ONCE(ring->late_size, ring->late_size + get_late_record_size(&record->head.item));
}

/* As ps_ring_write(), for an @item whose time may precede that of written records.  May sleep. */
void ps_ring_write_late(struct ps_ring *ring, struct probestat_item *item, size_t head_size,
			const void *rest, u64 *last_time)
{
	size_t size = get_late_record_size(item);
	struct late_record *record = kmalloc(size, GFP_KERNEL | __GFP_NOWARN);
	struct ps_cpu_ring *cpu;
	bool is_written;

	mutex_lock(&ring->late_lock);
	is_written = record && ring->late_size + size <= (size_t)ring->size * num_online_cpus();
	if (is_written) {
		void *data = (void *)record + offsetof(struct late_record, head);

		memcpy(data, item, head_size);
		memcpy(data + head_size, rest, item->size - head_size);
		record->head.time = max(record->head.time, *last_time + 1);
		*last_time = record->head.time;
		insert_late_record(ring, record);
	} else {
		kfree(record);
	}
	mutex_unlock(&ring->late_lock);

	cpu = get_cpu_ptr(ring->cpus);
	local64_inc(is_written ? &cpu->written : &cpu->lost);
	put_cpu_ptr(ring->cpus);
	if (READ_ONCE(ring->late_size) >= get_watermark(ring))
		wake_reader(&ring->wakeup);
}

/*
 * Writes the sample @item, with the stack of current if the session has stacks and @user_regs is
 * not NULL.  Context: any, NMI included.
 */
void ps_ring_write_sample(struct ps_ring *ring, struct probestat_item *item,
			  struct pt_regs *user_regs)
{
	struct ps_cpu_ring *cpu = get_cpu_ptr(ring->cpus);

	if (!ring->stack_size || !user_regs) {
		ps_ring_write(ring, item, item->size, NULL, NULL, NULL);
	} else if (cpu->copying) {
		local64_inc(&cpu->lost);
	} else {
		WRITE_ONCE(cpu->copying, true);
		barrier();
		ps_stack_copy_atomic(cpu->stack, user_regs, ring->stack_size);
		ps_ring_write(ring, item, item->size, NULL, cpu->stack, NULL);
		barrier();
		WRITE_ONCE(cpu->copying, false);
	}
	put_cpu_ptr(ring->cpus);
}

/* Counts @count records as lost that were never passed to ps_ring_write(). */
void ps_ring_add_lost(struct ps_ring *ring, unsigned long count)
{
	local64_add(count, &get_cpu_ptr(ring->cpus)->lost);
	put_cpu_ptr(ring->cpus);
}

void ps_ring_get_counts(struct ps_ring *ring, u64 *records, u64 *lost)
{
	struct ps_cpu_ring __percpu *cpus = get_cpu_rings(ring);
	unsigned int cpu;

	*records = 0;
	*lost = 0;
	if (!cpus)
		return;
	ps_for_each_possible_cpu(cpu) {
		*records += local64_read(&per_cpu_ptr(cpus, cpu)->written);
		*lost += local64_read(&per_cpu_ptr(cpus, cpu)->lost);
	}
	*records += *lost;
}

bool ps_ring_is_above_watermark(struct ps_ring *ring)
{
	struct ps_cpu_ring __percpu *cpus = get_cpu_rings(ring);
	unsigned int i;

	if (!cpus)
		return false;
	ps_for_each_possible_cpu(i) {
		const struct ps_cpu_ring *cpu = per_cpu_ptr(cpus, i);

		if (READ_ONCE(cpu->head) - READ_ONCE(cpu->tail) >= get_watermark(ring))
			return true;
	}
	return READ_ONCE(ring->late_size) >= get_watermark(ring);
}

static u64 get_next_time(const struct ps_ring *ring, const struct ps_cpu_ring *cpu)
{
	if (cpu->tail == cpu->end)
		return U64_MAX;
	return *get_word_address(ring, cpu, cpu->tail + offsetof(struct stamped_item, time));
}

/*
 * Returns the buffer with the oldest record up to *@until, or NULL.  Lowers *@until to the time of
 * the oldest record in any other buffer.
 */
static struct ps_cpu_ring *find_oldest_ring(struct ps_ring *ring, u64 *until)
{
	struct ps_cpu_ring *best = NULL;
	u64 best_time = *until, time;
	unsigned int i;

	ps_for_each_possible_cpu(i) {
		time = get_next_time(ring, per_cpu_ptr(ring->cpus, i));
		if (time > best_time) {
			*until = min(*until, time);
			continue;
		}
		*until = best_time;
		best_time = time;
		best = per_cpu_ptr(ring->cpus, i);
	}
	return best;
}

/*
 * Moves records up to the time @cutoff to ring->staging, from offset @used, and returns the new
 * offset.  Sets *@full if a record would have exceeded @capacity.
 */
static size_t stage_records(struct ps_ring *ring, size_t used, size_t capacity, u64 cutoff,
			    bool *full)
{
	struct ps_cpu_ring *cpu;
	u64 until = cutoff;
	u32 size, i;

	for (; (cpu = find_oldest_ring(ring, &until)); until = cutoff) {
		while (get_next_time(ring, cpu) <= until) {
			size = ((struct probestat_item *)get_word_address(ring, cpu, cpu->tail))
				       ->size;
			*full = used + size > capacity;
			if (*full)
				return used;
			for (i = 0; i < size; i += sizeof(u64), used += sizeof(u64))
				*(u64 *)(ring->staging + used) = *get_word_address(ring, cpu,
										   cpu->tail + i);
			/* Pairs with ps_ring_write(). */
			smp_store_release(&cpu->tail, cpu->tail + size);
		}
	}
	*full = false;
	return used;
}

/* As stage_records(), and merges ring->late_records with them. */
static size_t stage_all_records(struct ps_ring *ring, size_t used, size_t capacity, u64 cutoff,
				bool *full)
{
	mutex_lock(&ring->late_lock);
	for (;;) {
		struct late_record *record = get_first_late_record(ring);
		u64 time = record ? record->head.time : U64_MAX;

		used = stage_records(ring, used, capacity, min(time, cutoff), full);
		if (*full || time > cutoff)
			break;
		*full = used + record->head.item.size > capacity;
		if (*full)
			break;
		memcpy(ring->staging + used, (void *)record + offsetof(struct late_record, head),
		       record->head.item.size);
		used += record->head.item.size;
		remove_late_record(ring, record);
	}
	mutex_unlock(&ring->late_lock);
	return used;
}

static size_t stage_losses(struct ps_ring *ring)
{
	struct probestat_lost *item = ring->staging;
	u64 records, lost;

	ps_ring_get_counts(ring, &records, &lost);
	if (lost == ring->reported)
		return 0;
	item->item = (struct probestat_item){ PROBESTAT_ITEM_LOST, sizeof(*item) };
	item->count = lost - ring->reported;
	ring->reported = lost;
	return sizeof(*item);
}

/* Reads the records up to @cutoff, which is an earlier result of ktime_get_mono_fast_ns(). */
ssize_t ps_ring_read(struct ps_ring *ring, char __user *buffer, size_t length, u64 cutoff)
{
	size_t done = 0, used;
	unsigned int i;
	ssize_t err = 0;
	bool full;

	if (!get_cpu_rings(ring))
		return -EINVAL;
	if (length < sizeof(struct probestat_lost))
		return -EMSGSIZE;
	if (mutex_lock_interruptible(&ring->read_lock))
		return -ERESTARTSYS;

	/*
	 * A thread that has moved may have records in two rings.  If the later one is from before
	 * the cutoff, then the earlier was complete before any head below was read.  This orders
	 * the clock before the heads.
	 */
	smp_mb();
	ps_for_each_possible_cpu(i) {
		struct ps_cpu_ring *cpu = per_cpu_ptr(ring->cpus, i);

		/* Pairs with ps_ring_write(). */
		cpu->end = smp_load_acquire(&cpu->head);
	}

	used = stage_losses(ring);
	do {
		used = stage_all_records(ring, used,
					 min_t(size_t, length - done,
					       STAGING_SIZE + ring->stack_size),
					 cutoff, &full);
		if (copy_to_user(buffer + done, ring->staging, used))
			err = -EFAULT;
		else if (!used && full)
			err = -EMSGSIZE;
		else
			done += used;
		used = 0;
		cond_resched();
	} while (full && !err);

	mutex_unlock(&ring->read_lock);
	return done ?: err;
}
