// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <sys/param.h>

#include "runtime/report/coverage.h"
#include "runtime/report/evaluate.h"
#include "runtime/report/metrics.h"
#include "runtime/report/stats.h"
#include "runtime/report/variables.h"

static struct estimate make_exact(double value, int degree)
{
	return (struct estimate){ value, value, value, .degree = degree };
}

/* Reduces the sum @estimate to that of an average run. */
static struct estimate divide_by_runs(struct estimate estimate, const struct formula_row *row)
{
	double run_count = estimate.degree && row->run_count ? (double)row->run_count : 1;

	estimate.value /= run_count;
	estimate.low /= run_count;
	estimate.high /= run_count;
	return estimate;
}

static struct estimate make_unknown(const char *operand, const char *problem)
{
	return (struct estimate){ NAN, NAN, NAN, .problem = problem, .operand = operand };
}

/*
 * A percentile of @count values from @min to @max is the middle of a histogram bucket, unless it is
 * the first or last of them.  Widens @estimate to that bucket.
 */
static void widen_percentile(struct estimate *estimate, enum formula_statistic statistic, u64 count,
			     double min, double max)
{
	double magnitude = fabs(estimate->value), width = 1, low, high;

	if ((statistic != FORMULA_P50 || count <= 2) && (statistic != FORMULA_P99 || count < 100))
		return;
	while (magnitude >= width * (2 << PROBESTAT_BUCKET_BITS))
		width *= 2;
	low = (unsigned int)(magnitude / width) * width;
	high = low + width - 1;
	estimate->low = MAX(estimate->value < 0 ? -high : low, min);
	estimate->high = MIN(estimate->value < 0 ? -low : high, max);
}

static struct estimate read_variable(const struct formula_node *node, const struct hit_stats *stats)
{
	const struct var_summary *var = stats_find_var(stats, node->name);
	struct estimate estimate;

	if (!var) {
		estimate = make_unknown(node->name, "has no value in this probe");
		estimate.lacks_variable = true;
		return estimate;
	}
	if (var->count != stats->measured)
		return make_unknown(node->name, "is null in some measured calls");
	estimate = make_exact(var_get_statistic(var, node->statistic),
			      node->statistic == FORMULA_SUM);
	if (isnan(estimate.value))
		return make_unknown(node->name, "has a sum beyond 64 bits");
	widen_percentile(&estimate, node->statistic, var->count,
			 var_get_statistic(var, FORMULA_MIN), var_get_statistic(var, FORMULA_MAX));
	return estimate;
}

static struct estimate read_event(const struct formula_node *node, const struct formula_row *row,
				  size_t event)
{
	const struct summary *summary = &row->stats->events[event];
	const double values[NR_FORMULA_STATISTICS] = {
		[FORMULA_SUM] = has_sums(summary) ? (double)summary->sum : NAN,
		[FORMULA_SELF] = has_self(row->report, summary) ? (double)summary->self : NAN,
		[FORMULA_TOTAL] = has_sums(summary) ? (double)summary->total : NAN,
		[FORMULA_MIN] = summary->has_min ? (double)summary->min : NAN,
		[FORMULA_MAX] = summary->has_max ? (double)summary->max : NAN,
		[FORMULA_P50] = (double)summary->p50,
		[FORMULA_P99] = (double)summary->p99,
		[FORMULA_MEAN] = summary->mean,
	};
	bool is_sum = node->statistic == FORMULA_SUM || node->statistic >= FORMULA_SELF;
	struct estimate estimate = make_exact(values[node->statistic], is_sum);
	const double errors[NR_FORMULA_STATISTICS] = {
		[FORMULA_SUM] = summary->error * (double)row->stats->measured,
		[FORMULA_SELF] = summary->self_error,
		[FORMULA_TOTAL] = summary->total_error,
		[FORMULA_MIN] = summary->call_error,
		[FORMULA_MAX] = summary->call_error,
		[FORMULA_P50] = summary->call_error,
		[FORMULA_P99] = summary->call_error,
		[FORMULA_MEAN] = summary->error,
	};
	double error = errors[node->statistic];

	if (is_sum && row->probe->point)
		return make_unknown(node->name, "has only readings at a point, which have no sum");
	if (isnan(estimate.value))
		return make_unknown(node->name, "lacks that statistic");
	widen_percentile(&estimate, node->statistic, row->stats->measured,
			 summary->has_min ? values[FORMULA_MIN] : 0,
			 summary->has_max ? values[FORMULA_MAX] : INFINITY);
	estimate.has_noise = error > estimate.value;
	estimate.low = MAX(estimate.low - error, 0);
	estimate.high += error;
	return estimate;
}

