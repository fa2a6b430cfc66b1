// SPDX-License-Identifier: GPL-2.0
/* report --function: the direct callers and callees of one probe. */
#include "host/report_reader/call_graph.h"
#include "host/report_reader/callers.h"
#include "lib/columns.h"
#include "lib/suggest.h"
#include "runtime/report/bounds.h"
#include "runtime/report/stats.h"
#include "runtime/report/tree_view.h"

#define EVENT_COLUMN 2

static void check_probe_name(const struct report *report, const char *name)
{
	const struct report_probe *found = vec_find(probe, &report->probes,
						    !strcmp(probe->name, name));
	struct suggestions suggestions = { .input = name };

	if (found && found->point)
		die("%s is a point, and only spans are in the call tree", name);
	if (found)
		return;
	vec_for_each(probe, &report->probes)
		suggestions_add(&suggestions, probe->name);
	die("the report has no probe '%s'%s", name, suggestions_format(&suggestions));
}

static int compare_edges(const void *left, const void *right, void *context)
{
	const struct call_edge *a = left, *b = right;
	const struct report *report = context;
	int order = 0;

	for (size_t event = 0; event < report->nr_events && !order; event++)
		order = compare_u64(b->costs[event].inclusive, a->costs[event].inclusive);
	order = order ?: compare_u64(b->hits, a->hits);
	order = order ?: compare_u64(a->key.caller, b->key.caller);
	return order ?: compare_u64(a->key.callee, b->key.callee);
}

/* @cost is NULL if no call was measured. */
static void add_values(struct columns *columns, const struct report_event *event,
		       const struct edge_cost *cost)
{
	struct number_text total = { "-" }, self = { "-" };

	if (cost) {
		total = format_bounded(event, (double)cost->inclusive, cost->inclusive_error);
		self = format_bounded(event, (double)cost->self, cost->self_error);
	}
	columns_add(columns, event->name);
	columns_add(columns, total.text);
	columns_add(columns, self.text);
}

static void add_edge(struct columns *columns, const struct report *report,
		     const struct call_edge *edge, u32 other_probe)
{
	columns_addf(columns, "  %s", get_caller_name(report, other_probe));
	columns_add(columns, format_hits(&report->probes.items[edge->key.callee], edge->hits).text);
	for (size_t event = 0; event < (report->nr_events ?: 1); event++) {
		columns_skip_to(columns, EVENT_COLUMN);
		if (event < report->nr_events)
			add_values(columns, &report->events[event],
				   edge->measured ? &edge->costs[event] : NULL);
		if (!event && edge->measured != edge->hits)
			columns_addf(columns, "%s measured", format_count(edge->measured).text);
		else
			columns_end_row(columns);
	}
}

static void add_section(struct columns *columns, const struct report *report,
			const struct call_graph *graph, u32 probe, bool shows_callers)
{
	static const char *const titles[] = { "calls", "event", "total", "self" };
	size_t count = 0;

	columns_add_empty_row(columns);
	columns_addf(columns, "%s of %s", shows_callers ? "callers" : "callees",
		     report->probes.items[probe].name);
	for (size_t i = 0; i < (report->nr_events ? ARRAY_SIZE(titles) : 1); i++)
		columns_add(columns, titles[i]);
	columns_end_row(columns);
	vec_for_each(edge, &graph->edges) {
		if (probe != (shows_callers ? edge->key.callee : edge->key.caller))
			continue;
		add_edge(columns, report, edge,
			 shows_callers ? edge->key.caller : edge->key.callee);
		count++;
	}
	if (!count) {
		columns_add(columns, "  (none)");
		columns_end_row(columns);
	}
}

void print_callers(FILE *file, const struct report *report, const char *name)
{
	struct columns columns = { .align = "lrlrrl" };
	struct call_graph graph;

	if (!report->tree)
		die("--function needs a call tree; save the report with probestat stat --tree");
	check_probe_name(report, name);
	call_graph_build(&graph, report);
	/* This invalidates the table's slots, which are not used again. */
	if (graph.edges.nr)
		qsort_r(graph.edges.items, graph.edges.nr, sizeof(*graph.edges.items),
			compare_edges, (void *)report);
	/* Probes in different files can have one name. */
	for (size_t i = 0; i < report->probes.nr; i++) {
		if (strcmp(report->probes.items[i].name, name) != 0)
			continue;
		add_section(&columns, report, &graph, i, true);
		add_section(&columns, report, &graph, i, false);
	}
	columns_print(&columns, file);
	print_tree_overflow(file, report);
	call_graph_free(&graph);
}
