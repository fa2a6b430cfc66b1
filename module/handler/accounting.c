// SPDX-License-Identifier: GPL-2.0
/*
 * A span's value is the increase of a counter during it.  Its self and total are derived from two
 * accumulators that it reads in the same way, so no span needs to know its parent, and dropping one
 * affects no other.  Each finished span adds its self to thread->self_total, whose increase during
 * a span is therefore the nested part.  ps_summary.running does the same for the spans of one
 * probe, or of the probes that share a total.  The thread's traps are counted in the same way.
 */
#include "accounting.h"
#include "call_record.h"
#include "call_tree.h"
#include "hit.h"
#include "lib/fetch.h"
#include "lib/groups.h"
#include "lib/histogram.h"
#include "lib/ring.h"
#include "lib/row_table.h"
#include "lib/stack_copy.h"
#include "lib/sync.h"
#include "stack_position.h"
#include "types/probe.h"
#include "types/session.h"
#include "types/span.h"
#include "types/task.h"
#include "types/thread.h"
#include "uprobe/file_table.h"
#include "window.h"

static bool is_tracing(const struct ps_hit *hit)
{
	return hit->session->config.flags & PROBESTAT_CONFIG_TRACE;
}

static u64 *get_variable_words(const struct ps_hit *hit, struct ps_span *span)
{
	return (u64 *)&span->snapshots[hit->session->nr_counters];
}

static noinline struct ps_row *add_base_row(struct ps_hit *hit, struct ps_probe *probe)
{
	const struct ps_key key = { .probe = probe->index };

	hit->is_uncalibrated = true;
	return ps_groups_add_row(&hit->session->groups, &hit->thread->table, &key, NULL);
}

struct ps_row *ps_get_base_row(struct ps_hit *hit, struct ps_probe *probe)
{
	return ps_row_table_find_base(&hit->thread->table, probe->index) ?:
									   add_base_row(hit, probe);
}

/* Counts a hit of @probe that could not get a span as unmeasured, for @reason. */
void ps_record_miss(struct ps_hit *hit, struct ps_probe *probe, unsigned int reason)
{
	struct ps_row *base;

	if (hit->is_outside)
		return;
	base = ps_get_base_row(hit, probe);
	if (base) {
		base->hits++;
		base->outcomes[reason]++;
	} else {
		ps_increment_count(&probe->lost);
	}
}

static void count_filtered(struct ps_hit *hit, struct ps_probe *probe)
{
	struct ps_row *base = ps_get_base_row(hit, probe);

	if (base)
		base->filtered++;
	else
		ps_increment_count(&probe->filtered);
}

/* Runs @program, then @filter if there is one, on the variables of @span. */
static bool run_programs(struct ps_hit *hit, struct ps_span *span, const struct ps_program *program,
			 const struct ps_program *filter, const u64 *counters)
{
	struct ps_fetch_state state = {
		.regs = hit->regs,
		.memory = hit->session->memory,
		.layout = &span->probe->layout,
		.words = get_variable_words(hit, span),
		.valid = span->valid_vars,
		.counters = counters,
	};
	bool keep;

	hit->is_uncalibrated = true;
	if (program && hit->regs) {
		ps_fetch_run(program, &state);
	} else if (hit->kernel_record) {
		/* The kprobe's handler has run @program. */
		state.valid = hit->kernel_record->valid_vars;
		memcpy(state.words, hit->kernel_record->data + hit->session->nr_counters,
		       state.layout->nr_words * sizeof(u64));
	}
	keep = !filter || ps_fetch_run(filter, &state);
	span->valid_vars = state.valid;
	if (!keep)
		count_filtered(hit, span->probe);
	return keep;
}

static noinline bool fetch_at_start(struct ps_hit *hit, const struct probestat_action *action,
				    struct ps_span *span)
{
	const struct ps_program program = { hit->fetch + action->fetch.first, action->fetch.count };
	const struct ps_probe *probe = span->probe;

	memset(get_variable_words(hit, span), 0, probe->layout.nr_words * sizeof(u64));
	return run_programs(hit, span, &program, probe->late_filter ? NULL : &probe->filter, NULL);
}

/*
 * Sets the values of @key that are variables, and returns its row.  If none can be added, returns
 * the row without keys: the base row, or that of the node.  Returns NULL if @hit is deferred.
 */
