// SPDX-License-Identifier: GPL-2.0
/* The call tree as text: a line for each node, with the names last so that the numbers align. */
#include <sys/param.h>

#include "lib/columns.h"
#include "runtime/report/bounds.h"
#include "runtime/report/stats.h"
#include "runtime/report/tree.h"
#include "runtime/report/tree_view.h"

/* A deeper node is indented no further, and shows its depth as a number. */
#define MAX_INDENT_DEPTH 32

struct tree_view {
	const struct report *report;
	double percent_limit;
	u64 total_cost;
	u64 hidden_count;
};

static void add_header(struct columns *columns, const struct report *report)
{
	columns_add(columns, "");
	columns_add(columns, "calls");
	for (size_t event = 0; event < report->nr_events; event++) {
		columns_add(columns, report->events[event].name);
		if (!event)
			columns_add(columns, "self");
	}
	columns_end_row_with(columns, "call path");
}

static struct number_text format_share(const struct tree_view *view, const struct tree_node *node,
				       const struct hit_stats *stats)
{
	const struct summary *summary = stats_get_summary(stats, 0);

	if (!view->total_cost)
		return (struct number_text){ "" };
	if (has_sums(summary) && is_below_error(summary->mean, summary->error))
		return (struct number_text){ "-" };
	return format_percent((double)node->cost / (double)view->total_cost);
}

static void add_values(struct columns *columns, const struct report *report,
		       const struct hit_stats *stats)
{
	for (size_t i = 0; i < report->nr_events; i++) {
		const struct summary *summary = stats_get_summary(stats, i);
		struct number_text sum = { "-" }, self = { "-" };

		if (has_sums(summary)) {
			sum = format_bounded(&report->events[i], (double)summary->sum,
					     summary->error * (double)stats->measured);
			self = format_bounded(&report->events[i], (double)summary->self,
					      summary->self_error);
		}
		columns_add(columns, sum.text);
		if (!i)
			columns_add(columns, self.text);
	}
}

static void add_node(struct columns *columns, const struct tree_view *view,
		     const struct tree_node *node)
{
	const struct report *report = view->report;
	const struct report_probe *probe = &report->probes.items[node->probe];
	const struct hit_stats *stats = tree_get_stats(report, node);
	__autofree char *remarks = stats_format_remarks(report, probe, stats);
	__autofree char *label = xasprintf("%*s", 2 * (int)MIN(node->depth, MAX_INDENT_DEPTH), "");

	columns_add(columns, format_share(view, node, stats).text);
	columns_add(columns, format_hits(probe, stats->hits).text);
	add_values(columns, report, stats);
	if (node->depth > MAX_INDENT_DEPTH)
		append_format(&label, "", "[%u] ", node->depth + 1);
	append_format(&label, "", "%s%s", node->overflow ? OVERFLOW_NAME " " : "", probe->name);
	if (*remarks)
		append_format(&label, "", "  (%s)", remarks);
	columns_end_row_with(columns, label);
}

static void add_rows(struct columns *columns, void *context)
{
	struct tree_view *view = context;
	const struct report_tree *tree = view->report->tree;

	view->hidden_count = 0;
	add_header(columns, view->report);
	vec_for_each(node, &tree->nodes) {
		/* No node costs more than its parent, so the descendants are hidden too. */
		if (100 * (double)node->cost < view->percent_limit * (double)view->total_cost)
			view->hidden_count++;
		else
			add_node(columns, view, node);
	}
}

void print_tree_overflow(FILE *file, const struct report *report)
{
	u64 hits = 0;

	vec_for_each(node, &report->tree->nodes)
		if (node->overflow)
			hits += tree_get_stats(report, node)->hits;
	if (hits)
		fprintf(file,
			OVERFLOW_NAME " has %s calls whose paths exceeded --max-groups, the memory "
				      "limit or a depth of %d.\n",
			format_count(hits).text, PROBESTAT_MAX_TREE_DEPTH);
}

void print_tree(FILE *file, const struct report *report, double percent_limit)
{
	struct tree_view view = { .report = report, .percent_limit = percent_limit };
	size_t number_count = 2 + report->nr_events + !!report->nr_events;
	char align[MAX_COLUMNS] = {};

	if (!report->tree->nodes.nr)
		return;
	vec_for_each(node, &report->tree->nodes)
		view.total_cost += node->depth ? 0 : node->cost;
	memset(align, 'r', number_count);
	align[number_count] = 'l';
	fputc('\n', file);
	columns_print_generated(file, align, report->memory_limit, add_rows, &view);
	if (view.hidden_count) {
		fprintf(file, "Hidden: %s of %s paths, each under %g%% of the tree's ",
			format_count(view.hidden_count).text,
			format_count(report->tree->nodes.nr).text, percent_limit);
		print_escaped(file, report->events[0].name);
		fputs(". --percent-limit 0 shows all.\n", file);
	}
	print_tree_overflow(file, report);
}
