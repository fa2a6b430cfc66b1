// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "budget.h"
#include "groups.h"
#include "histogram.h"
#include "row_table.h"

#define DEFAULT_MAX_GROUPS 65536
/* New groups leave 1/32 of the budget to threads, open spans, histograms and overflow rows. */
#define RESERVE_DIVISOR 32

/* Returns the size of a row, not including the copy for the last interval. */
static size_t get_row_size(const struct ps_groups *groups)
{
	return sizeof(struct ps_row) + groups->nr_summaries * sizeof(struct ps_summary);
}

static struct ps_row *get_last_interval(const struct ps_groups *groups, struct ps_row *row)
{
	return (void *)row + get_row_size(groups);
}

static void clear_row(const struct ps_groups *groups, struct ps_row *row)
{
	unsigned int i;

	row->hits = 0;
	row->filtered = 0;
	row->traps = (struct probestat_trap_counts){};
	memset(row->outcomes, 0, sizeof(row->outcomes));
	for (i = 0; i < groups->nr_summaries; i++)
		ps_summary_clear(&row->summaries[i]);
}

static void free_buckets(const struct ps_groups *groups, struct ps_row *row,
			 struct ps_budget *budget)
{
	unsigned int i;

	for (i = 0; i < groups->nr_summaries; i++)
		ps_summary_free(&row->summaries[i], budget);
}

static struct ps_row *alloc_row(struct ps_groups *groups)
{
	struct ps_row *row = ps_budget_alloc(groups->budget, get_row_size(groups)
								     << groups->has_intervals);

	if (!row)
		return NULL;
	clear_row(groups, row);
	if (groups->has_intervals)
		clear_row(groups, get_last_interval(groups, row));
	return row;
}

static void free_row(struct ps_groups *groups, struct ps_row *row)
{
	free_buckets(groups, row, groups->budget);
	if (groups->has_intervals)
		free_buckets(groups, get_last_interval(groups, row), groups->budget);
	ps_budget_free(groups->budget, row, get_row_size(groups) << groups->has_intervals);
}

/* Allocates in @row every bucket group that @from has.  Returns false if there is no memory. */
static bool grow_to_match(const struct ps_groups *groups, struct ps_row *row,
			  const struct ps_row *from, struct ps_budget *budget)
{
	unsigned int i;

	for (i = 0; i < groups->nr_summaries; i++)
		if (!ps_summary_grow(&row->summaries[i], from->summaries[i].bucket_groups, budget))
			return false;
	return true;
}

/* Adds @from to @row.  With @with_buckets, @row must have every bucket group of @from. */
static void merge_row(const struct ps_groups *groups, struct ps_row *row, const struct ps_row *from,
		      bool with_buckets)
{
	unsigned int i;

	row->hits += from->hits;
	row->filtered += from->filtered;
	row->traps.sum += from->traps.sum;
	row->traps.self += from->traps.self;
	row->traps.total += from->traps.total;
	row->traps.max = max(row->traps.max, from->traps.max);
	for (i = 0; i < ARRAY_SIZE(row->outcomes); i++)
		row->outcomes[i] += from->outcomes[i];
	for (i = 0; i < groups->nr_summaries; i++) {
		ps_summary_merge_stats(&row->summaries[i], &from->summaries[i]);
		if (with_buckets)
			ps_summary_merge_buckets(&row->summaries[i], &from->summaries[i]);
	}
}

static int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

static u32 get_key_kind(const struct ps_key *key)
{
	return key->flags & (PS_KEY_GROUP | PS_KEY_NODE);
}

static int compare_keys(const struct ps_groups *groups, const struct ps_key *a,
			const struct ps_key *b)
{
	int order = compare_u64(a->probe, b->probe) ?:
						      compare_u64(get_key_kind(b), get_key_kind(a));
	unsigned int i;

	for (i = 0; !order && i < PROBESTAT_MAX_KEYS; i++) {
		unsigned int index = groups->key_order[i], null = PROBESTAT_ROW_NULL(index);

		order = compare_u64(a->flags & null, b->flags & null) ?:
				compare_u64(a->values[index], b->values[index]);
	}
	return order ?: compare_u64(a->parent_id, b->parent_id);
}

