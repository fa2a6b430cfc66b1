// SPDX-License-Identifier: GPL-2.0
/* stat --lines: source, with the cost of each line beside it. */
#include "lib/columns.h"
#include "lib/source_file.h"
#include "runtime/report/bounds.h"
#include "runtime/report/lines.h"
#include "runtime/report/stats.h"

struct source_listing {
	const struct report *report;
	struct columns columns;
	struct source source;
	double sum; /* of the first event, over the lines */
};

bool is_line_probe(const struct report *report, const struct report_probe *probe)
{
	const char *colon = strrchr(probe->name, ':');

	return report->run.view == VIEW_LINES && probe->source && probe->line && colon &&
	       colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
}

static void add_costs(struct source_listing *listing, const struct report_probe *probe)
{
	const struct report *report = listing->report;
	struct columns *columns = &listing->columns;
	const struct hit_stats *stats = &probe->stats;

	columns_add(columns, format_hits(probe, stats->hits).text);
	for (size_t event = 0; event < report->nr_events; event++) {
		const struct summary *summary = stats_get_summary(stats, event);

		if (!has_sums(summary)) {
			columns_add(columns, "-");
			continue;
		}
		columns_add(columns, format_bounded(&report->events[event], (double)summary->total,
						    summary->total_error)
					     .text);
	}
	if (has_sums(stats_get_summary(stats, 0)) && stats->events->total &&
	    !report->has_sampled_probes)
		columns_add(columns,
			    format_percent((double)stats->events->total / listing->sum).text);
	else
		columns_add(columns, "");
}

/* @probe is NULL for a line without code. */
static void add_line(struct source_listing *listing, u32 line, const struct report_probe *probe)
{
	__autofree char *text = source_read_line(&listing->source, line);

	if (probe) {
		__autofree char *remarks = stats_format_remarks(listing->report, probe,
								&probe->stats);

		if (*remarks)
			append_format(&text, "  ", "[%s]", remarks);
		add_costs(listing, probe);
	}
	columns_skip_to(&listing->columns, listing->report->nr_events + 2);
	columns_addf(&listing->columns, "%u", line);
	columns_add(&listing->columns, text);
}

static int compare_lines(const void *left, const void *right)
{
	const struct report_probe *a = *(void *const *)left, *b = *(void *const *)right;

	return strcmp(a->source, b->source) ?: compare_u64(a->line, b->line) ?: (a > b) - (a < b);
}

static void print_source(FILE *file, const struct report *report,
			 const struct report_probe **probes, size_t nr, const void *)
{
	const char *path = probes[0]->source;
	char align[MAX_COLUMNS] = {};
	struct source_listing listing = { .report = report, .columns.align = align };
	bool readable = source_open(&listing.source, path);

	memset(align, 'r', report->nr_events + 3);
	align[report->nr_events + 3] = 'l';

	columns_add(&listing.columns, "hits");
	for (size_t event = 0; event < report->nr_events; event++)
		columns_add(&listing.columns, report->events[event].name);
	columns_add(&listing.columns, report->nr_events ? "share" : "");
	columns_add(&listing.columns, "line");
	columns_addf(&listing.columns, "%s%s", path, readable ? "" : " (cannot be read)");

	for (size_t i = 0; i < nr; i++) {
		if (has_sums(stats_get_summary(&probes[i]->stats, 0)))
			listing.sum += (double)probes[i]->stats.events->total;
	}
	for (size_t i = 0; i < nr; i++) {
		u32 line = probes[i]->line, gap = i ? line - probes[i - 1]->line : 0;

		if (gap > CONTEXT_LINES + 1) {
			columns_add(&listing.columns, "...");
			columns_end_row(&listing.columns);
			gap = 0;
		}
		while (readable && gap-- > 1)
			add_line(&listing, line - gap, NULL);
		add_line(&listing, line, probes[i]);
	}
	fputc('\n', file);
	columns_print(&listing.columns, file);
	source_close(&listing.source);
}

void print_source_files(FILE *file, const struct report *report, source_printer *print,
			const void *context)
{
	__autofree const struct report_probe **probes = xcalloc(report->probes.nr, sizeof(void *));
	size_t nr = 0;

	vec_for_each(probe, &report->probes) {
		if (is_line_probe(report, probe))
			probes[nr++] = probe;
	}
	qsort(probes, nr, sizeof(void *), compare_lines);
	for (size_t first = 0, end = 0; first < nr; first = end) {
		while (end < nr && !strcmp(probes[first]->source, probes[end]->source))
			end++;
		print(file, report, probes + first, end - first, context);
	}
}

void print_lines(FILE *file, const struct report *report)
{
	print_source_files(file, report, print_source, NULL);
}
