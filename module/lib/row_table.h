/* SPDX-License-Identifier: GPL-2.0 */
/* Rows of statistics, and each thread's hash table of them.  The caller holds the table's lock. */
#ifndef PROBESTAT_LIB_ROW_TABLE_H
#define PROBESTAT_LIB_ROW_TABLE_H

#include <linux/mutex.h>
#include <linux/rbtree.h>
#include <linux/types.h>

#include "arch/arch.h"
#include "histogram.h"
#include "probestat.h"

struct ps_budget;
struct ps_span;

/* The outcome of a hit that was measured.  Every other outcome is an enum probestat_reason. */
#define PS_MEASURED PROBESTAT_NR_REASONS

/* In ps_key.flags: the key has values. */
#define PS_KEY_GROUP BIT(31)
/* The key is that of a node of the call tree. */
#define PS_KEY_NODE BIT(30)

/* The ps_row.parent_id of a row with PS_KEY_GROUP, which ps_row_table_find_node() must not find. */
#define PS_NOT_A_NODE U32_MAX

/**
 * struct ps_key - identifies a row
 * @probe: index of the probe
 * @flags: PS_KEY_GROUP and any PROBESTAT_ROW_NULL() bits, PS_KEY_NODE, or 0 for the base row
 * @values: in the order of probestat_config.keys; all 0 without PS_KEY_GROUP
 * @parent_id: the id of the parent node in the call tree, or 0.  It is 64 bits to avoid padding.
 *
 * The base row counts every hit in a session without keys.  With keys, it counts the hits for which
 * no other row could be created.  With a call tree, the nodes take over that role, and the base row
 * is the probe's overflow node, whose id and parent id are 0.
 */
struct ps_key {
	u32 probe;
	u32 flags;
	u64 values[PROBESTAT_MAX_KEYS];
	u64 parent_id;
};

/* The text of a key value that is the hash of a string; @start is NULL for a number. */
struct ps_key_string {
	const char *start;
	size_t length;
};

/**
 * struct ps_group - a key that some thread of a session has hit
 * @node: in ps_groups.tree
 * @key: the key
 * @rows: list of struct ps_row; the statistics of the key are their sum
 * @retired: the element of @rows into which the rows of exiting threads are merged, or NULL
 * @next_in_node: with a call tree, links a node's own group to those that divide it by key values
 * @serial: ps_groups.nr_groups when this was inserted; not for a base group
 * @size: of this structure, including @texts
 * @text_mask: bit i is set if key.values[i] is the hash of a string
 * @texts: those strings in order, each NUL-terminated
 */
struct ps_group {
	struct rb_node node;
	struct ps_key key;
	struct hlist_head rows;
	struct ps_row *retired;
	struct ps_group *next_in_node;
	u32 serial;
	u16 size;
	u16 text_mask;
	char texts[];
};

/**
 * struct ps_row - the statistics of one key, for one live thread or for exited ones
 * @next: in a hash chain of the table, or in ps_groups.retired
 * @probe: copy of group->key.probe, so that ps_row_table_find_node() need not load @group
 * @parent_id: likewise group->key.parent_id, or PS_NOT_A_NODE
 * @node_id: with PS_KEY_NODE, the id of the node; else 0
 * @depth: with PS_KEY_NODE, the number of nodes on its path
 * @base: in a base row or a node of a live thread, that thread's base row for the probe
 * @constant_row: in such a row, the row that counts all of the thread's spans there: this one in a
 *	session without keys.  NULL until the first span, and always if a key's value can vary.
 * @group: the group that it belongs to
 * @node: in group->rows
 * @table: the table whose lock guards the fields that follow, or NULL once it is retired
 * @range: in a base row, the span for the probe's PROBESTAT_ACTION_THREAD range, or NULL
 * @filtered: in a base row, the number of hits that the probe's filter rejected
 * @hits: incremented when a span opens
 * @outcomes: incremented when it closes; indexed by enum probestat_reason or PS_MEASURED
 * @traps: the traps whose cost was removed from the values in @summaries
 * @running_traps: in a base row, the equivalent of ps_summary.running for @traps
 * @summaries: by counter, and then for the variables; see struct probestat_row
 */
struct ps_row {
	struct ps_row *next;
	u32 probe;
	u32 parent_id;
	u32 node_id;
	u32 depth;
	struct ps_row *base;
	struct ps_row *constant_row;
	struct ps_group *group;
	struct hlist_node node;
	struct ps_row_table *table;
	struct ps_span *range;
	u64 filtered;
	u64 hits;
	u64 outcomes[PS_MEASURED + 1];
	struct probestat_trap_counts traps;
	u64 running_traps;
	struct ps_summary summaries[];
};

