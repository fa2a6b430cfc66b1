// SPDX-License-Identifier: GPL-2.0
/*
 * The handlers of a kernel function can run inside the scheduler, the allocator or a lock, so they
 * can neither allocate nor lock.  They write a record to their thread's log, and replaying that
 * runs the same accounting as a uprobe hit.  A handler replays its own record if that needs no
 * memory and nobody holds the thread's lock, which is the steady state.  Otherwise the records wait
 * for a worker, the thread's next uprobe hit, or a reader of the statistics.  kernel_fast_path.h
 * handles the simplest hits without a record.
 *
 * Return probes nest strictly, so kernel spans need no stack positions.  They are in a list of
 * their own, and always inside the open spans of user space.
 */
#include <linux/log2.h>
#include <linux/sizes.h>

#include "accounting.h"
#include "call_tree.h"
#include "counter/counter_instance.h"
#include "hit.h"
#include "kernel_log.h"
#include "lib/budget.h"
#include "lib/row_table.h"
#include "span_stack.h"
#include "task/own_work.h"
#include "task/task_table.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/thread.h"

/*
 * A new thread has no rows, so its buffer must last until the worker gets a CPU: some milliseconds.
 * It starts smaller if the session has many threads, and doubles whenever the worker is late.
 */
#define MIN_INITIAL_LOG_SIZE SZ_16K
#define MAX_INITIAL_LOG_SIZE SZ_512K
#define MAX_LOG_SIZE SZ_8M
#define MIN_LOG_RECORDS 64

/* The worker runs when this fraction of a buffer is used, and is late at twice that. */
#define WATERMARK_DIVISOR 16

/* The most records that one handler replays. */
#define MAX_ATOMIC_REPLAYS 4

/*
 * The calls in a chain of tail calls share one return trampoline, whose cost is removed for each.
 * This many further traps widen the error bounds of the enclosing spans by that much.
 */
#define TAIL_CALL_ERROR_TRAPS 8

/*
 * A worker that preempts the thread stays in its wall-clock time.  These traps, for the switch and
 * for each record, widen the error bounds of the open spans by that much.
 */
#define PREEMPTION_ERROR_TRAPS 256
#define REPLAY_ERROR_TRAPS 8

/* The action of a return; its adjust is 0. */
static const struct probestat_action return_action;

static size_t get_buffer_size(const struct ps_kernel_log *log, u32 capacity)
{
	return sizeof(struct ps_kernel_buffer) + capacity * log->record_size;
}

static struct ps_kernel_buffer *allocate_buffer(struct ps_kernel_log *log, u32 capacity)
{
	struct ps_kernel_buffer *buffer = ps_budget_alloc_share(&log->thread->session->budget,
								get_buffer_size(log, capacity), 2);

	if (buffer)
		buffer->capacity = capacity;
	return buffer;
}

static void free_buffer(struct ps_kernel_log *log, struct ps_kernel_buffer *buffer)
{
	if (buffer)
		ps_budget_free(&log->thread->session->budget, buffer,
			       get_buffer_size(log, buffer->capacity));
}

struct ps_kernel_record *ps_kernel_log_get_record(const struct ps_kernel_log *log, u32 index)
{
	return (void *)log->buffer->records +
	       (index & (log->buffer->capacity - 1)) * log->record_size;
}

/* For a handler: whether @action_count entries fit, with their returns and all earlier ones'. */
bool ps_kernel_log_has_room(struct ps_kernel_log *log, u32 action_count)
{
	/* Pairs with replay_record(). */
	u32 used = log->head - smp_load_acquire(&log->tail);

	/* The load and the store pair with those of grow_log(). */
	if (!used && smp_load_acquire(&log->has_spare)) {
		swap(log->buffer, log->spare);
		/* See above. */
		smp_store_release(&log->has_spare, false);
	}
	return used + log->depth + 2 * action_count <= log->buffer->capacity;
}

