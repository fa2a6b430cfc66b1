// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/random.h>
#include <linux/sched.h>

#include "budget.h"
#include "row_table.h"

#define INITIAL_CHAINS 8

/* The multiplier is secret, and each round folds the product's high bits into the low ones. */
static u32 hash_group(const struct ps_row_table *table, const struct ps_key *key)
{
	u64 multiplier = table->seed * GOLDEN_RATIO_64;
	u64 hash = ((u64)key->probe << 32 | key->flags) + key->parent_id * multiplier;
	size_t i, count = PROBESTAT_MAX_KEYS;

	/* Most sessions have one key, and the values of the others are 0. */
	if (!(key->values[1] | key->values[2] | key->values[3]))
		count = 1;
	for (i = 0; i < count; i++) {
		hash = (hash ^ key->values[i]) * multiplier;
		hash ^= hash >> 32;
	}
	return (hash * multiplier) >> 32;
}

static bool keys_are_equal(const struct ps_key *a, const struct ps_key *b)
{
	BUILD_BUG_ON(PROBESTAT_MAX_KEYS != 4);
	return a->values[0] == b->values[0] && a->values[1] == b->values[1] &&
	       a->values[2] == b->values[2] && a->values[3] == b->values[3] &&
	       a->probe == b->probe && a->flags == b->flags && a->parent_id == b->parent_id;
}

static struct ps_row **get_chain(const struct ps_row_table *table, const struct ps_key *key)
{
	u32 hash = key->flags & PS_KEY_GROUP ? hash_group(table, key) :
					       ps_hash_node(table, key->probe, key->parent_id);

	return &table->chains[hash & table->mask];
}

static void link_row(struct ps_row *row, void *context)
{
	struct ps_row_table *table = context;
	struct ps_row **chain = get_chain(table, &row->group->key);

	row->next = *chain;
	*chain = row;
	table->nr_rows++;
}

/* Calls @take_row(row, @context) for each row of @table, and frees table->chains. */
void ps_row_table_drain(struct ps_row_table *table,
			void (*take_row)(struct ps_row *row, void *context), void *context)
{
	struct ps_row *row, *next;
	u32 i;

	for (i = 0; i <= table->mask; i++) {
		for (row = table->chains[i]; row; row = next) {
			next = row->next;
			take_row(row, context);
		}
		cond_resched();
	}
	ps_budget_free(table->budget, table->chains, (table->mask + 1) * sizeof(*table->chains));
	table->chains = NULL;
}

/* Inserts @row.  Cannot fail: if table->chains cannot grow, the chains get longer. */
void ps_row_table_insert(struct ps_row_table *table, struct ps_row *row)
{
	struct ps_row_table old = *table;
	struct ps_row **chains;

	if (table->nr_rows > table->mask) {
		chains = ps_budget_alloc(table->budget, 2 * (table->mask + 1) * sizeof(*chains));
		if (chains) {
			table->chains = chains;
			table->mask = 2 * table->mask + 1;
			table->nr_rows = 0;
			ps_row_table_drain(&old, link_row, table);
		}
	}
	link_row(row, table);
}

int ps_row_table_init(struct ps_row_table *table, struct mutex *lock, struct ps_budget *budget)
{
	*table = (struct ps_row_table){
		.chains = ps_budget_alloc(budget, INITIAL_CHAINS * sizeof(*table->chains)),
		.mask = INITIAL_CHAINS - 1,
		.seed = get_random_u32() | 1,
		.lock = lock,
		.budget = budget,
	};
	return table->chains ? 0 : -ENOMEM;
}

/* Returns the row after @row, or the first one if @row is NULL; NULL at the end. */
struct ps_row *ps_row_table_next(const struct ps_row_table *table, const struct ps_row *row)
{
	struct ps_row **chain;

	if (row && row->next)
		return row->next;
	chain = row ? get_chain(table, &row->group->key) + 1 : table->chains;
	for (; chain <= table->chains + table->mask; chain++)
		if (*chain)
			return *chain;
	return NULL;
}

struct ps_row *ps_row_table_find(const struct ps_row_table *table, const struct ps_key *key)
{
	struct ps_row *row = *get_chain(table, key);

	while (row && !keys_are_equal(&row->group->key, key))
		row = row->next;
	return row;
}

/* Takes the lock of @table, and waits for the end of any ps_row_table_begin_atomic(). */
void ps_row_table_lock(struct ps_row_table *table)
{
	mutex_lock(table->lock);
	WRITE_ONCE(table->is_locked, true);
	/* Pairs with ps_row_table_begin_atomic() and ps_row_table_begin_update(). */
	smp_mb();
	/* Pairs with ps_row_table_end_atomic(). */
	while (smp_load_acquire(&table->is_in_atomic_update))
		cpu_relax();
}