static struct ps_row *find_group(struct ps_hit *hit, struct ps_span *span, struct ps_key *key)
{
	const struct ps_layout *layout = &span->probe->layout;
	struct ps_session *session = hit->session;
	struct ps_key_string texts[PROBESTAT_MAX_KEYS] __uninitialized;
	unsigned int i, var = 0;
	struct ps_row *row;

	for (i = 0; i < PROBESTAT_MAX_KEYS && session->config.keys[i]; i++) {
		const u64 *value;

		texts[i] = (struct ps_key_string){};
		if (session->config.keys[i] != PROBESTAT_KEY_VAR)
			continue;
		value = get_variable_words(hit, span) + layout->word[var];
		key->flags &= ~PROBESTAT_ROW_NULL(i);
		if (!(span->valid_vars & BIT(var))) {
			key->flags |= PROBESTAT_ROW_NULL(i);
			key->values[i] = 0;
		} else if (layout->string_size[var]) {
			texts[i].start = (const char *)value;
			texts[i].length = strnlen(texts[i].start, layout->string_size[var]);
			key->values[i] = siphash(value, texts[i].length, &session->string_secret);
		} else {
			key->values[i] = *value;
		}
		var++;
	}

	row = ps_row_table_find(&hit->thread->table, key);
	if (row)
		return row;
	hit->is_deferred = hit->is_atomic;
	if (hit->is_deferred)
		return NULL;
	hit->is_uncalibrated = true;
	memset(texts + i, 0, (PROBESTAT_MAX_KEYS - i) * sizeof(*texts));
	return ps_groups_add_row(&session->groups, &hit->thread->table, key, texts) ?:
		       ps_row_table_find_node(&hit->thread->table, key->probe, key->parent_id);
}

static bool get_caller_key(struct ps_hit *hit, const struct probestat_action *action,
			   const struct ps_span *span, u64 *key)
{
	bool by_call_site = hit->session->config.flags & PROBESTAT_CONFIG_CALL_SITES;

	if (hit->kernel_record) {
		*key = PROBESTAT_CALLER_KERNEL | (span->return_address & GENMASK_ULL(47, 0));
		return span->return_address;
	}
	if (!hit->regs)
		return false;
	if (by_call_site && action->kind != PROBESTAT_ACTION_ENTER && action->distance) {
		if (!ps_get_caller_key(hit->thread, instruction_pointer(hit->regs), key) ||
		    PROBESTAT_CALLER_OFFSET(*key) > U32_MAX)
			return false;
		*key |= PROBESTAT_CALLER_INLINED | (u64)(u16)action->distance << 32;
		return true;
	}
	if (by_call_site && hit->jump_address) {
		if (!ps_get_caller_key(hit->thread, hit->jump_address, key))
			return false;
		*key |= PROBESTAT_CALLER_JUMP;
		return true;
	}
	return ps_get_caller_key(hit->thread, ps_get_return_address(hit, action), key);
}

static noinline struct ps_row *choose_row(struct ps_hit *hit, const struct probestat_action *action,
					  struct ps_span *span)
{
	struct ps_key key = {
		.probe = span->probe->index,
		.flags = PS_KEY_GROUP,
		.parent_id = span->row->group->key.parent_id,
	};
	const struct probestat_config *config = &hit->session->config;
	struct ps_thread *thread = hit->thread;
	struct ps_row *row;
	unsigned int i;

	/* The calibrated cost does not include keys. */
	hit->is_uncalibrated = true;
	for (i = 0; i < PROBESTAT_MAX_KEYS && config->keys[i]; i++) {
		switch (config->keys[i]) {
		case PROBESTAT_KEY_TID:
			key.values[i] = thread->tid;
			break;
		case PROBESTAT_KEY_PID:
			key.values[i] = thread->pid;
			break;
		case PROBESTAT_KEY_CPU:
			key.values[i] = ps_get_hit_cpu(hit);
			break;
		case PROBESTAT_KEY_CALLER:
			if (get_caller_key(hit, action, span, &key.values[i]))
				break;
			key.flags |= PROBESTAT_ROW_NULL(i);
			key.values[i] = 0;
			break;
		}
	}
	row = find_group(hit, span, &key);
	if (row != span->row && ps_keys_are_constant(config))
		span->row->constant_row = row;
	return row;
}

