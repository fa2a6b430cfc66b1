/* SPDX-License-Identifier: GPL-2.0 */
/* The most expensive calls of one probe, over all threads. */
#ifndef PROBESTAT_LIB_SLOWEST_H
#define PROBESTAT_LIB_SLOWEST_H

#include <linux/atomic.h>
#include <linux/mutex.h>
#include <linux/rbtree.h>
#include <linux/refcount.h>

#include "probestat.h"

struct ps_budget;

/**
 * struct ps_slow_call - a call that is kept
 * @node: in ps_call_set.calls
 * @references: one while it is in a set, and one for a reader.  The fields below are constant.
 * @value: of counter 0, by which it is ranked
 * @sequence: orders equal values, the earlier call first; never 0
 * @stack: from ps_stack_alloc(), or NULL
 * @record: a struct probestat_hit, whose size does not include @stack
 */
struct ps_slow_call {
	struct rb_node node;
	refcount_t references;
	s64 value;
	u64 sequence;
	struct probestat_stack *stack;
	u64 record[];
};

/**
 * struct ps_call_set - the calls of a run or of an interval
 * @calls: of struct ps_slow_call, the most expensive first
 * @count: nodes in @calls
 * @lost: calls above the threshold for which there was no memory
 */
struct ps_call_set {
	struct rb_root calls;
	u32 count;
	u64 lost;
};

/**
 * struct ps_slowest - a probe's slowest calls
 * @threshold: only a call with a higher value is kept.  Handlers read it without @lock.
 * @lock: guards the rest, and the writes to @threshold.  It nests in ps_thread.lock.
 * @limit: the most calls to keep; constant
 * @sequence: the last ps_slow_call.sequence
 * @active: the calls so far
 * @finished: those of the last interval
 */
struct ps_slowest {
	atomic64_t threshold;
	struct mutex lock; /* guards what follows */
	u32 limit;
	u64 sequence;
	struct ps_call_set active;
	struct ps_call_set finished;
};

void ps_slowest_init(struct ps_slowest *slowest, u32 limit);
void ps_slowest_destroy(struct ps_slowest *slowest, struct ps_budget *budget);
struct ps_slow_call *ps_slowest_alloc_call(struct ps_slowest *slowest, struct ps_budget *budget,
					   size_t record_size);
void ps_slowest_add(struct ps_slowest *slowest, struct ps_budget *budget,
		    struct ps_slow_call *call);
void ps_slowest_end_interval(struct ps_slowest *slowest, struct ps_budget *budget);
struct ps_slow_call *ps_slowest_get_next(struct ps_slowest *slowest, const struct ps_call_set *set,
					 s64 value, u64 sequence, u64 *lost);
void ps_slow_call_put(struct ps_slow_call *call, struct ps_budget *budget);

static inline struct probestat_hit *ps_slow_call_get_record(struct ps_slow_call *call)
{
	return (struct probestat_hit *)call->record;
}

/* Whether a call whose counter 0 rose by @value belongs in @slowest.  This writes nothing. */
static __always_inline bool ps_slowest_admits(const struct ps_slowest *slowest, s64 value)
{
	return value > atomic64_read(&slowest->threshold);
}

#endif
