// SPDX-License-Identifier: GPL-2.0
/* A tree can be very deep, so nothing here recurses. */
#include "runtime/report/stats.h"
#include "runtime/report/tree_fetch.h"

u32 tree_add_node(struct report_tree *tree, u32 parent, u32 probe)
{
	*vec_add(&tree->nodes) = (struct tree_node){ .probe = probe, .parent = parent };
	return tree->nodes.nr - 1;
}

u64 stats_get_self(const struct hit_stats *stats, size_t event)
{
	const struct summary *summary = stats_get_summary(stats, event);

	return has_sums(summary) ? summary->self : 0;
}

/* Orders node indices so that parents precede their children, and siblings are in final order. */
static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct tree_node *nodes = context;
	const struct tree_node *a = &nodes[*(const u32 *)left], *b = &nodes[*(const u32 *)right];
	int order = compare_u64(a->depth, b->depth) ?: a->overflow - b->overflow;

	order = order ?: compare_u64(b->cost, a->cost);
	return order ?: compare_u64(a->probe, b->probe);
}

/* Sets each node's depth and cost, and its end to the size of its subtree. */
static void sum_subtrees(struct report_tree *tree)
{
	struct tree_node *nodes = tree->nodes.items;

	vec_for_each(node, &tree->nodes) {
		node->depth = node->parent == TREE_NO_PARENT ? 0 : nodes[node->parent].depth + 1;
		node->end = 1;
		if (node->stats)
			node->cost = stats_get_self(node->stats, 0);
	}
	for (size_t i = tree->nodes.nr; i--;) {
		if (nodes[i].parent == TREE_NO_PARENT)
			continue;
		nodes[nodes[i].parent].cost += nodes[i].cost;
		nodes[nodes[i].parent].end += nodes[i].end;
	}
}

void tree_sort(struct report_tree *tree)
{
	size_t count = tree->nodes.nr;
	__autofree struct tree_node *unsorted = tree->nodes.items;
	__autofree u32 *order = xcalloc(count, sizeof(*order));
	__autofree u32 *new_index = xcalloc(count, sizeof(*new_index));
	struct tree_node *nodes = xcalloc(count, sizeof(*nodes));
	u32 roots_end = 0;

	sum_subtrees(tree);
	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare_nodes, unsorted);

	/* A node's end advances as its children are added. */
	for (size_t i = 0; i < count; i++) {
		struct tree_node node = unsorted[order[i]];
		u32 *end = &roots_end, index;

		if (node.parent != TREE_NO_PARENT) {
			node.parent = new_index[node.parent];
			end = &nodes[node.parent].end;
		}
		index = *end;
		*end += node.end;
		node.end = index + 1;
		nodes[index] = node;
		new_index[order[i]] = index;
	}
	tree->nodes.items = nodes;
	tree->nodes.capacity = count;
}

void tree_free(struct report_tree *tree)
{
	if (!tree)
		return;
	vec_for_each(node, &tree->nodes) {
		if (node->stats)
			free_stats(node->stats);
		free(node->stats);
	}
	free_stats(&tree->last_stats);
	free(tree->reader.buffer);
	free(tree->nodes.items);
	free(tree);
}

const struct hit_stats *tree_get_stats(const struct report *report, const struct tree_node *node)
{
	if (node->stats)
		return node->stats;
	tree_fetch_stats(report, node);
	return &report->tree->last_stats;
}

u64 *tree_sum_costs(const struct report *report, size_t event)
{
	const struct report_tree *tree = report->tree;
	u64 *costs = xcalloc(tree->nodes.nr, sizeof(*costs));

	for (size_t i = tree->nodes.nr; i--;) {
		const struct tree_node *node = &tree->nodes.items[i];

		costs[i] += stats_get_self(tree_get_stats(report, node), event);
		if (node->parent != TREE_NO_PARENT)
			costs[node->parent] += costs[i];
	}
	return costs;
}