/* @is_new_hit is false for the later actions of a site. */
static void replay_entry(struct ps_hit *hit, struct ps_kernel_log *log, bool is_new_hit)
{
	const struct ps_kernel_record *record = hit->kernel_record;
	const struct probestat_action *action = record->action;
	struct ps_probe *probe = hit->session->probes[action->probe];
	struct ps_span *span = ps_get_last_span(&log->free_spans);
	struct ps_span *parent = ps_get_last_span(&log->open_spans);
	bool is_call = action->kind == PROBESTAT_ACTION_ENTER;

	if (!span && !log->lost_depth) {
		span = ps_budget_alloc(&hit->session->budget, ps_get_span_size(hit->session));
		if (span)
			list_add(&span->node, &log->free_spans);
	}
	if (!span) {
		log->lost_depth += is_call;
		return ps_record_miss(hit, probe, PROBESTAT_NO_MEMORY);
	}

	ps_span_init(&hit->thread->spans, span, action, is_call ? PS_SPAN_CALL : PS_SPAN_POINT);
	span->position = record->stack_pointer;
	span->return_address = record->return_address;
	/* After a tail call, the handler may have found no address behind the trampoline. */
	if (parent && parent->position == span->position) {
		span->return_address = parent->return_address;
		hit->thread->trap_count += is_new_hit ? TAIL_CALL_ERROR_TRAPS : 0;
	}
	if (READ_ONCE(probe->is_done))
		ps_record_skip(span, probe);
	else
		ps_record_open(hit, action, span);
	if (hit->is_deferred)
		return;
	if (is_call)
		list_move_tail(&span->node, &log->open_spans);
	else if (span->row)
		ps_record_finish(hit, action, span, false);
}

static void replay_return(struct ps_hit *hit, struct ps_kernel_log *log)
{
	struct ps_span *span = ps_get_last_span(&log->open_spans);

	if (log->lost_depth) {
		log->lost_depth--;
		return;
	}
	if (span->row)
		ps_record_finish(hit, &return_action, span, true);
	list_move_tail(&span->node, &log->free_spans);
}

/* Whether replay_entry() would allocate nothing, except for a group. */
static bool is_entry_atomic(struct ps_hit *hit, struct ps_kernel_log *log)
{
	const struct probestat_action *action = hit->kernel_record->action;
	struct ps_span *span = ps_get_last_span(&log->free_spans);

	return span && action->kind == PROBESTAT_ACTION_ENTER &&
	       (ps_has_tree(hit->session) ?
			ps_tree_has_node(hit, span, action->probe) :
			!!ps_row_table_find_base(&hit->thread->table, action->probe));
}

/* Whether replay_return() would neither allocate nor lock. */
static bool is_return_atomic(struct ps_hit *hit, struct ps_kernel_log *log)
{
	struct ps_span *span = ps_get_last_span(&log->open_spans);

	return log->lost_depth || !span->row || ps_record_can_finish_atomic(hit, span);
}

/* The handlers do not wait for the task's worker, which also does this after an exec. */
static void take_leader_id(struct ps_thread *thread)
{
	struct ps_row *row = NULL;

	thread->tid = thread->pid;
	while ((row = ps_row_table_next(&thread->table, row)))
		row->constant_row = NULL;
}

