/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Metrics: named formulas over a row.  A report has their definitions, and a row's values are
 * computed on demand, so any struct hit_stats has them.
 */
#pragma once

#include "lib/json_writer.h"
#include "runtime/report/evaluate.h"

/* At most one is predefined for each event, and they come first. */
#define MAX_USER_METRICS 16
#define MAX_METRICS (PROBESTAT_MAX_COUNTERS + MAX_USER_METRICS)

struct report_metric {
	char *name;
	char *text; /* of @formula */
	struct formula formula;
	bool requested; /* by -M: it has its own line in a table, and diff compares it */
	const char *unit; /* if predefined, what follows its value in the note of @event; or NULL */
	size_t event;
};

/* The events and the metrics of a report, which a formula for it may name. */
struct formula_names {
	const char *items[PROBESTAT_MAX_COUNTERS + MAX_METRICS];
	size_t nr;
};

void report_get_formula_names(const struct report *report, struct formula_names *names);
/* Dies if @formula, whose source is @text, gives a metric of @report a statistic. */
void report_check_formula(const struct report *report, const struct formula *formula,
			  const char *text);

/* Adds the ratios that the events of @report allow.  It must have no metrics yet. */
void report_add_predefined_metrics(struct report *report);
/* @definition is the argument of -M: "NAME=EXPR", or the name of a predefined metric. */
void report_add_metric(struct report *report, const char *definition);
void report_free_metrics(struct report *report);
/* NULL if there is none. */
const struct report_metric *report_find_metric(const struct report *report, const char *name);

/* Evaluates every metric of @report for @stats, which are those of @probe or of a part of it. */
void stats_evaluate_metrics(const struct report *report, const struct report_probe *probe,
			    const struct hit_stats *stats, struct estimate values[MAX_METRICS]);
/* The value to show for @estimate: NAN if it has none, or it or an operand is under its bound. */
double estimate_get_printable(const struct estimate *estimate);
/* That value, with its error bound as in format_bounded(). */
struct number_text estimate_format(const struct estimate *estimate);
/* Why that is NAN, or ""; for the caller to free. */
char *estimate_format_problem(const struct estimate *estimate);
/* The predefined metric of @event, such as "1.52 per cycle", or ""; for the caller to free. */
char *stats_format_ratio(const struct report *report, const struct report_probe *probe,
			 const struct hit_stats *stats, size_t event);

/* These write "metrics" for a report, and that and "metric_errors" for a row, if there are any. */
void print_metric_definitions_json(struct json_writer *json, const struct report *report);
void print_metrics_json(struct json_writer *json, const struct report *report,
			const struct report_probe *probe, const struct hit_stats *stats);