static void clear_credits(const struct ps_hit *hit, struct ps_span *span)
{
	unsigned int i;

	span->has_paused = false;
	span->traps.credited_self = 0;
	span->traps.credited_total = 0;
	for (i = 0; i < hit->session->nr_counters; i++) {
		span->snapshots[i].credited_self = 0;
		span->snapshots[i].credited_total = 0;
	}
}

/*
 * Fetches the variables of the new @span, selects its row and takes its snapshots.  Leaves
 * span->row NULL if the restriction or the filter rejects it, or there is no memory.
 */
void ps_record_open(struct ps_hit *hit, const struct probestat_action *action, struct ps_span *span)
{
	struct ps_session *session = hit->session;
	struct ps_probe *probe = session->probes[action->probe];
	struct ps_thread *thread = hit->thread;
	struct ps_row *base;

	ps_record_skip(span, probe);
	span->start_address = hit->regs ? instruction_pointer(hit->regs) : 0;
	if (span->kind == PS_SPAN_CALL)
		span->start_address += action->distance;
	else
		span->start_instance = action->distance;
	if (unlikely(hit->is_outside))
		return;
	if (unlikely(probe->has_programs) && !fetch_at_start(hit, action, span))
		return;
	base = ps_get_base_row(hit, probe);
	span->base = unlikely(probe->total_owner) ? ps_get_base_row(hit, probe->total_owner) : base;
	if (unlikely(!base || !span->base))
		return ps_increment_count(&probe->lost);

	/* The fast path also opens calls, so ps_record_finish() clears their credits. */
	if (span->kind != PS_SPAN_CALL)
		clear_credits(hit, span);
	span->row = ps_has_tree(session) ? ps_tree_select_node(hit, span, base) : base;
	if (!session->config.keys[0]) {
		span->row->constant_row = span->row;
	} else {
		span->row = span->row->constant_row ?: choose_row(hit, action, span);
		if (unlikely(!span->row))
			return;
	}
	ps_span_start(thread, action, span, hit->read_status, session->nr_counters);
	if (is_tracing(hit) && probe->kind == PROBESTAT_PROBE_SPAN)
		span->time = ps_get_hit_time(hit);
}

/* Converts @snapshot from start values to increases, or back: the same subtraction. */
static __always_inline void toggle_snapshot(struct ps_counter_snapshot *snapshot, u64 value,
					    u64 self_total, u64 running)
{
	snapshot->value = value - snapshot->value;
	snapshot->child_self = self_total - snapshot->child_self;
	snapshot->nested_total = running - snapshot->nested_total;
}

static void toggle_snapshots(struct ps_hit *hit, const struct probestat_action *action,
			     struct ps_span *span)
{
	struct ps_thread *thread = hit->thread;
	unsigned int i;

	if (unlikely(hit->read_status != PS_MEASURED))
		span->outcome = hit->read_status;

	toggle_snapshot(&span->traps, thread->trap_count, thread->self_traps,
			span->base->running_traps);
	for (i = 0; i < hit->session->nr_counters; i++)
		toggle_snapshot(&span->snapshots[i], ps_get_adjusted_reading(thread, action, i),
				thread->self_total[i], span->base->summaries[i].running);
	if (is_tracing(hit))
		span->time = ps_get_hit_time(hit) - span->time;
}

/* Credits the increases in @snapshot of @span to *@self_total and *@running; see stop_span(). */
static __always_inline void credit_snapshot(const struct ps_span *span, bool innermost,
					    struct ps_counter_snapshot *snapshot, u64 *self_total,
					    u64 *running)
{
	bool credits_total = innermost || !span->probe->total_owner;
	u64 self = snapshot->value - snapshot->child_self;
	u64 total = ps_get_span_total(snapshot->value, snapshot->nested_total);

	if (likely(innermost))
		*self_total += self - snapshot->credited_self;
	if (likely(credits_total))
		*running += total - snapshot->credited_total;
	if (likely(innermost) || span->paused)
		snapshot->credited_self = self;
	if (likely(credits_total) || span->paused)
		snapshot->credited_total = total;
}

/*
 * Stops @span, and credits its increases to thread->self_total and the running total.  @innermost
 * means that no span that began later is still running.  Otherwise @span overlaps such a span, and
 * must not be subtracted from it.
 */
