// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "runtime/report/json.h"
#include "runtime/report/runs.h"
#include "runtime/report/variables.h"

const char *const var_hist_names[2] = { "hist", "negative_hist" };

const struct var_summary *stats_find_var(const struct hit_stats *stats, const char *name)
{
	return vec_find(var, &stats->vars, !strcmp(var->name, name));
}

double var_get_statistic(const struct var_summary *var, enum formula_statistic statistic)
{
	if (!var->count || (statistic == FORMULA_SUM && isnan(var->mean)))
		return NAN;
	if (statistic == FORMULA_MEAN)
		return var->mean;
	return var->is_signed ? (double)(s64)var->integers[statistic] :
				(double)var->integers[statistic];
}

struct number_text var_format_exact(const struct var_summary *var, enum formula_statistic statistic)
{
	struct number_text number = {};

	if (isnan(var_get_statistic(var, statistic)))
		return number;
	if (statistic == FORMULA_MEAN)
		return format_exact(var->mean);
	if (var->is_signed)
		put_s64(number.text, (s64)var->integers[statistic]);
	else
		put_u64(number.text, var->integers[statistic]);
	return number;
}

struct number_text format_signed_amount(double value)
{
	double magnitude = fabs(value);
	struct number_text number = format_amount(magnitude, false);

	if (magnitude > 0 && (magnitude < 0.1 || magnitude >= 1e21))
		snprintf(number.text, sizeof(number.text), "%.3g", magnitude);
	if (value < 0) {
		memmove(number.text + 1, number.text, sizeof(number.text) - 1);
		*number.text = '-';
	}
	return number;
}

struct number_text var_format_amount(const struct var_summary *var,
				     enum formula_statistic statistic)
{
	return format_signed_amount(var_get_statistic(var, statistic));
}

void print_vars_json(struct json_writer *json, const struct hit_stats *stats)
{
	if (!stats->vars.nr)
		return;
	json_begin_object(json, "vars");
	vec_for_each(var, &stats->vars) {
		json_begin_object(json, var->name);
		json_write_u64(json, "count", var->count);
		for (size_t i = 0; i <= FORMULA_MEAN; i++) {
			struct number_text number = var_format_exact(var, i);

			json_write_literal(json, formula_statistic_names[i],
					   *number.text ? number.text : "null");
		}
		json_write_double(json, "stddev", var->count ? var->stddev : NAN);
		if (var->count && !isnan(var->mean))
			print_json_run_summaries(json, &var->runs, RUN_P50, var->is_signed);
		for (size_t i = 0; i <= var->is_signed; i++)
			print_json_hist(json, var_hist_names[i], &var->halves[i]);
		json_end_object(json);
	}
	json_end_object(json);
}

void free_vars(struct hit_stats *stats)
{
	vec_for_each(var, &stats->vars) {
		free(var->name);
		free(var->runs.items);
		free(var->halves[0].hist.items);
		free(var->halves[1].hist.items);
	}
	free(stats->vars.items);
}
