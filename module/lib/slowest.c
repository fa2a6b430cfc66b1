// SPDX-License-Identifier: GPL-2.0
#include <linux/sched.h>

#include "budget.h"
#include "slowest.h"
#include "stack_copy.h"

static struct ps_slow_call *get_call(struct rb_node *node)
{
	return rb_entry_safe(node, struct ps_slow_call, node);
}

/* Whether @call ranks below a call with @value and @sequence. */
static bool ranks_below(const struct ps_slow_call *call, s64 value, u64 sequence)
{
	return call->value != value ? call->value < value : call->sequence > sequence;
}

static void update_threshold(struct ps_slowest *slowest)
{
	s64 threshold = slowest->limit ? S64_MIN : S64_MAX;

	if (slowest->limit && slowest->active.count == slowest->limit)
		threshold = get_call(rb_last(&slowest->active.calls))->value;
	atomic64_set(&slowest->threshold, threshold);
}

/* @slowest must be zeroed.  With a @limit of 0, it admits no call. */
void ps_slowest_init(struct ps_slowest *slowest, u32 limit)
{
	mutex_init(&slowest->lock);
	slowest->limit = limit;
	update_threshold(slowest);
}

void ps_slow_call_put(struct ps_slow_call *call, struct ps_budget *budget)
{
	if (!refcount_dec_and_test(&call->references))
		return;
	ps_stack_free(budget, call->stack);
	ps_budget_free(budget, call, sizeof(*call) + ps_slow_call_get_record(call)->item.size);
}

static void remove_last_call(struct ps_call_set *set, struct ps_budget *budget)
{
	struct ps_slow_call *call = get_call(rb_last(&set->calls));

	rb_erase(&call->node, &set->calls);
	set->count--;
	ps_slow_call_put(call, budget);
}

static void clear_set(struct ps_call_set *set, struct ps_budget *budget)
{
	while (set->count) {
		remove_last_call(set, budget);
		cond_resched();
	}
}

void ps_slowest_destroy(struct ps_slowest *slowest, struct ps_budget *budget)
{
	clear_set(&slowest->active, budget);
	clear_set(&slowest->finished, budget);
}

/* Returns a zeroed call whose record has its item header, or NULL after counting it as lost. */
struct ps_slow_call *ps_slowest_alloc_call(struct ps_slowest *slowest, struct ps_budget *budget,
					   size_t record_size)
{
	/* The statistics come first, so calls may fill only part of the budget. */
	struct ps_slow_call *call = ps_budget_alloc_share(budget, sizeof(*call) + record_size, 3);

	if (call) {
		refcount_set(&call->references, 1);
		ps_slow_call_get_record(call)->item = (struct probestat_item){ PROBESTAT_ITEM_HIT,
									       record_size };
		return call;
	}
	mutex_lock(&slowest->lock);
	slowest->active.lost++;
	mutex_unlock(&slowest->lock);
	return NULL;
}

/* Takes ownership of @call, and frees the cheapest call if there are then too many. */
void ps_slowest_add(struct ps_slowest *slowest, struct ps_budget *budget, struct ps_slow_call *call)
{
	struct ps_call_set *set = &slowest->active;
	struct rb_node **link = &set->calls.rb_node, *parent = NULL;

	mutex_lock(&slowest->lock);
	call->sequence = ++slowest->sequence;
	while (*link) {
		parent = *link;
		link = ranks_below(get_call(parent), call->value, call->sequence) ?
			       &parent->rb_left :
			       &parent->rb_right;
	}
	rb_link_node(&call->node, parent, link);
	rb_insert_color(&call->node, &set->calls);
	if (++set->count > slowest->limit)
		remove_last_call(set, budget);
	update_threshold(slowest);
	mutex_unlock(&slowest->lock);
}

void ps_slowest_end_interval(struct ps_slowest *slowest, struct ps_budget *budget)
{
	struct ps_call_set old;

	if (!slowest->limit)
		return;
	mutex_lock(&slowest->lock);
	old = slowest->finished;
	slowest->finished = slowest->active;
	slowest->active = (struct ps_call_set){};
	update_threshold(slowest);
	mutex_unlock(&slowest->lock);
	clear_set(&old, budget);
}

/*
 * Returns the first call in @set that ranks below @value and @sequence, or the first of all if
 * @sequence is 0; or NULL.  The call stays valid until ps_slow_call_put(), so that a reader holds
 * no lock of the handlers while its buffer faults.  Sets *@lost to set->lost.
 */
struct ps_slow_call *ps_slowest_get_next(struct ps_slowest *slowest, const struct ps_call_set *set,
					 s64 value, u64 sequence, u64 *lost)
{
	struct ps_slow_call *found = NULL;
	struct rb_node *node;

	mutex_lock(&slowest->lock);
	for (node = set->calls.rb_node; node;) {
		if (!sequence || ranks_below(get_call(node), value, sequence)) {
			found = get_call(node);
			node = node->rb_left;
		} else {
			node = node->rb_right;
		}
	}
	if (found)
		refcount_inc(&found->references);
	*lost = set->lost;
	mutex_unlock(&slowest->lock);
	return found;
}
