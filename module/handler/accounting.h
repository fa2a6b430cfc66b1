/* SPDX-License-Identifier: GPL-2.0 */
/* Computes the values of a span or point, adds them to its row, and writes its trace record. */
#ifndef PROBESTAT_HANDLER_ACCOUNTING_H
#define PROBESTAT_HANDLER_ACCOUNTING_H

#include <linux/types.h>

#include "lib/histogram.h"
#include "lib/row_table.h"
#include "probestat.h"
#include "types/counter.h"
#include "types/session.h"
#include "types/span.h"
#include "types/thread.h"

struct ps_hit;
struct ps_probe;

struct ps_row *ps_get_base_row(struct ps_hit *hit, struct ps_probe *probe);
void ps_record_miss(struct ps_hit *hit, struct ps_probe *probe, unsigned int reason);
void ps_record_open(struct ps_hit *hit, const struct probestat_action *action,
		    struct ps_span *span);
void ps_record_pause(struct ps_hit *hit, const struct probestat_action *action,
		     struct ps_span *span, bool innermost);
void ps_record_resume(struct ps_hit *hit, const struct probestat_action *action,
		      struct ps_span *span, u64 sequence);
void ps_record_trace(struct ps_session *session, const struct ps_probe *probe,
		     const struct probestat_hit *head, const u64 *values, const u64 *words,
		     const struct probestat_stack *stack, u64 *last_timestamp, bool is_late);
void ps_record_close(struct ps_hit *hit, const struct probestat_action *action,
		     struct ps_span *span);
void ps_record_finish(struct ps_hit *hit, const struct probestat_action *action,
		      struct ps_span *span, bool innermost);
bool ps_record_can_finish_atomic(struct ps_hit *hit, struct ps_span *span);
void ps_record_drop(struct ps_row *row, const struct ps_span *span, unsigned int reason);

/* Whether each key of @config, if it has any, has the same value at all hits of a thread. */
static __always_inline bool ps_keys_are_constant(const struct probestat_config *config)
{
	unsigned int i;

	for (i = 0; i < PROBESTAT_MAX_KEYS && config->keys[i]; i++)
		if (config->keys[i] != PROBESTAT_KEY_TID && config->keys[i] != PROBESTAT_KEY_PID)
			return false;
	return true;
}

/* Makes the new @span one of @probe that is open only for pairing. */
static inline void ps_record_skip(struct ps_span *span, struct ps_probe *probe)
{
	span->probe = probe;
	span->row = NULL;
	span->tree_node = NULL;
	span->valid_vars = 0;
}

/* Returns the size of a struct ps_span in @session, with its snapshots and variables. */
static inline size_t ps_get_span_size(const struct ps_session *session)
{
	return sizeof(struct ps_span) + session->nr_counters * sizeof(struct ps_counter_snapshot) +
	       session->nr_words * sizeof(u64);
}

/*
 * Returns counter @i as it would read action->adjust instructions after the site.  Only instruction
 * and branch counters differ from thread->readings[@i].
 */
static __always_inline u64 ps_get_adjusted_reading(const struct ps_thread *thread,
						   const struct probestat_action *action, size_t i)
{
	const struct ps_counter *counter = &thread->session->counters[i];
	u64 value = thread->readings[i];

	if (!counter->per_insn && !counter->per_branch)
		return value;
	value += (s64)action->adjust * counter->per_insn;
	if (unlikely(counter->per_branch) && action->flags & PROBESTAT_ACTION_BRANCH &&
	    !(action->flags & PROBESTAT_ACTION_IF_NOT_TAKEN &&
	      counter->def.flags & PROBESTAT_COUNTER_TAKEN_ONLY))
		value += action->adjust < 0 ? -1 : 1;
	return value;
}

/*
 * Counts a hit in span->row, and takes the snapshots of @count counters.  span->row and span->base
 * must be set.  @outcome is the read status of the hit.
 */
static __always_inline void ps_span_start(const struct ps_thread *thread,
					  const struct probestat_action *action,
					  struct ps_span *span, u8 outcome, size_t count)
{
	const struct ps_row *base = span->base;
	size_t i;

	span->row->hits++;
	span->outcome = outcome;
	span->epoch = thread->epoch;
	span->traps.value = thread->trap_count;
	span->traps.child_self = thread->self_traps;
	span->traps.nested_total = base->running_traps;
	for (i = 0; i < count; i++) {
		struct ps_counter_snapshot *snapshot = &span->snapshots[i];

		snapshot->value = ps_get_adjusted_reading(thread, action, i);
		snapshot->child_self = thread->self_total[i];
		snapshot->nested_total = base->summaries[i].running;
	}
}

/*
 * Returns @value, or 0 if it is negative as an s64: the calibrated cost can exceed a small delta.
 */
static __always_inline u64 ps_clamp_to_zero(u64 value)
{
	return max_t(s64, value, 0);
}

/*
 * Returns a span's counter delta @gain minus the part @nested in spans of the same probe.  A span
 * that only overlaps this one can make @nested the greater, and then the result is 0.
 */
static __always_inline u64 ps_get_span_total(u64 gain, u64 nested)
{
	return likely(!nested) ? gain : ps_clamp_to_zero(gain - nested);
}

/*
 * Adds one span to @summary: @gain is its counter delta, @self that delta minus all nested spans,
 * and @nested the part in nested spans of the same probe.  All three are signed.  @bucket is that
 * of @gain, clamped to zero.  Returns the span's total.
 */
static __always_inline u64 ps_record_measurement(struct ps_summary *summary, u64 *bucket, u64 gain,
						 u64 self, u64 nested)
{
	u64 total = ps_get_span_total(gain, nested);

	if (likely((s64)gain >= 0)) {
		ps_summary_add(summary, bucket, gain, self, total);
	} else {
		ps_summary_add(summary, bucket, 0, self, total);
		ps_summary_add_negative(summary, gain);
	}
	return total;
}

/* As ps_record_measurement(), for the span's @count of traps. */
static __always_inline u64 ps_record_traps(struct ps_row *row, u64 count, u64 self, u64 nested)
{
	u64 total = ps_get_span_total(count, nested);

	row->traps.sum += count;
	row->traps.self += self;
	row->traps.total += total;
	if (unlikely(count > row->traps.max))
		row->traps.max = count;
	return total;
}

#endif