/**
 * struct ps_row_table - the rows of one thread
 * @chains: the heads of the hash chains
 * @mask: the number of @chains minus 1
 * @seed: random and odd, so that a target cannot choose keys that collide
 * @nr_rows: the number of rows
 * @is_in_atomic_update: a handler of the thread is using the table without @lock
 * @is_locked: @lock is held through ps_row_table_lock()
 * @lock: the thread's lock.  Any other task must take it through ps_row_table_lock().
 * @budget: charged for @chains
 */
struct ps_row_table {
	struct ps_row **chains;
	u32 mask;
	u32 seed;
	u32 nr_rows;
	bool is_in_atomic_update;
	bool is_locked;
	struct mutex *lock; /* guards the table and its rows */
	struct ps_budget *budget;
};

void ps_row_table_drain(struct ps_row_table *table,
			void (*take_row)(struct ps_row *row, void *context), void *context);
void ps_row_table_insert(struct ps_row_table *table, struct ps_row *row);
int ps_row_table_init(struct ps_row_table *table, struct mutex *lock, struct ps_budget *budget);
struct ps_row *ps_row_table_next(const struct ps_row_table *table, const struct ps_row *row);
struct ps_row *ps_row_table_find(const struct ps_row_table *table, const struct ps_key *key);
void ps_row_table_lock(struct ps_row_table *table);

static inline void ps_row_table_unlock(struct ps_row_table *table)
{
	/* Pairs with ps_row_table_begin_update(). */
	smp_store_release(&table->is_locked, false);
	mutex_unlock(table->lock);
}

static inline void ps_row_table_end_atomic(struct ps_row_table *table)
{
	/* Pairs with ps_row_table_lock(). */
	smp_store_release(&table->is_in_atomic_update, false);
}

/*
 * For the thread of @table, with interrupts off: tries to get exclusive access to it until
 * ps_row_table_end_atomic().  mutex_unlock() could wake a waiter inside the scheduler.
 */
static inline bool ps_row_table_begin_atomic(struct ps_row_table *table)
{
	/* Pairs with ps_row_table_lock(): either that sees the flag, or this sees the lock. */
	smp_store_mb(table->is_in_atomic_update, true);
	if (mutex_is_locked(table->lock)) {
		ps_row_table_end_atomic(table);
		return false;
	}
	smp_acquire__after_ctrl_dep();
	return true;
}

/*
 * As ps_row_table_begin_atomic(), for a uprobe's handler that does not hold table->lock.  It must
 * not sleep before ps_row_table_end_update(), which it calls even if this returns false.
 */
static __always_inline bool ps_row_table_begin_update(struct ps_row_table *table)
{
	ps_begin_atomic();
	/* Pairs with ps_row_table_lock(): either that sees this flag, or this sees is_locked. */
	smp_store_mb(table->is_in_atomic_update, true);
	/* Pairs with ps_row_table_unlock(). */
	return !smp_load_acquire(&table->is_locked);
}

static __always_inline void ps_row_table_end_update(struct ps_row_table *table)
{
	ps_row_table_end_atomic(table);
	ps_end_atomic();
}

static inline u32 ps_get_node_id(const struct ps_group *group)
{
	return group->key.flags & PS_KEY_NODE ? PROBESTAT_TREE_TOP + 1 + group->serial : 0;
}

/* The hash of a key without values.  That of a base row is just @probe. */
static __always_inline u32 ps_hash_node(const struct ps_row_table *table, u32 probe, u32 parent_id)
{
	return probe + parent_id * table->seed;
}

/* Returns the row without key values for the probe with index @probe under @parent_id, or NULL. */
static __always_inline struct ps_row *ps_row_table_find_node(const struct ps_row_table *table,
							     u32 probe, u32 parent_id)
{
	struct ps_row *row = table->chains[ps_hash_node(table, probe, parent_id) & table->mask];

	while (row && (row->probe != probe || row->parent_id != parent_id))
		row = row->next;
	return row;
}

/* Returns the base row of the probe with index @probe, or NULL. */
static __always_inline struct ps_row *ps_row_table_find_base(const struct ps_row_table *table,
							     u32 probe)
{
	return ps_row_table_find_node(table, probe, 0);
}

#endif
