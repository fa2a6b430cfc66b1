// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <sys/param.h>

#include "host/report_reader/html_table.h"
#include "runtime/report/metrics.h"
#include "runtime/report/stats.h"
#include "runtime/report/variables.h"

/* The height of a histogram's coordinate system. */
#define BAR_HEIGHT 100

/* All histograms of a table cover the same powers of two. */
struct probe_table {
	const struct page *page;
	unsigned int first_bucket;
	unsigned int bucket_count;
	bool has_errors;
};

static unsigned int get_bucket(u64 value)
{
	return value ? 64 - __builtin_clzll(value) : 0;
}

static struct number_text format_page_amount(const struct page *page, double value)
{
	return event_format_value(&page->report->events[page->event], value);
}

/* Sets the fields of @table that follow its page.  A probe's histogram covers its groups'. */
static void scan_probes(struct probe_table *table)
{
	unsigned int first = UINT32_MAX, last = 0;

	vec_for_each(probe, &table->page->report->probes) {
		const struct summary *summary = stats_get_summary(&probe->stats,
								  table->page->event);

		table->has_errors |= summary && summary->error > 0;
		for (size_t i = 0; summary && i < summary->hist.nr; i++) {
			first = MIN(first, get_bucket(summary->hist.items[i].low));
			last = MAX(last, get_bucket(summary->hist.items[i].low));
		}
	}
	table->first_bucket = first;
	table->bucket_count = first <= last ? last - first + 1 : 0;
}

static void print_histogram(const struct probe_table *table, const struct summary *summary)
{
	const struct page *page = table->page;
	u64 max_count = 0;

	fputs("<td>", page->file);
	for (size_t i = 0; summary && i < summary->hist.nr; i++)
		max_count = MAX(max_count, summary->hist.items[i].count);
	if (!max_count)
		return;
	fputs("<span class=\"hist\" title=\"", page->file);
	vec_for_each(row, &summary->hist)
		fprintf(page->file, "%s to %s: %s&#10;",
			format_page_amount(page, (double)row->low).text,
			format_page_amount(page, (double)row->high).text,
			format_count(row->count).text);
	fprintf(page->file,
		"\"><svg viewBox=\"%u 0 %u %d\" preserveAspectRatio=\"none\"><path d=\"",
		table->first_bucket, table->bucket_count, BAR_HEIGHT);
	/* The minimum height keeps a single slow call visible. */
	vec_for_each(row, &summary->hist)
		if (row->count)
			fprintf(page->file, "M%u %dv-%.0fh.9V%dz", get_bucket(row->low), BAR_HEIGHT,
				BAR_HEIGHT * fmax(0.1, (double)row->count / (double)max_count),
				BAR_HEIGHT);
	fputs("\"/></svg></span>", page->file);
}

static void print_metrics(const struct page *page, const struct report_probe *probe,
			  const struct hit_stats *stats)
{
	const struct report *report = page->report;
	struct estimate values[MAX_METRICS];

	if (!vec_find(metric, &report->metrics, metric->requested))
		return;
	stats_evaluate_metrics(report, probe, stats, values);
	for (size_t i = 0; i < report->metrics.nr; i++) {
		double value = estimate_get_printable(&values[i]);
		__autofree char *problem = estimate_format_problem(&values[i]);

		if (!report->metrics.items[i].requested)
			continue;
		if (!isnan(value)) {
			html_print_number_cell(page->file, value, format_signed_amount(value));
			continue;
		}
		fputs("<td title=\"", page->file);
		html_print_text(page->file, problem);
		fputs("\">-", page->file);
	}
}

static void print_stats(const struct probe_table *table, const struct report_probe *probe,
			const struct hit_stats *stats)
{
	const struct page *page = table->page;
	const struct summary *summary = stats_get_summary(stats, page->event);
	__autofree char *note = stats_format_note(page->report, probe, stats, page->event, true);
	double share = summary ? stats_get_share(page->report, probe, stats, page->event) : NAN;
	double error = summary ? summary->error : NAN;
	FILE *file = page->file;

	html_print_number_cell(file, is_counted(probe) ? (double)stats->hits : NAN,
			       format_hits(probe, stats->hits));
	for (enum page_statistic statistic = PAGE_MEAN; statistic <= PAGE_SELF; statistic++) {
		html_print_statistic_cell(page, probe, stats, statistic);
		if (statistic == PAGE_MEAN && table->has_errors)
			html_print_number_cell(file, error, format_page_amount(page, error));
	}
	if (page_get_statistic(page, probe, stats, PAGE_TOTAL).is_limit)
		share = NAN;
	html_print_number_cell(file, share, format_percent(share));
	print_metrics(page, probe, stats);
	print_histogram(table, summary);
	fputs("<td class=\"text\">", file);
	html_print_text(file, note);
	fputs("</tr>\n", file);
}

