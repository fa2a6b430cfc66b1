// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "host/report_reader/html_source.h"
#include "lib/source_file.h"
#include "runtime/report/lines.h"
#include "runtime/report/stats.h"

struct shaded_listing {
	const struct page *page;
	struct source source;
	double sum; /* of the costs of the lines */
	double max;
};

/* 0 unless the total is known, and above its error bound. */
static double get_cost(const struct page *page, const struct report_probe *probe)
{
	struct page_number total = page_get_statistic(page, probe, &probe->stats, PAGE_TOTAL);

	return total.is_limit || isnan(total.value) ? 0 : total.value;
}

/* @probe is NULL for a line without code. */
static void print_line(struct shaded_listing *listing, u32 line, const struct report_probe *probe)
{
	__autofree char *text = source_read_line(&listing->source, line), *remarks = NULL;
	const struct page *page = listing->page;
	FILE *file = page->file;

	if (probe) {
		double cost = get_cost(page, probe);

		fprintf(file, "<tr style=\"--heat:%.3f\"><td>%s", cost ? cost / listing->max : 0,
			format_hits(probe, probe->stats.hits).text);
		html_print_statistic_cell(page, probe, &probe->stats, PAGE_TOTAL);
		fprintf(file, "<td>%s", cost ? format_percent(cost / listing->sum).text : "");
		remarks = stats_format_remarks(page->report, probe, &probe->stats);
	} else {
		fputs("<tr><td><td><td>", file);
	}
	fprintf(file, "<td><small>%u</small><td class=\"code\">", line);
	html_print_text(file, text);
	if (remarks && *remarks) {
		fputs("  <small>", file);
		html_print_text(file, remarks);
		fputs("</small>", file);
	}
	fputs("</tr>\n", file);
}

static void print_file(FILE *file, const struct report *, const struct report_probe **probes,
		       size_t count, const void *page)
{
	struct shaded_listing listing = { .page = page };
	bool readable = source_open(&listing.source, probes[0]->source);

	for (size_t i = 0; i < count; i++) {
		listing.sum += get_cost(listing.page, probes[i]);
		listing.max = fmax(listing.max, get_cost(listing.page, probes[i]));
	}
	fputs("<h2>Source <small>", file);
	html_print_text(file, probes[0]->source);
	fprintf(file,
		"%s</small></h2>\n<div class=\"pane\"><table class=\"source\"><thead><tr><th>hits"
		"<th>total<th>share<th>line<th></thead>\n",
		readable ? "" : " (cannot be read)");
	for (size_t i = 0; i < count; i++) {
		u32 line = probes[i]->line, gap = i ? line - probes[i - 1]->line : 0;

		if (gap > CONTEXT_LINES + 1) {
			fputs("<tr><td><td><td><td>&hellip;<td></tr>\n", file);
			gap = 0;
		}
		while (readable && gap-- > 1)
			print_line(&listing, line - gap, NULL);
		print_line(&listing, line, probes[i]);
	}
	fputs("</table></div>\n", file);
	source_close(&listing.source);
}

void html_print_source(const struct page *page)
{
	print_source_files(page->file, page->report, print_file, page);
}
