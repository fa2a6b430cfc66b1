// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "host/report_reader/diff_samples.h"
#include "runtime/report/metrics.h"
#include "runtime/report/stats.h"
#include "runtime/report/variables.h"

/* The statistics of one run, in the form that formulas are evaluated on. */
struct run_row {
	struct hit_stats stats;
	struct summary events[PROBESTAT_MAX_COUNTERS];
	struct var_summary vars[PROBESTAT_MAX_VARS];
};

size_t report_get_run_count(const struct report *report)
{
	return report->run.finished_runs ?: 1;
}

size_t report_find_event(const struct report *report, const char *name)
{
	size_t index = 0;

	while (index < report->nr_events && strcmp(report->events[index].name, name) != 0)
		index++;
	return index;
}

bool depends_on_speed(const struct report_event *event)
{
	return event->nanoseconds || strstr(event->name, "cycles");
}

/* Removing the probes' cost can leave the sum of a run negative, which is then taken as 0. */
static u64 scale_value(s64 value, double factor)
{
	if (value < 0)
		return 0;
	return factor == 1 ? value : llround(fmin((double)value * factor, 0x1p62));
}

static void set_run_summary(struct summary *summary, size_t run, const struct hit_stats *all_runs,
			    double factor, bool from_p10)
{
	const s64 *values = summary->runs.items[run].values;
	u64 measured = all_runs->runs.items[run].measured;
	/* The random part of an error is in the spread between runs, which the test allows for. */
	double bias_fraction = 1 - summary->random_fraction, sum_factor = factor;

	if (from_p10 && values[RUN_SUM] > 0 && values[RUN_P10] > 0)
		sum_factor *= (double)values[RUN_P10] * (double)measured / (double)values[RUN_SUM];
	summary->sum = scale_value(values[RUN_SUM], sum_factor);
	summary->total = scale_value(values[RUN_TOTAL], sum_factor);
	summary->self = scale_value(values[RUN_SELF], factor);
	summary->p50 = scale_value(values[RUN_P50], factor);
	summary->p99 = scale_value(values[RUN_P99], factor);
	summary->max = scale_value(values[RUN_MAX], factor);
	summary->min = scale_value(summary->min, factor);
	summary->mean = fmax((double)values[RUN_SUM], 0) * sum_factor / (double)measured;
	summary->error *= bias_fraction;
	summary->call_error *= bias_fraction;
	summary->self_error *= bias_fraction * (double)measured / (double)all_runs->measured;
	summary->total_error *= bias_fraction * (double)measured / (double)all_runs->measured;
}

static void set_run_variable(struct var_summary *var, size_t run, const struct hit_stats *all_runs)
{
	const s64 *values = var->runs.items[run].values;

	var->integers[FORMULA_SUM] = values[RUN_SUM];
	var->integers[FORMULA_P50] = values[RUN_P50];
	var->integers[FORMULA_P99] = values[RUN_P99];
	var->integers[FORMULA_MAX] = values[RUN_MAX];
	/* How many values are null is known only for all runs together. */
	if (var->count != all_runs->measured)
		return;
	var->count = all_runs->runs.items[run].measured;
	var->mean = var_get_statistic(var, FORMULA_SUM) / (double)var->count;
}

/* Returns false if @all_runs lack the values of single runs. */
static bool build_run_row(struct run_row *row, const struct diff_side *side,
			  const struct hit_stats *all_runs, size_t run,
			  const struct sample_query *query)
{
	if (!all_runs->runs.nr || all_runs->vars.nr > ARRAY_SIZE(row->vars))
		return false;
	row->stats = *all_runs;
	row->stats.hits = all_runs->runs.items[run].hits;
	row->stats.measured = all_runs->runs.items[run].measured;
	row->stats.events = row->events;
	row->stats.vars.items = row->vars;
	for (size_t i = 0; i < all_runs->nr_events; i++) {
		const double *slowdowns = side->slowdowns[query->correction][i];

		if (!all_runs->events[i].runs.nr)
			return false;
		row->events[i] = all_runs->events[i];
		set_run_summary(&row->events[i], run, all_runs, slowdowns ? 1 / slowdowns[run] : 1,
				query->from_p10 && depends_on_speed(&side->report->events[i]));
	}
	for (size_t i = 0; i < all_runs->vars.nr; i++) {
		row->vars[i] = all_runs->vars.items[i];
		if (row->vars[i].runs.nr)
			set_run_variable(&row->vars[i], run, all_runs);
	}
	return true;
}

static struct estimate evaluate_metric(const struct formula_row *row, const char *name)
{
	const struct report_metric *metric = report_find_metric(row->report, name);
	struct estimate values[MAX_METRICS];

	stats_evaluate_metrics(row->report, row->probe, row->stats, values);
	return values[metric - row->report->metrics.items];
}

static struct estimate evaluate_query(struct formula_row row, const struct sample_query *query)
{
	static const enum formula_statistic statistics[NR_DIFF_STATISTICS] = {
		[DIFF_MEAN] = FORMULA_MEAN, [DIFF_TOTAL] = FORMULA_TOTAL,
		[DIFF_SELF] = FORMULA_SELF, [DIFF_P50] = FORMULA_P50,
		[DIFF_P99] = FORMULA_P99,   [DIFF_MAX] = FORMULA_MAX,
	};
	struct formula_node node = { .kind = FORMULA_NAME,
				     .statistic = statistics[query->statistic],
				     .name = (char *)query->quantity->name };
	const struct formula formula = { { &node, 1, 1 } };
	struct hit_stats stats = *row.stats;