/*
 * The first group that is not before @key, or NULL.  No group leaves the tree, so a search that
 * races with an insertion is safe, and is repeated.
 */
static struct ps_group *find_lower_bound(struct ps_groups *groups, const struct ps_key *key)
{
	struct ps_group *found, *group;
	struct rb_node *node;
	unsigned int sequence;

	do {
		sequence = read_seqbegin(&groups->lock);
		found = NULL;
		for (node = READ_ONCE(groups->tree.rb_node); node;) {
			group = rb_entry(node, struct ps_group, node);
			if (compare_keys(groups, key, &group->key) > 0) {
				node = READ_ONCE(node->rb_right);
			} else {
				found = group;
				node = READ_ONCE(node->rb_left);
			}
		}
	} while (read_seqretry(&groups->lock, sequence));
	return found;
}

struct ps_group *ps_groups_find(struct ps_groups *groups, const struct ps_key *key)
{
	struct ps_group *group = find_lower_bound(groups, key);

	return group && !compare_keys(groups, key, &group->key) ? group : NULL;
}

static struct ps_group *filter_by_kind(struct ps_group *group, const struct ps_key *key)
{
	if (!group || group->key.probe != key->probe)
		return NULL;
	return get_key_kind(&group->key) == get_key_kind(key) ? group : NULL;
}

/*
 * Returns the first group that is not before @key, and has its probe and its PS_KEY_GROUP or
 * PS_KEY_NODE; or NULL.
 */
struct ps_group *ps_groups_seek(struct ps_groups *groups, const struct ps_key *key)
{
	return filter_by_kind(find_lower_bound(groups, key), key);
}

/* Returns the next group with the probe and the PS_KEY_GROUP or PS_KEY_NODE of @group, or NULL. */
struct ps_group *ps_groups_next(struct ps_groups *groups, const struct ps_group *group)
{
	struct rb_node *node;

	cond_resched();
	read_seqlock_excl(&groups->lock);
	node = rb_next(&group->node);
	read_sequnlock_excl(&groups->lock);
	return filter_by_kind(rb_entry_safe(node, struct ps_group, node), &group->key);
}

/* From a node's own group, steps through those that divide it by key values. */
struct ps_group *ps_groups_next_in_node(const struct ps_group *group)
{
	cond_resched();
	/* Pairs with smp_store_release() in create_group(). */
	return smp_load_acquire(&group->next_in_node);
}

static struct ps_group *alloc_group(struct ps_groups *groups, const struct ps_key *key,
				    const struct ps_key_string *texts)
{
	size_t size = sizeof(struct ps_group);
	struct ps_group *group;
	unsigned int i;
	char *text;

	for (i = 0; texts && i < PROBESTAT_MAX_KEYS; i++)
		size += texts[i].start ? texts[i].length + 1 : 0;
	group = ps_budget_alloc(groups->budget, size);
	if (!group)
		return NULL;

	group->key = *key;
	group->size = size;
	text = group->texts;
	for (i = 0; texts && i < PROBESTAT_MAX_KEYS; i++) {
		if (!texts[i].start)
			continue;
		group->text_mask |= BIT(i);
		memcpy(text, texts[i].start, texts[i].length);
		text += texts[i].length + 1;
	}
	return group;
}

/* Returns @new, or the group that already has its key, or NULL if max_groups is reached. */
static struct ps_group *insert_group(struct ps_groups *groups, struct ps_group *new)
{
	struct rb_node **link = &groups->tree.rb_node, *parent = NULL;

