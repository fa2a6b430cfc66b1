/* SPDX-License-Identifier: GPL-2.0 */
/* Evaluates a formula over one row of a report, in interval arithmetic. */
#pragma once

#include "runtime/expression/formula.h"
#include "runtime/report/report.h"

/* A value, and the range that the error bounds of its operands allow. */
struct estimate {
	double value, low, high; /* NAN if there is no value */
	const char *problem; /* why there is no value, or NULL */
	const char *operand; /* the name that @problem is about, or NULL */
	bool lacks_variable; /* @problem is that the formula does not apply to this probe */
	bool has_noise; /* an operand is under its error bound */
	int degree; /* it grows as this power of the number of calls: 1 for a sum, 0 for a mean */
};

/* A probe's statistics, or those of one of its groups. */
struct formula_row {
	const struct report *report;
	const struct report_probe *probe;
	const struct hit_stats *stats;
	const struct estimate *metrics; /* by index in report->metrics: those that may be named */
	u64 run_count; /* unless 0, sums and calls are divided by it */
};

/* Whether @formula has operands other than numbers and calls. */
bool formula_reads_measurements(const struct formula *formula);
struct estimate formula_evaluate(const struct formula *formula, const struct formula_row *row);
/* The largest distance of the true value from @estimate->value. */
double estimate_get_error(const struct estimate *estimate);
