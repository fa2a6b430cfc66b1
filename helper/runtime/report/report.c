// SPDX-License-Identifier: GPL-2.0
#include "lib/columns.h"
#include "runtime/report/balance.h"
#include "runtime/report/csv.h"
#include "runtime/report/histogram.h"
#include "runtime/report/json.h"
#include "runtime/report/keys.h"
#include "runtime/report/lines.h"
#include "runtime/report/metrics.h"
#include "runtime/report/raw_callers.h"
#include "runtime/report/slowest.h"
#include "runtime/report/stats.h"
#include "runtime/report/table.h"
#include "runtime/report/tree.h"
#include "runtime/report/tree_view.h"
#include "runtime/report/variables.h"

void free_summary(struct summary *summary)
{
	free(summary->hist.items);
	free(summary->runs.items);
}

void free_stats(struct hit_stats *stats)
{
	for (size_t i = 0; i < stats->nr_events; i++)
		free_summary(&stats->events[i]);
	free(stats->events);
	free_vars(stats);
	free(stats->runs.items);
}

void free_group(struct report_group *group)
{
	free_keys(group->keys);
	free_stats(&group->stats);
}

void report_free(struct report *report)
{
	vec_for_each(probe, &report->probes) {
		vec_for_each(group, &probe->groups)
			free_group(group);
		free(probe->groups.items);
		free_stats(&probe->stats);
		slowest_free(probe);
		free(probe->name);
		free(probe->source);
		free(probe->reason);
		free(probe->binary);
	}
	free(report->probes.items);
	free(report->slowest_by);
	raw_callers_free(report);
	tree_free(report->tree);
	free(report->run.reference_ns);
	environment_free(&report->environment);
	report_free_metrics(report);
	group_source_free(report->source);
	for (size_t i = 0; i < report->nr_keys; i++)
		free(report->keys[i]);
	for (size_t i = 0; i < report->nr_events; i++)
		free((void *)report->events[i].name);
	free((void *)report->run.target);
	*report = (struct report){};
}

static void print_text(FILE *file, const struct report *report, const struct report_style *style)
{
	__autofree char *title = report_format_title(report);
	__autofree char *footnotes = report_format_footnotes(report);

	if (*title) {
		fputs("\nprobestat: ", file);
		print_escaped(file, title);
		fputc('\n', file);
	}

	print_table(file, report, style->list_all_probes);
	if (report->run.view == VIEW_LINES)
		print_lines(file, report);
	if (report->run.view == VIEW_BALANCE)
		print_balance(file, report);
	if (report->tree)
		print_tree(file, report, style->percent_limit);
	slowest_print_text(file, report);
	if (style->hist)
		print_histograms(file, report);
	if (*footnotes)
		fprintf(file, "\n%s", footnotes);
}

void report_print(FILE *file, const struct report *report, const struct report_style *style)
{
	if (style->format == FORMAT_JSON)
		print_json(file, report);
	else if (style->format == FORMAT_CSV)
		print_csv(file, report, !style->continued);
	else
		print_text(file, report, style);
}
