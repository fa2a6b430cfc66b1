/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's distinct keys, in a sorted tree.  Each key has a row for every live thread that has
 * hit it, and normally one for all exited threads.  A reader sums one group at a time, so its
 * memory use does not depend on the number of groups.
 */
#ifndef PROBESTAT_LIB_GROUPS_H
#define PROBESTAT_LIB_GROUPS_H

#include <linux/seqlock.h>
#include <linux/xarray.h>

#include "budget.h"
#include "probestat.h"

struct ps_group;
struct ps_key;
struct ps_key_string;
struct ps_row;
struct ps_row_table;

/**
 * struct ps_groups - the groups of a session, which are freed only with the session
 * @lock: guards @tree, @nr_groups and the head of each group's list of rows
 * @tree: sorted by probe.  A probe has its groups with PS_KEY_GROUP, by the values in @key_order
 *	and then by parent id; then its nodes, by parent id; then its base group.
 * @key_order: indices into ps_key.values, most significant first; caller keys are last
 * @nr_groups: the number of groups other than base groups
 * @max_groups: the limit of @nr_groups
 * @nr_summaries: the number of summaries in a row
 * @has_intervals: each row is followed in memory by a second, with the last interval's statistics
 * @has_call_tree: PROBESTAT_CONFIG_TREE
 * @budget: charged for groups and rows
 * @retired: the rows of exited threads, linked through ps_row.next
 * @sum: the accumulator of ps_groups_add_to_sum(), with capacity for every bucket
 * @history: by probe index, a row with the sum of all intervals that have ended
 * @history_budget: charged for @history, which must not fail because @budget is exhausted
 * @history_error: 0, or -ENOMEM if @history is incomplete
 *
 * ps_groups_add_row() and ps_groups_grow_row() need the lock of the row's table.  The caller
 * serialises the functions that retire a table, end an interval or add to @sum.
 */
struct ps_groups {
	seqlock_t lock;
	struct rb_root tree;
	u8 key_order[PROBESTAT_MAX_KEYS];
	u32 nr_groups;
	u32 max_groups;
	u32 nr_summaries;
	bool has_intervals;
	bool has_call_tree;
	struct ps_budget *budget;
	struct ps_row *retired;
	struct ps_row *sum;
	struct xarray history;
	struct ps_budget history_budget;
	int history_error;
};

/* Flags of ps_groups_add_to_sum(): add the last interval that ended instead of the current one. */
#define PS_SUM_LAST_INTERVAL BIT(0)
/* Do not add the histogram buckets. */
#define PS_SUM_NO_BUCKETS BIT(1)

struct ps_group *ps_groups_find(struct ps_groups *groups, const struct ps_key *key);
struct ps_group *ps_groups_seek(struct ps_groups *groups, const struct ps_key *key);
struct ps_group *ps_groups_next(struct ps_groups *groups, const struct ps_group *group);
struct ps_group *ps_groups_next_in_node(const struct ps_group *group);
struct ps_row *ps_groups_add_row(struct ps_groups *groups, struct ps_row_table *table,
				 const struct ps_key *key, const struct ps_key_string *texts);
bool ps_groups_grow_row(struct ps_groups *groups, struct ps_row *row, unsigned int counter,
			u64 bucket_groups);
void ps_groups_retire_table(struct ps_groups *groups, struct ps_row_table *table);
void ps_groups_end_interval(struct ps_groups *groups, struct ps_row_table *table);
void ps_groups_clear_sum(struct ps_groups *groups);
void ps_groups_add_to_sum(struct ps_groups *groups, const struct ps_group *group,
			  unsigned int flags);
int ps_groups_add_history_to_sum(struct ps_groups *groups, u32 probe);
int ps_groups_init(struct ps_groups *groups, const struct probestat_config *config,
		   unsigned int nr_summaries, struct ps_budget *budget);
void ps_groups_destroy(struct ps_groups *groups);

#endif
