// SPDX-License-Identifier: GPL-2.0
/* --hist: histograms in powers of two. */
#include "lib/columns.h"
#include "runtime/report/groups.h"
#include "runtime/report/histogram.h"
#include "runtime/report/stats.h"
#include "runtime/report/variables.h"

static const char full_bar[] = "########################################";

static void add_bar(struct columns *columns, const struct hist_row *row, u64 max_count,
		    const struct report_event *event)
{
	double length = max_count ?
				(sizeof(full_bar) - 1) * ((double)row->count / (double)max_count) :
				0;

	columns_addf(columns, "  %s", event_format_value(event, (double)row->low).text);
	columns_add(columns, "..");
	columns_add(columns, event_format_value(event, (double)row->high).text);
	columns_add(columns, format_count(row->count).text);
	columns_addf(columns, "%.*s", row->count && length < 1 ? 1 : (int)length, full_bar);
}

static void print_histogram(FILE *file, const char *label, const char *name,
			    const struct summary *summary, const struct report_event *event)
{
	struct columns columns = { .align = "rlrrl" };
	struct hist_row rows[MAX_HIST_ROWS];
	u64 max_count;
	size_t nr = hist_fill(summary, rows, &max_count);

	fputc('\n', file);
	print_escaped(file, label);
	fputs(": ", file);
	print_escaped(file, name);
	fputc('\n', file);
	for (size_t i = 0; i < nr; i++)
		add_bar(&columns, &rows[i], max_count, event);
	columns_print(&columns, file);
}

static void print_stats(FILE *file, const struct report *report, const char *label,
			const struct hit_stats *stats)
{
	const struct report_event plain_count = {};

	for (size_t event = 0; event < stats->nr_events; event++)
		print_histogram(file, label, report->events[event].name, &stats->events[event],
				&report->events[event]);
	vec_for_each(var, &stats->vars) {
		__autofree char *negated = xasprintf("-%s, where %s < 0", var->name, var->name);

		for (size_t i = 0; i < ARRAY_SIZE(var->halves); i++)
			if (var->halves[i].hist.nr)
				print_histogram(file, label, i ? negated : var->name,
						&var->halves[i], &plain_count);
	}
}

void print_histograms(FILE *file, const struct report *report)
{
	__autofree const struct report_probe **probes = sort_probes_by_cost(report, 0);

	for (const struct report_probe **probe = probes; *probe; probe++) {
		print_stats(file, report, (*probe)->name, &(*probe)->stats);
		for_each_group(group, report, *probe) {
			__autofree char *key = format_group_label(report, group);
			__autofree char *label = xasprintf("%s, %s", (*probe)->name, key);

			print_stats(file, report, label, &group->stats);
		}
	}
}
