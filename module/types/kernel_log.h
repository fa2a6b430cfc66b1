/* SPDX-License-Identifier: GPL-2.0 */
/* struct ps_kernel_log: a thread's entries and returns of kernel functions, until replayed. */
#ifndef PROBESTAT_TYPES_KERNEL_LOG_H
#define PROBESTAT_TYPES_KERNEL_LOG_H

#include <linux/irq_work.h>
#include <linux/list.h>
#include <linux/workqueue.h>

#include "probestat.h"

struct ps_thread;

/**
 * struct ps_kernel_record - what the accounting needs of one action at a kernel function
 * @action: ENTER or POINT at an entry; NULL at a return
 * @return_address: at an entry, for PROBESTAT_KEY_CALLER; 0 if it is unknown
 * @stack_pointer: at an entry
 * @time: CLOCK_MONOTONIC, if the session traces or keeps its slowest calls
 * @trap_count: ps_kernel_log_get_trap_count() before the hit
 * @valid_vars: bit i is set if variable i is not null
 * @cpu: the CPU of the hit
 * @read_status: PS_MEASURED, or the enum probestat_reason why the readings are invalid
 * @gap_status: likewise for the spans that were open before the hit
 * @is_leader: the thread was the leader of its process, which exec can make it
 * @data: the reading of each counter minus its overhead, then the words of the variables
 */
struct ps_kernel_record {
	const struct probestat_action *action;
	unsigned long return_address;
	unsigned long stack_pointer;
	u64 time;
	u32 trap_count;
	u32 valid_vars;
	u32 cpu;
	u8 read_status;
	u8 gap_status;
	bool is_leader;
	u64 data[];
};

/**
 * struct ps_kernel_buffer - a ring buffer of struct ps_kernel_record
 * @capacity: in records; a power of two
 * @records: each of ps_kernel_log.record_size bytes
 */
struct ps_kernel_buffer {
	u32 capacity;
	u64 records[];
};

/**
 * struct ps_kernel_log - the kernel functions of one thread in one session
 * @thread: the owner
 * @record_size: in bytes
 * @buffer: the thread replaces it only while it is empty
 * @head: the number of records written
 * @depth: the entries whose returns are still to be written, for which @buffer has room
 * @trap_count: the traps of all earlier hits of kernel functions
 * @gap_status: the ps_kernel_record.gap_status of the next record
 * @is_in_trap: the thread is in the uprobe core, whose calls do not count
 * @is_queued: @work will run; set by the thread and cleared by @work
 * @has_spare: @spare is to replace @buffer; set by @work and cleared by the thread
 * @spare: a larger buffer with @has_spare; else NULL, or the previous one for @work to free
 * @readings: the counters at the start of this hit
 * @later_readings: the counters at its end
 * @tail: the number of records replayed
 * @replayed_traps: the part of @trap_count and @worker_traps that is in ps_thread.trap_count
 * @lost_depth: the open calls from the outermost one for which no span could be allocated
 * @open_spans: list of struct ps_span, outermost first
 * @free_spans: those that are not in use
 * @worker_traps: what @work has added to the error bounds; only it writes this
 * @irq_work: queues @work, which a kprobe's handler cannot do itself
 * @work: replays the records that the handlers cannot
 *
 * Unless stated, only the thread writes the fields before @tail.  Those from @tail to @free_spans
 * are under the lock of the thread's table of rows.
 */
struct ps_kernel_log {
	struct ps_thread *thread;
	size_t record_size;
	struct ps_kernel_buffer *buffer;
	u32 head;
	u32 depth;
	u32 trap_count;
	u8 gap_status;
	bool is_in_trap;
	bool is_queued;
	bool has_spare;
	struct ps_kernel_buffer *spare;
	u64 readings[PROBESTAT_MAX_COUNTERS];
	u64 later_readings[PROBESTAT_MAX_COUNTERS];

	u32 tail;
	u32 replayed_traps;
	u32 lost_depth;
	struct list_head open_spans;
	struct list_head free_spans;

	u32 worker_traps;
	struct irq_work irq_work;
	struct work_struct work;
};

#endif
