/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the HTML page share. */
#pragma once

#include "runtime/report/report.h"

/* The part of the page that shows one event. */
struct page {
	FILE *file;
	const struct report *report;
	size_t event;
};

enum page_statistic {
	PAGE_MEAN,
	PAGE_P50,
	PAGE_P99,
	PAGE_MIN,
	PAGE_MAX,
	PAGE_TOTAL,
	PAGE_SELF,
	PAGE_SUM,
};

struct page_number {
	double value; /* NAN if it is not known */
	bool is_limit; /* @value is under its error bound, so @number is only an upper limit */
	struct number_text number;
};

/* These escape @text for an element or a quoted attribute.  Only the first keeps newlines. */
void html_print_multiline_text(FILE *file, const char *text);
void html_print_text(FILE *file, const char *text);
/* Prints a cell with @text, which is cut off if it is too wide and is whole in the tooltip. */
void html_print_name_cell(FILE *file, const char *text);
/* @value is what the column sorts by; NAN if it is not known. */
void html_print_number_cell(FILE *file, double value, struct number_text number);
/* @statistic of the page's event in @stats, which are those of @probe or of a part of it. */
struct page_number page_get_statistic(const struct page *page, const struct report_probe *probe,
				      const struct hit_stats *stats, enum page_statistic statistic);
void html_print_statistic_cell(const struct page *page, const struct report_probe *probe,
			       const struct hit_stats *stats, enum page_statistic statistic);