	if (query->statistic == DIFF_CALLS) {
		node = (struct formula_node){ .kind = FORMULA_CALLS };
	} else if (query->quantity->kind == QUANTITY_METRIC) {
		return evaluate_metric(&row, node.name);
	} else if (is_sum_statistic(query->statistic) && !stats.hits) {
		return (struct estimate){};
	} else if (query->quantity->kind == QUANTITY_VARIABLE) {
		const struct var_summary *var = stats_find_var(&stats, node.name);

		node.kind = FORMULA_VARIABLE;
		if (query->statistic == DIFF_TOTAL)
			node.statistic = FORMULA_SUM;
		/* Its statistics are those of the values that are not null. */
		stats.measured = var && stats.measured ? var->count : 0;
		row.stats = &stats;
	}
	return formula_evaluate(&formula, &row);
}

static void add_sample(struct sample_set *set, struct estimate estimate)
{
	if (isnan(estimate.value))
		return;
	*vec_add(&set->values) = estimate.value;
	set->error = fmax(set->error, estimate_get_error(&estimate));
}

struct sample_set side_get_samples(const struct diff_side *side, const struct report_probe *probe,
				   const struct sample_query *query)
{
	size_t run_count = report_get_run_count(side->report);
	struct formula_row formula_row = { .report = side->report, .probe = probe };
	struct sample_set set = {};
	struct run_row row;

	if (!probe || !is_counted(probe))
		return set;
	for (size_t run = 0; run < run_count; run++) {
		if (build_run_row(&row, side, &probe->stats, run, query)) {
			formula_row.stats = &row.stats;
			add_sample(&set, evaluate_query(formula_row, query));
			continue;
		}
		formula_row.stats = &probe->stats;
		formula_row.run_count = run_count;
		add_sample(&set, evaluate_query(formula_row, query));
		/* A probe without hits had none in each run. */
		if (probe->stats.hits || !side->report->run.reference_ns)
			break;
	}
	samples_sort(&set.values);
	return set;
}

/* Sorts and frees @samples. */
static double take_quantile(sample_list *samples, double fraction)
{
	double quantile;

	samples_sort(samples);
	quantile = samples_get_quantile(samples, fraction);
	free(samples->items);
	return quantile;
}

static double get_reference_quantile(const struct report *report, double fraction)
{
	sample_list times = {};

	for (size_t run = 0; report->run.reference_ns && run < report->run.finished_runs; run++)
		*vec_add(&times) = (double)report->run.reference_ns[run];
	return take_quantile(&times, fraction);
}

/* The rank test passes once most new runs exceed most old ones, so these quantiles cover it. */
double estimate_drift(const struct report *old, const struct report *new)
{
	double drift = get_reference_quantile(new, 0.5) / get_reference_quantile(old, 0.25);

	return isfinite(drift) && drift > 1 ? drift : 1;
}

/* The runs of @event in @probe, or NULL unless the p10 of each is well above its error. */
static const run_summary_list *get_speed_runs(const struct report_probe *probe, size_t event)
{
	const struct summary *summary = probe ? stats_get_summary(&probe->stats, event) : NULL;

	if (!summary || probe->point || !summary->runs.nr)
		return NULL;
	vec_for_each(run, &summary->runs)
		if ((double)run->values[RUN_P10] <=
		    4 * summary->error * (1 - summary->random_fraction))
			return NULL;
	return &summary->runs;
}

static void estimate_row_slowdowns(struct diff_side *const sides[2], const size_t events[2],
				   const struct diff *diff)
{
	VEC(struct {
		const run_summary_list *runs[2];
		double baseline;
	}) rows = {};

	vec_for_each(pair, &diff->pairs) {
		const run_summary_list *old = get_speed_runs(pair->old, events[0]);
		const run_summary_list *new = get_speed_runs(pair->new, events[1]);
		sample_list percentiles = {};

		if (!old || !new)
			continue;
		vec_for_each(run, old)
			*vec_add(&percentiles) = (double)run->values[RUN_P10];
		*vec_add(&rows) = (typeof(*rows.items)){ { old, new },
							 take_quantile(&percentiles, 0.5) };
	}
	for (size_t i = 0; i < 2 && rows.nr >= MIN_SPEED_ROWS; i++) {
		size_t run_count = report_get_run_count(sides[i]->report);
		double *slowdowns = xcalloc(run_count, sizeof(*slowdowns));

		for (size_t run = 0; run < run_count; run++) {
			sample_list ratios = {};

			vec_for_each(row, &rows)
				*vec_add(&ratios) =
					(double)row->runs[i]->items[run].values[RUN_P10] /
					row->baseline;
			slowdowns[run] = take_quantile(&ratios, 0.5);
		}
		sides[i]->slowdowns[SPEED_BY_ROWS][events[i]] = slowdowns;
	}
	free(rows.items);
}

void sides_estimate_slowdowns(struct diff_side *old, struct diff_side *new, const struct diff *diff)
{
	double drift = estimate_drift(old->report, new->report);
	size_t run_count = report_get_run_count(new->report);

	for (size_t event = 0; event < old->report->nr_events; event++) {
		size_t new_event = report_find_event(new->report, old->report->events[event].name);
		double *slowdowns;

		if (!depends_on_speed(&old->report->events[event]))
			continue;
		estimate_row_slowdowns((struct diff_side *[]){ old, new },
				       (size_t[]){ event, new_event }, diff);
		if (drift == 1)
			continue;
		slowdowns = xcalloc(run_count, sizeof(*slowdowns));
		for (size_t run = 0; run < run_count; run++)
			slowdowns[run] = drift;
		new->slowdowns[SPEED_BY_REFERENCE][new_event] = slowdowns;
	}
}

void side_free(struct diff_side *side)
{
	for (size_t correction = 0; correction < NR_SPEED_CORRECTIONS; correction++)
		for (size_t event = 0; event < PROBESTAT_MAX_COUNTERS; event++)
			free(side->slowdowns[correction][event]);
}
