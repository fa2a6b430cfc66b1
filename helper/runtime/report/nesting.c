// SPDX-License-Identifier: GPL-2.0
/* A greedy colouring of the graph where two probes are adjacent if one traps inside the other. */
#include <sys/param.h>

#include "lib/hash_table.h"
#include "runtime/report/nesting.h"
#include "runtime/report/tree.h"

#define NO_SET UINT32_MAX
/* Each further set lowers the coverage of all, so probes without hits share this many. */
#define IDLE_SET_COUNT 4

/* Only the probes that have nodes are vertices. */
struct graph {
	u32 *vertices; /* by probe: its vertex plus one, or 0 */
	u32 *probes; /* by vertex; descendants tend to come first */
	size_t count;
	u8 *nests; /* a bit matrix: whether the column's probe runs inside the row's, or is it */
	u8 *traps; /* likewise, whether a site of the column's probe does */
};

static bool test_edge(const struct graph *graph, const u8 *matrix, size_t outer, size_t inner)
{
	size_t bit = outer * graph->count + inner;

	return matrix[bit / 8] >> bit % 8 & 1;
}

static void set_edge(const struct graph *graph, u8 *matrix, size_t outer, size_t inner)
{
	size_t bit = outer * graph->count + inner;

	matrix[bit / 8] |= 1 << bit % 8;
}

static void add_tree_edges(struct graph *graph, const struct report_tree *tree,
			   struct probe_nesting *nestings)
{
	const struct tree_node *nodes = tree->nodes.items;

	for (size_t i = tree->nodes.nr; i--;) {
		if (graph->vertices[nodes[i].probe])
			continue;
		graph->probes[graph->count++] = nodes[i].probe;
		graph->vertices[nodes[i].probe] = graph->count;
	}
	graph->nests = xcalloc(graph->count / 8 + 1, graph->count);
	graph->traps = xcalloc(graph->count / 8 + 1, graph->count);
	for (u32 i = 0; i < tree->nodes.nr; i++) {
		size_t inner = graph->vertices[nodes[i].probe] - 1;

		for (u32 up = i; up != TREE_NO_PARENT; up = nodes[up].parent) {
			set_edge(graph, graph->nests, graph->vertices[nodes[up].probe] - 1, inner);
			set_edge(graph, graph->traps, graph->vertices[nodes[up].probe] - 1, inner);
			nestings[nodes[up].probe].has_children |= nodes[up].probe != nodes[i].probe;
		}
		/* The paths of these calls are not known, so any span may contain them. */
		for (size_t outer = 0; nodes[i].overflow && outer < graph->count; outer++) {
			set_edge(graph, graph->traps, outer, inner);
			nestings[graph->probes[outer]].has_children = true;
		}
	}
}

/*
 * A probe also has sites in the functions that it is inlined in, and in those that it tail-calls.
 * They trap wherever such a function runs, even if no span of the probe does.
 */
static void add_site_edges(struct graph *graph, const struct plan_file *file)
{
	TABLE(struct function_vertex {
		u64 key; /* probestat_action.function */
		u32 vertex; /* plus one, or 0 */
	}) hosts = {};

	vec_for_each(action, &file->actions)
		if (action->kind == PROBESTAT_ACTION_ENTER && graph->vertices[action->probe])
			table_get(&hosts, (u64)action->function)->vertex =
				graph->vertices[action->probe];
	vec_for_each(action, &file->actions) {
		u32 host = table_get(&hosts, (u64)action->function)->vertex;
		u32 guest = graph->vertices[action->probe];

		/* CANCEL sites serve all probes. */
		if (!host || !guest || host == guest || action->kind == PROBESTAT_ACTION_CANCEL)
			continue;
		for (size_t outer = 0; outer < graph->count; outer++)
			if (test_edge(graph, graph->nests, outer, host - 1))
				set_edge(graph, graph->traps, outer, guest - 1);
	}
	table_free(&hosts);
}

/* Returns the number of sets. */
static u32 color_graph(const struct graph *graph, struct probe_nesting *nestings)
{
	/* By set: one more than the last vertex that cannot join it. */
	__autofree size_t *excluded = xcalloc(graph->count + 1, sizeof(*excluded));
	u32 set_count = 0;

	for (size_t vertex = 0; vertex < graph->count; vertex++) {
		u32 set = 0;

		for (size_t other = 0; other < vertex; other++)
			if (test_edge(graph, graph->traps, vertex, other) ||
			    test_edge(graph, graph->traps, other, vertex))
				excluded[nestings[graph->probes[other]].set] = vertex + 1;
		while (excluded[set] == vertex + 1)
			set++;
		nestings[graph->probes[vertex]].set = set;
		set_count = MAX(set_count, set + 1);
	}
	return set_count;
}

u32 partition_probes(const struct report *report, const struct plan *plan, bool is_partial,
		     struct probe_nesting *nestings)
{
	__autofree u32 *vertices = xcalloc(report->probes.nr, sizeof(*vertices));
	__autofree u32 *probes = xcalloc(report->probes.nr, sizeof(*probes));
	struct graph graph = { .vertices = vertices, .probes = probes };
	u32 set_count, idle_limit = is_partial ? IDLE_SET_COUNT : 1, idle_count = 0;
	bool has_points = vec_find(probe, &report->probes, probe->point);

	for (size_t i = 0; i < report->probes.nr; i++)
		nestings[i] = (struct probe_nesting){ .set = NO_SET };
	add_tree_edges(&graph, report->tree, nestings);
	vec_for_each(file, &plan->files)
		add_site_edges(&graph, file);
	set_count = color_graph(&graph, nestings) + has_points;
	free(graph.nests);
	free(graph.traps);

	for (size_t i = 0; i < report->probes.nr; i++) {
		if (report->probes.items[i].point)
			nestings[i].set = set_count - 1;
		else if (report->probes.items[i].state == PROBE_REFUSED)
			nestings[i].set = 0;
		else if (nestings[i].set == NO_SET)
			nestings[i].set = set_count + idle_count++ % idle_limit;
	}
	return MAX(set_count + MIN(idle_count, idle_limit), 1);
}
