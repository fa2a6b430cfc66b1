// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "host/report_reader/html_page.h"
#include "runtime/report/bounds.h"
#include "runtime/report/coverage.h"
#include "runtime/report/stats.h"

void html_print_multiline_text(FILE *file, const char *text)
{
	for (;; text++) {
		size_t length = strcspn(text, "&<>\"'");

		fwrite_unlocked(text, 1, length, file);
		text += length;
		if (!*text)
			return;
		fprintf(file, "&#%d;", *text);
	}
}

void html_print_text(FILE *file, const char *text)
{
	__autofree char *visible = escape_controls(text);

	html_print_multiline_text(file, visible);
}

void html_print_name_cell(FILE *file, const char *text)
{
	fputs("<td class=\"name\">", file);
	html_print_text(file, text);
}

void html_print_number_cell(FILE *file, double value, struct number_text number)
{
	if (isnan(value)) {
		fputs("<td>-", file);
		return;
	}
	fprintf(file, "<td data-v=\"%s\">", format_exact(value).text);
	html_print_multiline_text(file, number.text);
}

struct page_number page_get_statistic(const struct page *page, const struct report_probe *probe,
				      const struct hit_stats *stats, enum page_statistic statistic)
{
	const struct summary *summary = stats_get_summary(stats, page->event);
	struct page_number result = { .value = NAN, .number = { "-" } };
	double error;

	if (!summary || (statistic >= PAGE_TOTAL && (probe->point || !has_sums(summary))))
		return result;
	if (statistic == PAGE_SELF && !has_self(page->report, summary))
		return result;
	result.value = (double[]){
		[PAGE_MEAN] = summary->mean,
		[PAGE_P50] = (double)summary->p50,
		[PAGE_P99] = (double)summary->p99,
		[PAGE_MIN] = summary->has_min ? (double)summary->min : NAN,
		[PAGE_MAX] = summary->has_max ? (double)summary->max : NAN,
		[PAGE_TOTAL] = (double)summary->total,
		[PAGE_SELF] = (double)summary->self,
		[PAGE_SUM] = (double)summary->sum,
	}[statistic];
	error = (double[]){
		[PAGE_MEAN] = summary->error,
		[PAGE_P50... PAGE_MAX] = summary->call_error,
		[PAGE_TOTAL] = summary->total_error,
		[PAGE_SELF] = summary->self_error,
		[PAGE_SUM] = summary->error * (double)stats->measured,
	}[statistic];
	result.number = format_bounded(&page->report->events[page->event], result.value, error);
	result.is_limit = *result.number.text == '<';
	return result;
}

void html_print_statistic_cell(const struct page *page, const struct report_probe *probe,
			       const struct hit_stats *stats, enum page_statistic statistic)
{
	struct page_number cell = page_get_statistic(page, probe, stats, statistic);

	html_print_number_cell(page->file, cell.value, cell.number);
}
