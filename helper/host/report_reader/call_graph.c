// SPDX-License-Identifier: GPL-2.0
#include "host/report_reader/call_graph.h"
#include "runtime/report/stats.h"
#include "runtime/report/tree.h"

/* The last node of a probe that had hits and was not below another such node. */
struct outermost_node {
	u32 end;
	struct edge_cost *costs; /* of its edge */
};

static struct call_edge *get_edge(struct call_graph *graph, const struct report *report,
				  const struct tree_node *node)
{
	struct call_edge *edge;
	typeof(edge->key) key = { node->overflow ? CALLER_OVERFLOW : CALLER_ROOT, node->probe };

	if (node->parent != TREE_NO_PARENT)
		key.caller = report->tree->nodes.items[node->parent].probe;
	edge = table_get(&graph->edges, key);
	edge->costs = edge->costs ?: xcalloc(report->nr_events, sizeof(*edge->costs));
	return edge;
}

static void add_node(struct call_graph *graph, const struct report *report, u32 index,
		     struct outermost_node *outermost)
{
	const struct tree_node *node = &report->tree->nodes.items[index];
	const struct hit_stats *stats = tree_get_stats(report, node);
	struct call_edge *edge;
	bool is_nested;

	if (!stats->hits)
		return;
	edge = get_edge(graph, report, node);
	edge->hits += stats->hits;
	edge->measured += stats->measured;
	if (index >= outermost->end)
		*outermost = (struct outermost_node){ node->end, edge->costs };
	is_nested = index < edge->outermost_end;
	if (!is_nested && stats->measured)
		edge->outermost_end = node->end;

	for (size_t event = 0; event < report->nr_events; event++) {
		const struct summary *summary = stats_get_summary(stats, event);
		struct edge_cost *cost = &edge->costs[event];

		if (!has_sums(summary))
			continue;
		outermost->costs[event].total += summary->total;
		cost->self += summary->self;
		cost->self_error += summary->self_error;
		/* The calls of an overflow node can be nested in one another. */
		if (node->overflow) {
			cost->inclusive += summary->total;
			cost->inclusive_error += summary->total_error;
		} else if (!is_nested) {
			cost->inclusive += summary->sum;
			cost->inclusive_error += summary->error * (double)stats->measured;
		}
	}
}

void call_graph_build(struct call_graph *graph, const struct report *report)
{
	__autofree struct outermost_node *by_probe = xcalloc(report->probes.nr, sizeof(*by_probe));

	*graph = (struct call_graph){};
	for (size_t i = 0; report->tree && i < report->tree->nodes.nr; i++)
		add_node(graph, report, i, &by_probe[report->tree->nodes.items[i].probe]);
}

void call_graph_free(struct call_graph *graph)
{
	vec_for_each(edge, &graph->edges)
		free(edge->costs);
	table_free(&graph->edges);
}

const char *get_caller_name(const struct report *report, u32 index)
{
	if (index == CALLER_OVERFLOW)
		return OVERFLOW_NAME;
	return index == CALLER_ROOT ? "(root)" : report->probes.items[index].name;
}
