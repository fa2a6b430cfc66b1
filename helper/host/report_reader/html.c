// SPDX-License-Identifier: GPL-2.0
#include "host/report_reader/html.h"
#include "host/report_reader/html_slowest.h"
#include "host/report_reader/html_source.h"
#include "host/report_reader/html_table.h"
#include "host/report_reader/html_tree.h"
#include "runtime/report/balance.h"
#include "runtime/report/stats.h"
#include "runtime/report/tree.h"
#include "runtime/report/tree_view.h"

/* No text from a report goes into the style or the scripts. */
static const char page_style[] = {
#embed "page.css" suffix(, 0)
};

static const char page_script[] = {
#embed "page.js" suffix(, 0)
};

static const char tree_script[] = {
#embed "tree.js" suffix(, 0)
};

/* The first line of each embedded file is its SPDX identifier. */
static void print_embedded(FILE *file, const char *element, const char *text)
{
	fprintf(file, "<%s>%s</%s>\n", element, strchr(text, '\n'), element);
}

/* Prints what @print writes to a terminal, in an element that keeps its lines. */
static void print_terminal_text(FILE *file, const struct report *report, const char *class,
				void (*print)(FILE *file, const struct report *report))
{
	__autofree char *text = NULL;
	size_t length;
	FILE *memory = open_memory_stream(&text, &length);

	print(memory, report);
	fclose(memory);
	fprintf(file, "<div class=\"%s\">", class);
	html_print_multiline_text(file, text);
	fputs("</div>\n", file);
}

static void print_head(FILE *file, const struct report *report)
{
	__autofree char *title = report_format_title(report);
	__autofree char *footnotes = report_format_footnotes(report);

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	      "<title>probestat ",
	      file);
	html_print_text(file, title);
	fputs("</title>\n", file);
	print_embedded(file, "style", page_style);
	fputs("<noscript><style>section[hidden] { display: block } "
	      "tr[hidden] { display: table-row }</style></noscript>\n<h1><small>probestat</small> ",
	      file);
	html_print_text(file, title);
	fputs("</h1>\n<p class=\"note\">", file);
	html_print_multiline_text(file, footnotes);
	fputs("</p>\n", file);
}

static void print_navigation(FILE *file, const struct report *report)
{
	fputs("<nav>", file);
	for (size_t i = 0; i < report->nr_events; i++) {
		const struct report_event *event = &report->events[i];

		fprintf(file, "<a href=\"#event%zu\">", i);
		html_print_text(file, event->name);
		if (event->has_total) {
			fputs(" <small title=\"In the whole run\">", file);
			html_print_text(file, event_format_value(event, (double)event->total).text);
			fputs("</small>", file);
		}
		fputs("</a>\n", file);
	}
	fputs("<input type=\"search\" placeholder=\"Search functions\" "
	      "aria-label=\"Search functions\"></nav>\n",
	      file);
}

static void print_event(const struct page *page)
{
	fprintf(page->file, "<section data-hash=\"#event%zu\"%s>\n<noscript><h1>", page->event,
		page->event ? " hidden" : "");
	html_print_text(page->file, page->report->events[page->event].name ?: "hits");
	fputs("</h1></noscript>\n", page->file);
	html_print_source(page);
	html_print_probe_table(page);
	fputs("</section>\n", page->file);
}

void print_html(FILE *file, const struct report *report)
{
	print_head(file, report);
	print_navigation(file, report);
	if (report->run.view == VIEW_BALANCE)
		print_terminal_text(file, report, "code", print_balance);
	if (report->tree) {
		html_print_tree(file, report);
		print_terminal_text(file, report, "note", print_tree_overflow);
	}
	for (size_t event = 0; event < (report->nr_events ?: 1); event++)
		print_event(&(struct page){ file, report, event });
	html_print_variable_table(file, report);
	html_print_slowest(file, report);
	if (report->tree)
		print_embedded(file, "script", tree_script);
	else
		fputs("<p class=\"note\">For a flame graph, measure with --tree.</p>\n", file);
	print_embedded(file, "script", page_script);
	fputs("</html>\n", file);
}