static struct estimate read_name(const struct formula_node *node, const struct formula_row *row)
{
	const struct report *report = row->report;
	const struct report_metric *metric;

	if (!row->stats->measured)
		return make_unknown(NULL, "no call was measured");
	if (node->kind == FORMULA_VARIABLE)
		return divide_by_runs(read_variable(node, row->stats), row);
	for (size_t event = 0; event < row->stats->nr_events; event++)
		if (!strcmp(report->events[event].name, node->name))
			return divide_by_runs(read_event(node, row, event), row);
	metric = report_find_metric(report, node->name);
	return metric ? row->metrics[metric - report->metrics.items] :
			make_unknown(node->name, "was not measured");
}

static double apply_operator(enum formula_node_kind kind, double a, double b)
{
	switch (kind) {
	case FORMULA_ADD:
		return a + b;
	case FORMULA_SUBTRACT:
		return a - b;
	case FORMULA_MULTIPLY:
		return a * b;
	default:
		return a / b;
	}
}

static struct estimate combine_estimates(enum formula_node_kind kind, const struct estimate *a,
					 const struct estimate *b)
{
	struct estimate result;

	if (a->problem || b->problem)
		return a->problem ? *a : *b;
	if (kind == FORMULA_DIVIDE && b->low <= 0 && b->high >= 0)
		return make_unknown(NULL, b->low == b->high ? "division by zero" :
							      "a divisor is under its error bound");

	/* Adding 0 turns -0 into 0. */
	result = make_exact(apply_operator(kind, a->value, b->value) + 0.0, a->degree ?: b->degree);
	if (kind == FORMULA_MULTIPLY || kind == FORMULA_DIVIDE)
		result.degree = a->degree + (kind == FORMULA_DIVIDE ? -b->degree : b->degree);
	result.has_noise = a->has_noise || b->has_noise;
	/* Each operator is monotonic in each operand, so the extremes are at the corners. */
	for (unsigned int corner = 0; corner < 4; corner++) {
		double value = apply_operator(kind, corner & 1 ? a->high : a->low,
					      corner & 2 ? b->high : b->low);

		result.low = MIN(result.low, value);
		result.high = MAX(result.high, value);
	}
	if (!isfinite(result.high - result.low) || abs(result.degree) > UINT16_MAX)
		return make_unknown(NULL, "the result is too large");
	return result;
}

/* Evaluates the subexpression that ends before *@end, and moves *@end to its start. */
static struct estimate evaluate_nodes(const struct formula_node **end,
				      const struct formula_row *row, u64 calls)
{
	const struct formula_node *node = --*end;
	struct estimate left, right;

	switch (node->kind) {
	case FORMULA_NUMBER:
		return make_exact(node->literal.value, 0);
	case FORMULA_CALLS:
		return divide_by_runs(make_exact((double)calls, 1), row);
	case FORMULA_NAME:
	case FORMULA_VARIABLE:
		return read_name(node, row);
	default:
		right = evaluate_nodes(end, row, calls);
		left = evaluate_nodes(end, row, calls);
		return combine_estimates(node->kind, &left, &right);
	}
}

bool formula_reads_measurements(const struct formula *formula)
{
	return vec_find(node, &formula->nodes, node->name);
}

struct estimate formula_evaluate(const struct formula *formula, const struct formula_row *row)
{
	const struct formula_node *end = formula->nodes.items + formula->nodes.nr;

	if (!is_counted(row->probe))
		return make_unknown(NULL, "the probe was not counted");
	/* Beside a sum, "calls" must be the calls that are in that sum. */
	return evaluate_nodes(&end, row,
			      formula_reads_measurements(formula) ? row->stats->measured :
								    row->stats->hits);
}

double estimate_get_error(const struct estimate *estimate)
{
	return MAX(estimate->high - estimate->value, estimate->value - estimate->low);
}