	while (*link) {
		struct ps_group *group = rb_entry(*link, struct ps_group, node);
		int order = compare_keys(groups, &new->key, &group->key);

		if (!order)
			return group;
		parent = *link;
		link = order < 0 ? &parent->rb_left : &parent->rb_right;
	}
	if (new->key.flags) {
		if (groups->nr_groups == groups->max_groups)
			return NULL;
		new->serial = groups->nr_groups;
		WRITE_ONCE(groups->nr_groups, new->serial + 1);
	}
	rb_link_node_rcu(&new->node, parent, link);
	rb_insert_color(&new->node, &groups->tree);
	return new;
}

/* Returns the node that a group with @key is a part of, or NULL. */
static struct ps_group *find_owning_node(struct ps_groups *groups, const struct ps_key *key)
{
	const struct ps_key node_key = {
		.probe = key->probe,
		.flags = key->parent_id ? PS_KEY_NODE : 0,
		.parent_id = key->parent_id,
	};

	if (!groups->has_call_tree || !(key->flags & PS_KEY_GROUP))
		return NULL;
	return ps_groups_find(groups, &node_key);
}

static struct ps_group *create_group(struct ps_groups *groups, const struct ps_key *key,
				     const struct ps_key_string *texts)
{
	struct ps_group *new = alloc_group(groups, key, texts), *group;
	struct ps_group *owner = find_owning_node(groups, key);

	if (!new)
		return NULL;
	write_seqlock(&groups->lock);
	group = insert_group(groups, new);
	if (owner && group == new) {
		new->next_in_node = owner->next_in_node;
		/* Pairs with smp_load_acquire() in ps_groups_next_in_node(). */
		smp_store_release(&owner->next_in_node, new);
	}
	write_sequnlock(&groups->lock);
	if (group != new)
		ps_budget_free(groups->budget, new, new->size);
	return group;
}

static bool is_full(const struct ps_groups *groups)
{
	const struct ps_budget *budget = groups->budget;

	return READ_ONCE(groups->nr_groups) == groups->max_groups ||
	       atomic_long_read(&budget->bytes) >
		       budget->max_bytes - budget->max_bytes / RESERVE_DIVISOR;
}

/*
 * Adds an empty row for @key to @table.  @texts, which may be NULL, has the text of each key value
 * that is a string.  Returns NULL if max_groups or the budget is reached.
 */
struct ps_row *ps_groups_add_row(struct ps_groups *groups, struct ps_row_table *table,
				 const struct ps_key *key, const struct ps_key_string *texts)
{
	/* In this order: another thread may fill the last slot with the same key. */
	bool full = key->flags && is_full(groups);
	struct ps_group *group;
	struct ps_row *row;

	/* Pairs with the barrier in write_seqlock(). */
	smp_rmb();
	group = ps_groups_find(groups, key);
	row = group || !full ? alloc_row(groups) : NULL;
	if (!row)
		return NULL;
	row->group = group ?: create_group(groups, key, texts);
	if (!row->group) {
		free_row(groups, row);
		return NULL;
	}

	row->probe = key->probe;
	row->parent_id = key->flags & PS_KEY_GROUP ? PS_NOT_A_NODE : key->parent_id;
	row->node_id = ps_get_node_id(row->group);
	row->base = key->flags ? NULL : row;
	row->table = table;
	read_seqlock_excl(&groups->lock);
	hlist_add_head(&row->node, &row->group->rows);
	read_sequnlock_excl(&groups->lock);
	ps_row_table_insert(table, row);
	return row;
}

/*
 * Allocates @bucket_groups in summary @counter of @row, and in its copy for the last interval,
 * since end_row_interval() swaps their buckets.  Returns false if there is no memory.
 */
bool ps_groups_grow_row(struct ps_groups *groups, struct ps_row *row, unsigned int counter,
			u64 bucket_groups)
{
	if (groups->has_intervals &&
	    !ps_summary_grow(&get_last_interval(groups, row)->summaries[counter], bucket_groups,
			     groups->budget))
		return false;
	return ps_summary_grow(&row->summaries[counter], bucket_groups, groups->budget);
}