/* Replays the oldest record.  Returns false instead if @is_atomic and that could sleep. */
static bool replay_record(struct ps_kernel_log *log, bool is_atomic)
{
	const struct ps_kernel_record *record = ps_kernel_log_get_record(log, log->tail);
	bool is_new_hit = record->trap_count != log->replayed_traps;
	struct ps_thread *thread = log->thread;
	struct ps_hit hit = {
		.session = thread->session,
		.thread = thread,
		.kernel_record = record,
		.read_status = record->read_status,
		.is_atomic = is_atomic,
	};
	unsigned int i;

	if (unlikely(ps_has_stale_tid(thread, record->is_leader))) {
		if (is_atomic)
			return false;
		take_leader_id(thread);
	}
	if (is_atomic &&
	    !(record->action ? is_entry_atomic(&hit, log) : is_return_atomic(&hit, log)))
		return false;
	ps_kernel_log_replay_traps(log, record->trap_count);
	if (record->gap_status != PS_MEASURED)
		ps_invalidate_spans(thread, record->gap_status);
	for (i = 0; i < hit.session->nr_counters; i++)
		thread->readings[i] = record->data[i];
	if (record->action)
		replay_entry(&hit, log, is_new_hit);
	else
		replay_return(&hit, log);
	if (hit.is_deferred)
		return false;
	/* Pairs with ps_kernel_log_is_empty() and ps_kernel_log_has_room(). */
	smp_store_release(&log->tail, log->tail + 1);
	return true;
}

/* For a handler: replays the records that it can, and leaves the rest to the worker. */
void ps_kernel_log_replay_atomic(struct ps_kernel_log *log)
{
	const struct probestat_config *config = &log->thread->session->config;
	struct ps_row_table *table = &log->thread->table;
	u32 count, watermark = log->buffer->capacity / WATERMARK_DIVISOR;

	if (ps_row_table_begin_atomic(table)) {
		for (count = 0; count < MAX_ATOMIC_REPLAYS && log->tail != log->head; count++)
			if (!replay_record(log, true))
				break;
		ps_row_table_end_atomic(table);
	}
	if (config->flags & PROBESTAT_CONFIG_TRACE || config->max_calls)
		watermark = 0;
	if (log->head - READ_ONCE(log->tail) > watermark)
		ps_kernel_log_queue_work(log);
}

/* For a handler: makes the worker run. */
void ps_kernel_log_queue_work(struct ps_kernel_log *log)
{
	if (READ_ONCE(log->is_queued))
		return;
	WRITE_ONCE(log->is_queued, true);
	irq_work_queue(&log->irq_work);
}

/* Replays the records that @thread has now, if it has a log.  The caller has locked its table. */
void ps_kernel_log_replay_locked(struct ps_thread *thread)
{
	struct ps_kernel_log *log = thread->kernel_log;
	u32 head;

	if (!log)
		return;
	/* Pairs with ps_kernel_log_commit(). */
	head = smp_load_acquire(&log->head);
	while (log->tail != head)
		replay_record(log, false);
}

void ps_kernel_log_replay(struct ps_thread *thread)
{
	ps_row_table_lock(&thread->table);
	ps_kernel_log_replay_locked(thread);
	ps_row_table_unlock(&thread->table);
}

/* For the thread itself, in its own work and with an empty log: applies what no record has. */
void ps_kernel_log_synchronize(struct ps_kernel_log *log)
{
	ps_kernel_log_replay_traps(log, ps_kernel_log_get_trap_count(log));
	if (log->gap_status != PS_MEASURED)
		ps_invalidate_spans(log->thread, log->gap_status);
	log->gap_status = PS_MEASURED;
}

/* Gives the thread a larger buffer.  @backlog is the number of records that the worker found. */
static void grow_log(struct ps_kernel_log *log, u32 backlog)
{
	u32 capacity;

	/* The load and the store pair with those of ps_kernel_log_has_room(). */
	if (smp_load_acquire(&log->has_spare))
		return;
	free_buffer(log, log->spare);
	log->spare = NULL;
	capacity = log->buffer->capacity;
	if (backlog < 2 * capacity / WATERMARK_DIVISOR ||
	    capacity * log->record_size > MAX_LOG_SIZE / 2)
		return;
	log->spare = allocate_buffer(log, capacity * 2);
	/* See above. */
	smp_store_release(&log->has_spare, !!log->spare);
}