static __always_inline void stop_span(struct ps_hit *hit, const struct probestat_action *action,
				      struct ps_span *span, bool innermost)
{
	struct ps_thread *thread = hit->thread;
	unsigned int i;

	if (unlikely(span->epoch != thread->epoch))
		span->outcome = thread->invalid_reason;
	toggle_snapshots(hit, action, span);
	if (unlikely(span->outcome != PS_MEASURED))
		return;

	credit_snapshot(span, innermost, &span->traps, &thread->self_traps,
			&span->base->running_traps);
	for (i = 0; i < hit->session->nr_counters; i++)
		credit_snapshot(span, innermost, &span->snapshots[i], &thread->self_total[i],
				&span->base->summaries[i].running);
}

/*
 * Undoes the credits of the unmeasured @span, so that it stays in the self and total of its
 * parents.
 */
static noinline void revoke_credits(struct ps_hit *hit, struct ps_span *span)
{
	unsigned int i;

	/* The spans that enclosed it before its pause may have ended. */
	if (span->has_paused)
		return;
	hit->thread->self_traps -= span->traps.credited_self;
	span->base->running_traps -= span->traps.credited_total;
	for (i = 0; i < hit->session->nr_counters; i++) {
		hit->thread->self_total[i] -= span->snapshots[i].credited_self;
		span->base->summaries[i].running -= span->snapshots[i].credited_total;
	}
}

/* Stops @span until ps_record_resume().  For @innermost, see stop_span(). */
void ps_record_pause(struct ps_hit *hit, const struct probestat_action *action,
		     struct ps_span *span, bool innermost)
{
	span->paused = true;
	span->has_paused = true;
	if (span->row)
		stop_span(hit, action, span, innermost);
}

void ps_record_resume(struct ps_hit *hit, const struct probestat_action *action,
		      struct ps_span *span, u64 sequence)
{
	span->paused = false;
	span->sequence = sequence;
	span->epoch = hit->thread->epoch;
	if (span->row)
		toggle_snapshots(hit, action, span);
}

/* Sets the values of the point @span to the counters' readings. */
static noinline void read_point(struct ps_hit *hit, const struct probestat_action *action,
				struct ps_span *span)
{
	unsigned int i;

	span->outcome = hit->read_status;
	span->time = 0;
	span->traps = (struct ps_counter_snapshot){ .value = hit->thread->trap_count };
	for (i = 0; i < hit->session->nr_counters; i++) {
		u64 value = ps_get_adjusted_reading(hit->thread, action, i);

		/* A per-CPU count includes all threads, so do not subtract this one's overhead. */
		if (hit->session->cpu_counters & BIT(i))
			value += ps_cost_to_count(hit->thread->instances[i].overhead);
		span->snapshots[i] =
			(struct ps_counter_snapshot){ .value = ps_clamp_to_zero(value) };
	}
}

/* Runs the probe's retval program and late filter.  Returns false if the filter rejects @span. */
static noinline bool fetch_at_end(struct ps_hit *hit, struct ps_span *span, const u64 *values)
{
	const struct ps_probe *probe = span->probe;
	bool has_retval = probe->retval.count && span->kind == PS_SPAN_CALL;
	struct ps_key key = span->row->group->key;
	/* The filter must not reject a call by counter values that are invalid. */
	bool filters = probe->late_filter && span->outcome == PS_MEASURED;

	if (!has_retval && !filters)
		return true;
	span->row->hits--;
	if (!run_programs(hit, span, has_retval ? &probe->retval : NULL,
			  filters ? &probe->filter : NULL, values))
		return false;
	if (has_retval && key.flags & PS_KEY_GROUP)
		span->row = find_group(hit, span, &key);
	span->row->hits++;
	return true;
}

/*
 * Writes a trace record for @probe.  @head lacks item and probe; its time is 0 for the present.
 * With @is_late, it may precede that of written records, and this may sleep.
 */