/* Adds @from to @row.  Returns false, with no statistics changed, if there is no memory. */
static bool merge_retired(struct ps_groups *groups, struct ps_row *row, struct ps_row *from)
{
	if (!grow_to_match(groups, row, from, groups->budget))
		return false;
	if (groups->has_intervals) {
		struct ps_row *last = get_last_interval(groups, row);
		struct ps_row *from_last = get_last_interval(groups, from);

		if (!grow_to_match(groups, last, from_last, groups->budget))
			return false;
		merge_row(groups, last, from_last, true);
	}
	merge_row(groups, row, from, true);
	return true;
}

/* A row that cannot be merged stays in its group, where readers add it to the others. */
static void retire_row(struct ps_row *row, void *context)
{
	struct ps_group *group = row->group;
	struct ps_groups *groups = context;

	if (group->retired && merge_retired(groups, group->retired, row)) {
		read_seqlock_excl(&groups->lock);
		hlist_del(&row->node);
		read_sequnlock_excl(&groups->lock);
		free_row(groups, row);
		return;
	}
	group->retired = row;
	row->table = NULL;
	row->next = groups->retired;
	groups->retired = row;
}

/* Moves the rows of @table, whose thread can have no more hits, to @groups, and destroys @table. */
void ps_groups_retire_table(struct ps_groups *groups, struct ps_row_table *table)
{
	ps_row_table_drain(table, retire_row, groups);
}

static int add_to_history(struct ps_groups *groups, const struct ps_row *from)
{
	struct ps_budget *budget = &groups->history_budget;
	struct ps_row *row = xa_load(&groups->history, from->probe);

	if (!row) {
		row = ps_budget_alloc(budget, get_row_size(groups));
		if (!row || xa_insert(&groups->history, from->probe, row, GFP_KERNEL)) {
			ps_budget_free(budget, row, get_row_size(groups));
			return -ENOMEM;
		}
		clear_row(groups, row);
	}
	if (!grow_to_match(groups, row, from, budget))
		return -ENOMEM;
	merge_row(groups, row, from, true);
	return 0;
}

/*
 * A span that is open has its hit in this interval and its outcome in a later one, so the hits of
 * an interval less its outcomes are the change in the number of open spans.
 */
static void end_row_interval(struct ps_groups *groups, struct ps_row *row)
{
	struct ps_row *last = get_last_interval(groups, row);
	unsigned int i;

	groups->history_error = groups->history_error ?: add_to_history(groups, row);
	last->hits = row->hits;
	last->filtered = row->filtered;
	last->traps = row->traps;
	memcpy(last->outcomes, row->outcomes, sizeof(row->outcomes));
	for (i = 0; i < groups->nr_summaries; i++) {
		last->summaries[i].stats = row->summaries[i].stats;
		swap(last->summaries[i].bucket_groups, row->summaries[i].bucket_groups);
		swap(last->summaries[i].buckets, row->summaries[i].buckets);
	}
	clear_row(groups, row);
	cond_resched();
}

/* Ends the current interval for the rows of @table, or for the retired rows if @table is NULL. */
void ps_groups_end_interval(struct ps_groups *groups, struct ps_row_table *table)
{
	struct ps_row *row;

	if (!table) {
		for (row = groups->retired; row; row = row->next)
			end_row_interval(groups, row);
		return;
	}
	ps_row_table_lock(table);
	for (row = NULL; (row = ps_row_table_next(table, row));)
		end_row_interval(groups, row);
	ps_row_table_unlock(table);
}

void ps_groups_clear_sum(struct ps_groups *groups)
{
	unsigned int i;

	for (i = 0; i < groups->nr_summaries; i++)
		groups->sum->summaries[i].bucket_groups = 0;
	clear_row(groups, groups->sum);
}

