// SPDX-License-Identifier: GPL-2.0
/*
 * Readers take a function's inclusive cost from the calls to it, if it has any.  So the roots have
 * a caller too, and a recursive call costs nothing, since the outermost call includes it.
 */
#include "host/report_reader/call_graph.h"
#include "host/report_reader/callgrind.h"
#include "lib/columns.h"
#include "runtime/report/tree.h"

static const struct report_probe *get_probe(const struct report *report, u32 index)
{
	static const struct report_probe unknown;

	return index < report->probes.nr ? &report->probes.items[index] : &unknown;
}

/* Prints "FIELD=(ID) NAME".  With the id, a @name that starts with "(" is not taken for one. */
static void print_name(FILE *file, const char *field, u32 index, const char *name)
{
	fprintf(file, "%s=(%u) ", field, index - CALLER_OVERFLOW + 1);
	print_escaped(file, name);
	fputc('\n', file);
}

static void print_function(FILE *file, const struct report *report, u32 index, bool is_callee)
{
	print_name(file, is_callee ? "cfi" : "fl", index,
		   get_probe(report, index)->source ?: "???");
	print_name(file, is_callee ? "cfn" : "fn", index, get_caller_name(report, index));
}

static void print_header(FILE *file, const struct report *report)
{
	fputs("# callgrind format\nversion: 1\ncreator: probestat\n", file);
	if (report->run.target) {
		fputs("cmd: ", file);
		print_escaped(file, report->run.target);
		fputc('\n', file);
	}
	fputs("positions: line\nevents:", file);
	for (size_t event = 0; event < report->nr_events; event++) {
		__autofree char *name = escape_controls(report->events[event].name);

		for (char *c = name; (c = strchr(c, ' '));)
			*c = '_';
		fprintf(file, " %s", name);
	}
	fputs("\nsummary:", file);
	for (size_t event = 0; event < report->nr_events; event++) {
		u64 sum = 0;

		vec_for_each(probe, &report->probes)
			sum += probe->point ? 0 : stats_get_self(&probe->stats, event);
		fprintf(file, " %llu", sum);
	}
	fputc('\n', file);
}

static void print_self_costs(FILE *file, const struct report *report)
{
	vec_for_each(probe, &report->probes) {
		if (probe->point || !probe->stats.hits)
			continue;
		fputc('\n', file);
		print_function(file, report, probe - report->probes.items, false);
		fprintf(file, "%u", probe->line);
		for (size_t event = 0; event < report->nr_events; event++)
			fprintf(file, " %llu", stats_get_self(&probe->stats, event));
		fputc('\n', file);
	}
}

static void print_call(FILE *file, const struct report *report, const struct call_edge *edge)
{
	fputc('\n', file);
	print_function(file, report, edge->key.caller, false);
	print_function(file, report, edge->key.callee, true);
	fprintf(file, "calls=%llu %u\n%u", edge->hits, get_probe(report, edge->key.callee)->line,
		get_probe(report, edge->key.caller)->line);
	for (size_t event = 0; event < report->nr_events; event++)
		fprintf(file, " %llu", edge->costs[event].total);
	fputc('\n', file);
}

void print_callgrind(FILE *file, const struct report *report)
{
	struct call_graph graph;

	call_graph_build(&graph, report);
	print_header(file, report);
	print_self_costs(file, report);
	vec_for_each(edge, &graph.edges)
		print_call(file, report, edge);
	call_graph_free(&graph);
}