static void run_log_work(struct work_struct *work)
{
	struct ps_kernel_log *log = container_of(work, struct ps_kernel_log, work);
	/* In this order, so that the difference is not negative.  Pairs with replay_record(). */
	u32 tail = smp_load_acquire(&log->tail), backlog = READ_ONCE(log->head) - tail;
	struct ps_thread *thread = log->thread;
	unsigned int i;

	ps_begin_own_work();
	WRITE_ONCE(log->is_queued, false);
	if (task_cpu(thread->task->tsk) == raw_smp_processor_id())
		WRITE_ONCE(log->worker_traps, log->worker_traps + PREEMPTION_ERROR_TRAPS +
						      backlog * REPLAY_ERROR_TRAPS);
	/* First, since the thread takes the new buffer when it next finds the log empty. */
	grow_log(log, backlog);
	ps_kernel_log_replay(thread);
	for (i = 0; i < thread->session->nr_counters; i++)
		ps_counter_instance_recover(&thread->instances[i]);
	ps_end_own_work();
}

static void queue_log_work(struct irq_work *work)
{
	ps_begin_own_work();
	queue_work(ps_task_workqueue, &container_of(work, struct ps_kernel_log, irq_work)->work);
	ps_end_own_work();
}

/* Gives @thread a log if its session has kernel functions.  Returns 0 or -ENOMEM. */
int ps_kernel_log_create(struct ps_thread *thread)
{
	struct ps_session *session = thread->session;
	struct ps_kernel_log *log;
	size_t size = 0;

	if (!session->functions.count)
		return 0;
	log = ps_budget_alloc(&session->budget, sizeof(*log));
	if (!log)
		return -ENOMEM;
	log->thread = thread;
	log->gap_status = PS_MEASURED;
	log->record_size = sizeof(struct ps_kernel_record) +
			   (session->nr_counters + session->functions.nr_words) * sizeof(u64);
	/* The shares of n threads add up to ln(n) / 16 of the budget. */
	if (!(thread->task->tsk->flags & PF_KTHREAD))
		size = (size_t)session->budget.max_bytes / 16 /
		       (READ_ONCE(session->threads.count) + 1);
	size = clamp_t(size_t, size, MIN_INITIAL_LOG_SIZE, MAX_INITIAL_LOG_SIZE);
	size = max_t(size_t, size / log->record_size, MIN_LOG_RECORDS);
	log->buffer = allocate_buffer(log, rounddown_pow_of_two(size));
	if (!log->buffer) {
		ps_budget_free(&session->budget, log, sizeof(*log));
		return -ENOMEM;
	}
	INIT_LIST_HEAD(&log->open_spans);
	INIT_LIST_HEAD(&log->free_spans);
	init_irq_work(&log->irq_work, queue_log_work);
	INIT_WORK(&log->work, run_log_work);
	thread->kernel_log = log;
	return 0;
}

/* Frees @log, which may be NULL.  It has no records and no open spans. */
void ps_kernel_log_free(struct ps_kernel_log *log)
{
	struct ps_span *span, *next;
	struct ps_session *session;

	if (!log)
		return;
	session = log->thread->session;
	list_for_each_entry_safe(span, next, &log->free_spans, node)
		ps_budget_free(&session->budget, span, ps_get_span_size(session));
	free_buffer(log, log->buffer);
	free_buffer(log, log->spare);
	ps_budget_free(&session->budget, log, sizeof(*log));
}

/* Replays and frees the log of @thread, whose handlers have ended.  Open spans are unfinished. */
void ps_kernel_log_destroy(struct ps_thread *thread)
{
	struct ps_kernel_log *log = thread->kernel_log;
	struct ps_span *span;

	if (!log)
		return;
	irq_work_sync(&log->irq_work);
	cancel_work_sync(&log->work);

	ps_row_table_lock(&thread->table);
	ps_kernel_log_replay_locked(thread);
	list_for_each_entry(span, &log->open_spans, node)
		if (span->row)
			ps_record_drop(span->row, span, PROBESTAT_UNFINISHED);
	list_splice(&log->open_spans, &log->free_spans);
	thread->kernel_log = NULL;
	ps_row_table_unlock(&thread->table);
	ps_kernel_log_free(log);
}
