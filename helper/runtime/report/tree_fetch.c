// SPDX-License-Identifier: GPL-2.0
#include "runtime/report/accumulator.h"
#include "runtime/report/keys.h"
#include "runtime/report/stats.h"
#include "runtime/report/tree_fetch.h"
#include "runtime/session/items.h"

struct module_node {
	u64 id; /* first, for vec_sort_by_address() */
	u64 parent_id;
	u64 self;
	u32 probe;
	u32 index; /* in the tree, or TREE_NO_PARENT if it is left out */
	bool has_hits; /* it, or a descendant */
};

typedef VEC(struct module_node) module_node_list;

/* @row may be NULL. */
static void set_last_stats(const struct report *report, const struct probestat_row *row)
{
	struct hit_stats *stats = &report->tree->last_stats;
	struct stats_accumulator accumulator;

	free_stats(stats);
	*stats = (struct hit_stats){};
	if (!row)
		return;
	accumulator_start(&accumulator, stats, report->nr_events);
	accumulator_select_vars(&accumulator,
				&report->source->input.plan->probes.items[row->probe]);
	accumulator_add_row(&accumulator, row);
	accumulator_finish(&accumulator, report->events);
}

static void read_nodes(const struct report *report, module_node_list *nodes)
{
	struct row_reader *reader = &report->tree->reader;
	const struct probestat_row *row;

	row_reader_start(reader, (struct probestat_rows){ .kind = PROBESTAT_ROWS_NODES,
							  .flags = PROBESTAT_ROWS_NO_BUCKETS });
	while ((row = row_reader_next_row(reader))) {
		check_module_data(row->probe < report->probes.nr);
		set_last_stats(report, row);
		*vec_add(nodes) = (struct module_node){
			.id = row->keys[1],
			.parent_id = row->keys[0],
			.self = stats_get_self(&report->tree->last_stats, 0),
			.probe = row->probe,
			.index = TREE_NO_PARENT,
			.has_hits = row->hits,
		};
	}
	vec_sort_by_address(nodes);
}

/* NULL for a root, and if a running target created the parent after its probe was read. */
static struct module_node *find_parent(const module_node_list *nodes,
				       const struct module_node *node)
{
	size_t count = vec_upper_bound(nodes, node->parent_id);

	if (node->parent_id <= PROBESTAT_TREE_TOP || !count ||
	    nodes->items[count - 1].id != node->parent_id)
		return NULL;
	return &nodes->items[count - 1];
}

void tree_fetch(struct report *report)
{
	struct report_tree *tree = xcalloc(1, sizeof(*tree));
	module_node_list nodes = {};

	report->tree = tree;
	tree->reader.input = &report->source->input;
	read_nodes(report, &nodes);

	/* A parent has a lower id than its children. */
	for (size_t i = nodes.nr; i--;) {
		struct module_node *parent = find_parent(&nodes, &nodes.items[i]);

		if (parent)
			parent->has_hits |= nodes.items[i].has_hits;
	}
	vec_for_each(from, &nodes) {
		const struct module_node *parent = find_parent(&nodes, from);
		u32 parent_index = parent ? parent->index : TREE_NO_PARENT;
		struct tree_node *node;

		if (!from->has_hits ||
		    (parent_index == TREE_NO_PARENT && from->parent_id > PROBESTAT_TREE_TOP))
			continue;
		from->index = tree_add_node(tree, parent_index, from->probe);
		node = &tree->nodes.items[from->index];
		node->overflow = !from->parent_id;
		node->parent_id = from->parent_id;
		node->cost = from->self;
	}
	free(nodes.items);
	tree_sort(tree);
}

void tree_fetch_stats(const struct report *report, const struct tree_node *node)
{
	const struct probestat_row_id id = { node->probe, PROBESTAT_ROW_NODE, { node->parent_id } };
	struct row_reader *reader = &report->tree->reader;

	row_reader_start(reader, (struct probestat_rows){
					 .kind = PROBESTAT_ROWS_LISTED,
					 .ids = { (uintptr_t)&id, 1, sizeof(id) },
				 });
	set_last_stats(report, row_reader_next_row(reader));
}
