/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics of the numeric variables in a row. */
#pragma once

#include "lib/json_writer.h"
#include "runtime/expression/formula.h"
#include "runtime/report/report.h"

/* One variable, over the measured hits in which it is not null. */
struct var_summary {
	char *name;
	u64 count; /* of values; if 0, the fields below are not set */
	bool is_signed; /* some value is negative, and @integers are in two's complement */
	u64 integers[FORMULA_MEAN]; /* by enum formula_statistic */
	double mean, stddev; /* NAN if the sum is beyond 64 bits, and so not known */
	/* Only the histograms: of the values from 0 up, and of the negative values' magnitudes. */
	struct summary halves[2];
	run_summary_list runs; /* in two's complement; only the sum, and RUN_P50 on */
};

/* The names of the histograms of struct var_summary in JSON. */
extern const char *const var_hist_names[2];

/* NULL if @stats have no variable called @name. */
const struct var_summary *stats_find_var(const struct hit_stats *stats, const char *name);
/* NAN if it is not known.  Here and below, @statistic is at most FORMULA_MEAN. */
double var_get_statistic(const struct var_summary *var, enum formula_statistic statistic);
/* With every digit, for JSON and CSV; empty if it is not known. */
struct number_text var_format_exact(const struct var_summary *var,
				    enum formula_statistic statistic);
struct number_text var_format_amount(const struct var_summary *var,
				     enum formula_statistic statistic);
/* As format_amount() for a count, but @value may be negative. */
struct number_text format_signed_amount(double value);

/* Writes the member "vars", if @stats have any. */
void print_vars_json(struct json_writer *json, const struct hit_stats *stats);
void free_vars(struct hit_stats *stats);