static void print_probe(const struct probe_table *table, const struct report_probe *probe)
{
	FILE *file = table->page->file;

	fprintf(file, "<tbody class=\"%s\"><tr><td class=\"name\">",
		probe_state_names[probe->state]);
	if (probe->groups.nr)
		fprintf(file,
			"<button class=\"toggle\" aria-expanded=\"false\" aria-label=\"%s groups\">"
			"</button>",
			format_count(probe->groups.nr).text);
	fputs("<span>", file);
	html_print_text(file, probe->name);
	fputs("</span>", file);
	if (probe->source) {
		fputs(" <small>", file);
		html_print_text(file, get_basename(probe->source));
		fprintf(file, ":%u</small>", probe->line);
	}
	if (probe->point)
		fputs(" <small>(point: readings)</small>", file);
	print_stats(table, probe, &probe->stats);
	vec_for_each(group, &probe->groups) {
		__autofree char *label = format_group_label(table->page->report, group);

		fputs("<tr hidden>", file);
		html_print_name_cell(file, label);
		print_stats(table, probe, &group->stats);
	}
	fputs("</tbody>\n", file);
}

static void print_sortable_title(FILE *file, const char *attributes, const char *title)
{
	fprintf(file, "<th%s><button>", attributes);
	html_print_text(file, title);
	fputs("</button>", file);
}

static void print_axis(const struct probe_table *table)
{
	const struct page *page = table->page;
	unsigned int first = table->first_bucket;

	fputs("<th>", page->file);
	if (table->bucket_count)
		fprintf(page->file,
			"<span class=\"axis\"><small>%s</small>log2<small>%s</small></span>",
			format_page_amount(page, first ? ldexp(1, (int)first - 1) : 0).text,
			format_page_amount(page,
					   ldexp(1, (int)(first + table->bucket_count) - 1) - 1)
				.text);
}

static void print_header(const struct probe_table *table)
{
	static const char *const titles[] = {
		[PAGE_MEAN] = "mean", [PAGE_P50] = "p50", [PAGE_P99] = "p99",
		[PAGE_MIN] = "min",   [PAGE_MAX] = "max", [PAGE_TOTAL] = "total",
		[PAGE_SELF] = "self",
	};
	FILE *file = table->page->file;

	fputs("<thead><tr>", file);
	print_sortable_title(file, " class=\"text\"", "probe");
	print_sortable_title(file, "", "calls");
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++) {
		print_sortable_title(file, i == PAGE_TOTAL ? " aria-sort=\"descending\"" : "",
				     titles[i]);
		if (i == PAGE_MEAN && table->has_errors)
			print_sortable_title(file, " title=\"A bound on the error of the mean\"",
					     "error");
	}
	print_sortable_title(file, "", "share");
	vec_for_each(metric, &table->page->report->metrics)
		if (metric->requested)
			print_sortable_title(file, "", metric->name);
	print_axis(table);
	print_sortable_title(file, " class=\"text\"", "notes");
	fputs("</tr></thead>\n", file);
}

void html_print_probe_table(const struct page *page)
{
	__autofree const struct report_probe **probes = sort_probes_by_cost(page->report,
									    page->event);
	struct probe_table table = { .page = page };

	scan_probes(&table);
	fprintf(page->file,
		"<h2>Probes <small>%s</small></h2>\n<div class=\"pane\"><table class=\"probes\">",
		format_count(page->report->probes.nr).text);
	print_header(&table);
	for (size_t i = 0; probes[i]; i++)
		print_probe(&table, probes[i]);
	fputs("</table></div>\n", page->file);
}

void html_print_variable_table(FILE *file, const struct report *report)
{
	static const enum formula_statistic statistics[] = {
		FORMULA_MEAN, FORMULA_P50, FORMULA_P99, FORMULA_MIN, FORMULA_MAX, FORMULA_SUM
	};

	if (!vec_find(probe, &report->probes, probe->stats.vars.nr))
		return;
	fputs("<h2>Variables</h2>\n<div class=\"pane\"><table><thead><tr><th class=\"text\">probe"
	      "<th class=\"text\">variable<th>values<th>mean<th>p50<th>p99<th>min<th>max<th>sum"
	      "</thead>\n",
	      file);
	vec_for_each(probe, &report->probes) {
		vec_for_each(var, &probe->stats.vars) {
			fputs("<tr>", file);
			html_print_name_cell(file, probe->name);
			html_print_name_cell(file, var->name);
			fprintf(file, "<td>%s", format_count(var->count).text);
			for (size_t i = 0; i < ARRAY_SIZE(statistics); i++)
				fprintf(file, "<td>%s", var_format_amount(var, statistics[i]).text);
			fputs("</tr>\n", file);
		}
	}
	fputs("</table></div>\n", file);
}