void ps_record_trace(struct ps_session *session, const struct ps_probe *probe,
		     const struct probestat_hit *head, const u64 *values, const u64 *words,
		     const struct probestat_stack *stack, u64 *last_timestamp, bool is_late)
{
	u64 buffer[sizeof(*head) / sizeof(u64) + PROBESTAT_MAX_COUNTERS];
	struct probestat_hit *record = (struct probestat_hit *)buffer;
	size_t size = struct_size(record, data, session->nr_counters);
	unsigned int i;

	*record = *head;
	record->item.type = PROBESTAT_ITEM_HIT;
	record->item.size = size + probe->layout.nr_words * sizeof(u64);
	record->probe = probe->index;
	for (i = 0; i < session->nr_counters; i++)
		record->data[i] = head->valid_counters & BIT(i) ? values[i] : 0;
	if (unlikely(is_late))
		ps_ring_write_late(&session->ring, &record->item, size, words, last_timestamp);
	else
		ps_ring_write(&session->ring, &record->item, size, words, stack, last_timestamp);
}

static noinline void trace_span(struct ps_hit *hit, const struct probestat_action *action,
				struct ps_span *span, const u64 *values)
{
	struct probestat_stack *stack = ps_capture_stack(hit, action, span);
	struct ps_session *session = hit->session;
	struct ps_thread *thread = hit->thread;
	const struct probestat_hit head = {
		.time = hit->kernel_record ? hit->kernel_record->time : 0,
		.pid = thread->pid,
		.tid = thread->tid,
		.cpu = ps_get_hit_cpu(hit),
		.duration = span->time,
		.valid_counters = span->outcome == PS_MEASURED ?
					  session->thread_counters | session->cpu_counters :
					  0,
		.valid_vars = span->valid_vars,
	};

	ps_record_trace(session, span->probe, &head, values, get_variable_words(hit, span), stack,
			&thread->last_timestamp, hit->kernel_record && !hit->is_atomic);
	ps_stack_free(&session->budget, stack);
}

static noinline u64 *add_bucket(struct ps_hit *hit, struct ps_row *row, unsigned int index,
				u64 value)
{
	hit->is_uncalibrated = true;
	if (!hit->is_atomic)
		ps_groups_grow_row(&hit->session->groups, row, index, ps_get_bucket_group(value));
	return ps_summary_find_bucket(&row->summaries[index], value);
}

/* Returns the bucket for @value in summary @index of @row, or NULL if there is no memory for it. */
static __always_inline u64 *reserve_bucket(struct ps_hit *hit, struct ps_row *row,
					   unsigned int index, u64 value)
{
	u64 *bucket = ps_summary_find_bucket(&row->summaries[index], value);

	return likely(bucket) ? bucket : add_bucket(hit, row, index, value);
}

static noinline bool admit_call(struct ps_hit *hit, struct ps_probe *probe)
{
	bool admitted = ps_probe_admit(hit->session, probe);

	hit->is_uncalibrated |= READ_ONCE(probe->is_done);
	return admitted;
}

/*
 * Adds the summed variables of @span to its row.  With @reserve_only, allocates their buckets
 * instead, and returns false if there is no memory.
 */
static noinline bool sum_variables(struct ps_hit *hit, struct ps_span *span, bool reserve_only)
{
	const struct ps_probe *probe = span->probe;
	const unsigned long summed_vars = probe->summed_vars;
	unsigned int next_index = hit->session->nr_counters, var;

	for_each_set_bit(var, &summed_vars, PROBESTAT_MAX_VARS) {
		u64 value = get_variable_words(hit, span)[probe->layout.word[var]];
		bool is_signed = probe->signed_vars & BIT(var);
		unsigned int index = next_index;
		u64 *bucket;

		next_index += 1 + is_signed;
		if (!(span->valid_vars & BIT(var)))
			continue;
		if (is_signed && (s64)value < 0) {
			value = -value;
			index++;
		}
		bucket = reserve_bucket(hit, span->row, index, value);
		if (!bucket)
			return false;
		if (!reserve_only)
			ps_summary_add(&span->row->summaries[index], bucket, value, 0, 0);
	}
	return true;
}