static void add_row_to_sum(struct ps_groups *groups, const struct ps_row *row, bool with_buckets)
{
	unsigned int i;

	for (i = 0; with_buckets && i < groups->nr_summaries; i++)
		ps_summary_grow_in_place(&groups->sum->summaries[i],
					 row->summaries[i].bucket_groups);
	merge_row(groups, groups->sum, row, with_buckets);
}

/*
 * Adds all rows of @group to groups->sum.  @flags are PS_SUM_*.  Holds one thread's lock at a time.
 */
void ps_groups_add_to_sum(struct ps_groups *groups, const struct ps_group *group,
			  unsigned int flags)
{
	struct ps_row *row;

	/* Rows are added only at the head, and removed only by retiring. */
	read_seqlock_excl(&groups->lock);
	row = hlist_entry_safe(group->rows.first, struct ps_row, node);
	read_sequnlock_excl(&groups->lock);

	hlist_for_each_entry_from(row, node) {
		if (row->table)
			ps_row_table_lock(row->table);
		add_row_to_sum(groups,
			       flags & PS_SUM_LAST_INTERVAL ? get_last_interval(groups, row) : row,
			       !(flags & PS_SUM_NO_BUCKETS));
		if (row->table)
			ps_row_table_unlock(row->table);
	}
}

int ps_groups_add_history_to_sum(struct ps_groups *groups, u32 probe)
{
	const struct ps_row *row = xa_load(&groups->history, probe);

	if (row)
		add_row_to_sum(groups, row, true);
	return groups->history_error;
}

int ps_groups_init(struct ps_groups *groups, const struct probestat_config *config,
		   unsigned int nr_summaries, struct ps_budget *budget)
{
	unsigned int i, count = 0;
	u64 *buckets;

	*groups = (struct ps_groups){
		.tree = RB_ROOT,
		.max_groups = config->max_groups ?: DEFAULT_MAX_GROUPS,
		.nr_summaries = nr_summaries,
		.has_intervals = config->flags & PROBESTAT_CONFIG_INTERVALS,
		.has_call_tree = config->flags & PROBESTAT_CONFIG_TREE,
		.budget = budget,
		.history_budget.max_bytes = LONG_MAX,
	};
	seqlock_init(&groups->lock);
	xa_init(&groups->history);
	for (i = 0; i < PROBESTAT_MAX_KEYS; i++)
		if (config->keys[i] != PROBESTAT_KEY_CALLER)
			groups->key_order[count++] = i;
	for (i = 0; i < PROBESTAT_MAX_KEYS; i++)
		if (config->keys[i] == PROBESTAT_KEY_CALLER)
			groups->key_order[count++] = i;

	groups->sum = kvzalloc(get_row_size(groups) + nr_summaries * PS_MAX_BUCKETS * sizeof(u64),
			       GFP_KERNEL);
	if (!groups->sum)
		return -ENOMEM;
	buckets = (void *)groups->sum + get_row_size(groups);
	for (i = 0; i < nr_summaries; i++)
		groups->sum->summaries[i].buckets = buckets + i * PS_MAX_BUCKETS;
	return 0;
}

/* Every table must have been retired.  @groups may be all zeroes. */
void ps_groups_destroy(struct ps_groups *groups)
{
	struct ps_group *group, *next;
	unsigned long probe;
	struct ps_row *row;

	if (!groups->sum)
		return;
	while ((row = groups->retired)) {
		groups->retired = row->next;
		free_row(groups, row);
		cond_resched();
	}
	rbtree_postorder_for_each_entry_safe(group, next, &groups->tree, node) {
		ps_budget_free(groups->budget, group, group->size);
		cond_resched();
	}
	xa_for_each(&groups->history, probe, row) {
		free_buckets(groups, row, &groups->history_budget);
		ps_budget_free(&groups->history_budget, row, get_row_size(groups));
		cond_resched();
	}
	xa_destroy(&groups->history);
	kvfree(groups->sum);
}
