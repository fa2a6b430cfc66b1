/* SPDX-License-Identifier: GPL-2.0 */
/* The call tree of --tree: a node for each call path of probed spans. */
#pragma once

#include "runtime/report/rows.h"

#define TREE_NO_PARENT UINT32_MAX
#define OVERFLOW_NAME "(overflow)"

/*
 * The nodes of a probe add up to its row.  So in a node's statistics, sum is the inclusive cost,
 * and total leaves out recursive calls.  A node can have children and no measured call: its calls
 * were unwound, are still open, or began in an earlier interval.
 */
struct tree_node {
	u32 probe; /* index in report.probes */
	u32 parent; /* index in report_tree.nodes, or TREE_NO_PARENT */
	u32 depth; /* 0 for a root */
	u32 end; /* the index after its last descendant, where its next sibling would be */
	bool overflow; /* a root that has the probe's calls on all paths that got no node */
	u32 parent_id; /* in the module, where it identifies the node together with @probe */
	u64 cost; /* the first event's self in this node and all its descendants */
	struct hit_stats *stats; /* of a saved report; tree_get_stats() reads those of any report */
};

/* Each node precedes its descendants.  Siblings are by descending cost, and overflow nodes last. */
struct report_tree {
	VEC(struct tree_node) nodes;
	/* For tree_get_stats() in a report that is not saved. */
	struct row_reader reader;
	struct hit_stats last_stats;
};

/* Appends a node, and returns its index.  @parent must exist already.  Call tree_sort() last. */
u32 tree_add_node(struct report_tree *tree, u32 parent, u32 probe);
/* Sets the order, depth, end and cost of the nodes.  One without stats needs its self in cost. */
void tree_sort(struct report_tree *tree);
void tree_free(struct report_tree *tree);

/* The self of @event in @stats; 0 if it is not known. */
u64 stats_get_self(const struct hit_stats *stats, size_t event);
/* The result is valid until the next call. */
const struct hit_stats *tree_get_stats(const struct report *report, const struct tree_node *node);
/* Returns tree_node.cost for @event, by node index.  The caller frees the array. */
u64 *tree_sum_costs(const struct report *report, size_t event);