static __always_inline unsigned int measure_span(struct ps_hit *hit, struct ps_span *span,
						 const u64 *values)
{
	unsigned int count = hit->session->nr_counters, i;
	u64 **buckets = hit->thread->buckets;
	struct ps_row *row = span->row;

	for (i = 0; i < count; i++) {
		buckets[i] = reserve_bucket(hit, row, i, values[i]);
		if (unlikely(!buckets[i]))
			return PROBESTAT_NO_MEMORY;
	}
	if (unlikely(span->probe->summed_vars) && !sum_variables(hit, span, true))
		return PROBESTAT_NO_MEMORY;
	if (unlikely(hit->session->config.max_calls) && !admit_call(hit, span->probe))
		return PROBESTAT_MAX_CALLS;

	for (i = 0; i < count; i++) {
		const struct ps_counter_snapshot *snapshot = &span->snapshots[i];

		ps_record_measurement(&row->summaries[i], buckets[i], snapshot->value,
				      snapshot->value - snapshot->child_self,
				      snapshot->nested_total);
	}
	ps_record_traps(row, span->traps.value, span->traps.value - span->traps.child_self,
			span->traps.nested_total);
	if (unlikely(span->probe->summed_vars))
		sum_variables(hit, span, false);
	hit->nr_recorded++;
	return PS_MEASURED;
}

static __always_inline void account_span(struct ps_hit *hit, const struct probestat_action *action,
					 struct ps_span *span)
{
	u64 *values = hit->thread->values;
	unsigned int outcome, i;

	for (i = 0; i < hit->session->nr_counters; i++)
		values[i] = ps_clamp_to_zero(span->snapshots[i].value);
	if (unlikely(span->probe->has_programs) && !fetch_at_end(hit, span, values))
		return revoke_credits(hit, span);

	outcome = likely(span->outcome == PS_MEASURED) ? measure_span(hit, span, values) :
							 span->outcome;
	if (unlikely(outcome != PS_MEASURED))
		revoke_credits(hit, span);
	else if (unlikely(ps_slowest_admits(&span->probe->slowest, values[0])))
		ps_keep_slow_call(hit, action, span, values);
	span->row->outcomes[outcome]++;
	if (is_tracing(hit) && outcome != PROBESTAT_MAX_CALLS)
		trace_span(hit, action, span, values);
}

/* Whether ps_record_finish() would neither allocate nor lock, for the kernel function's @span. */
bool ps_record_can_finish_atomic(struct ps_hit *hit, struct ps_span *span)
{
	const struct ps_probe *probe = span->probe;
	unsigned int i;

	if (probe->kind != PROBESTAT_PROBE_SPAN)
		return false;
	if (is_tracing(hit) && !ps_ring_is_in_order(&hit->session->ring, hit->kernel_record->time))
		return false;
	/* The return can move the span to another group. */
	for (i = 0; probe->retval.count && i < PROBESTAT_MAX_KEYS; i++)
		if (hit->session->config.keys[i] == PROBESTAT_KEY_VAR)
			return false;
	for (i = 0; i < hit->session->nr_counters; i++) {
		u64 value =
			ps_clamp_to_zero(hit->kernel_record->data[i] - span->snapshots[i].value);

		if (!ps_summary_find_bucket(&span->row->summaries[i], value) ||
		    (!i && ps_slowest_admits(&probe->slowest, value)))
			return false;
	}
	return !probe->summed_vars ||
	       (run_programs(hit, span, NULL, NULL, NULL) && sum_variables(hit, span, true));
}

/* Adds the paused @span to its row. */
void ps_record_close(struct ps_hit *hit, const struct probestat_action *action,
		     struct ps_span *span)
{
	account_span(hit, action, span);
}

/* Stops the running @span and adds it to its row.  For @innermost, see stop_span(). */
void ps_record_finish(struct ps_hit *hit, const struct probestat_action *action,
		      struct ps_span *span, bool innermost)
{
	if (span->kind == PS_SPAN_CALL)
		clear_credits(hit, span);
	if (span->probe->kind == PROBESTAT_PROBE_SPAN)
		stop_span(hit, action, span, innermost);
	else
		read_point(hit, action, span);
	account_span(hit, action, span);
}

/* Counts @span, which did not reach its end, in @row as unmeasured for @reason. */
void ps_record_drop(struct ps_row *row, const struct ps_span *span, unsigned int reason)
{
	/* A point at the end of a call that never ended was not hit at all. */
	if (span->probe->kind != PROBESTAT_PROBE_SPAN && reason != PROBESTAT_NO_LANDING &&
	    reason != PROBESTAT_TIMEOUT)
		row->hits--;
	else
		row->outcomes[READ_ONCE(span->probe->is_done) ? PROBESTAT_MAX_CALLS : reason]++;
}
