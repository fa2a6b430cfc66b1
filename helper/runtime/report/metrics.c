// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fnmatch.h>
#include <math.h>

#include "runtime/report/metrics.h"
#include "runtime/report/variables.h"

/* As for events, a smaller bound is not shown. */
#define MAX_HIDDEN_ERROR_PERCENT 5

/*
 * An event gets the first of these whose @base the report has too, with the same modifiers.  A
 * @base that starts with "*" takes the text that the "*" of @event matched.
 */
static const struct predefined_metric {
	const char *event, *base;
	const char *suffix; /* follows the event's name in the metric's; NULL for "ipc" */
	unsigned int scale;
	const char *unit;
} predefined_metrics[] = {
	{ "instructions", "cycles", NULL, 1, " per cycle" },
	{ "instructions", "cpu-cycles", NULL, 1, " per cycle" },
	{ "branch-misses", "branches", "_percent", 100, "% of branches" },
	{ "branch-misses", "branch-instructions", "_percent", 100, "% of branches" },
	{ "cache-misses", "cache-references", "_percent", 100, "% of references" },
	{ "*-load-misses", "*-loads", "_percent", 100, "% of loads" },
	{ "*-store-misses", "*-stores", "_percent", 100, "% of stores" },
	{ "stalled-cycles-*", "cycles", "_percent", 100, "% of cycles" },
	{ "*-misses", "instructions", "_pki", 1000, " per 1,000 instructions" },
};

void report_get_formula_names(const struct report *report, struct formula_names *names)
{
	names->nr = 0;
	for (size_t i = 0; i < report->nr_events; i++)
		names->items[names->nr++] = report->events[i].name;
	vec_for_each(metric, &report->metrics)
		names->items[names->nr++] = metric->name;
}

const struct report_metric *report_find_metric(const struct report *report, const char *name)
{
	return vec_find(metric, &report->metrics, !strcmp(metric->name, name));
}

void report_check_formula(const struct report *report, const struct formula *formula,
			  const char *text)
{
	vec_for_each(node, &formula->nodes)
		if (node->kind == FORMULA_NAME && node->has_statistic &&
		    report_find_metric(report, node->name))
			die("'%.200s': the metric %s has one value for a row; drop the .%s", text,
			    node->name, formula_statistic_names[node->statistic]);
}

static bool is_name_taken(const struct report *report, const char *name)
{
	for (size_t i = 0; i < report->nr_events; i++)
		if (!strcmp(report->events[i].name, name))
			return true;
	return !strcmp(name, "calls") || report_find_metric(report, name);
}

/* Takes ownership of @name and @text. */
static struct report_metric *add_metric(struct report *report, char *name, char *text)
{
	struct report_metric *metric;
	struct formula_names names;
	struct parser parser;

	report_get_formula_names(report, &names);
	metric = vec_add(&report->metrics);
	metric->name = name;
	metric->text = text;
	formula_start_parser(&parser, text, names.items, names.nr);
	formula_parse(&parser, &metric->formula);
	if (*parser.scanner.at)
		scan_fail(&parser.scanner, "one of + - * /");
	report_check_formula(report, &metric->formula, text);
	return metric;
}

/* The modifiers of a hardware event, which counts user mode unless they say otherwise. */
static const char *get_modifiers(const char *name)
{
	return strchr(name, ':') ?: ":u";
}

/* Returns the event of @report that is the base of @predefined for @event, or NULL. */
static const char *find_base(const struct report *report, const struct report_event *event,
			     const struct predefined_metric *predefined)
{
	__autofree char *bare_name = xstrndup(event->name, strcspn(event->name, ":"));
	bool has_stem = *predefined->base == '*';
	__autofree char *base = NULL;

	if (fnmatch(predefined->event, bare_name, 0))
		return NULL;
	base = xasprintf("%.*s%s",
			 has_stem ? (int)(strlen(bare_name) + 1 - strlen(predefined->event)) : 0,
			 bare_name, predefined->base + has_stem);
	for (size_t i = 0; i < report->nr_events; i++) {
		const char *name = report->events[i].name;

		if (strcspn(name, ":") == strlen(base) && !strncmp(name, base, strlen(base)) &&
		    report->events[i].per_cpu == event->per_cpu &&
		    !strcmp(get_modifiers(name), get_modifiers(event->name)))
			return name;
	}
	return NULL;
}

static void add_predefined_metric(struct report *report, size_t index)
{
	const char *event = report->events[index].name, *modifiers = strchrnul(event, ':');

	for (size_t i = 0; i < ARRAY_SIZE(predefined_metrics); i++) {
		const struct predefined_metric *predefined = &predefined_metrics[i];
		const char *base = find_base(report, &report->events[index], predefined);
		struct report_metric *metric;
		__autofree char *name = NULL;

		if (!base)
			continue;
		name = xasprintf("%.*s%s%s", predefined->suffix ? (int)(modifiers - event) : 0,
				 event, predefined->suffix ?: "ipc", modifiers);
		if (is_name_taken(report, name))
			return;
		metric = add_metric(report, xstrdup(name),
				    xasprintf("%u * %s / %s", predefined->scale, event, base));
		metric->unit = predefined->unit;
		metric->event = index;
		return;
	}
}

void report_add_predefined_metrics(struct report *report)
{
	for (size_t i = 0; i < report->nr_events; i++)
		add_predefined_metric(report, i);
}

static __noreturn void die_undefined_metric(const struct report *report, const char *definition)
{
	char *names = NULL;

	vec_for_each(metric, &report->metrics)
		if (metric->unit)
			append_format(&names, ", ", "%s", metric->name);
	die("-M takes NAME=EXPR, as in -M 'per_byte=instructions/len', not '%.200s';\n"
	    "the predefined metrics of these events are: %s",
	    definition, names ?: "none (ipc needs -e instructions,cycles)");
}

static void free_metric(struct report_metric *metric)
{
	free(metric->name);
	free(metric->text);
	formula_free(&metric->formula);
}

/* Frees the name of @metric for a definition of the user's, unless another metric depends on it. */
static void remove_predefined_metric(struct report *report, struct report_metric *metric)
{
	vec_for_each(other, &report->metrics)
		if (vec_find(node, &other->formula.nodes,
			     node->kind == FORMULA_NAME && !strcmp(node->name, metric->name)))
			return;
	free_metric(metric);
	memmove(metric, metric + 1,
		(report->metrics.items + --report->metrics.nr - metric) * sizeof(*metric));
}

void report_add_metric(struct report *report, const char *definition)
{
	struct report_metric *metric = (void *)report_find_metric(report, definition);
	const char *name_end = definition, *text;
	size_t user_count = 0;
	__autofree char *name = NULL;

	if (metric) {
		metric->requested = true;
		return;
	}
	while (is_name_char(*name_end))
		name_end++;
	text = name_end + strspn(name_end, " ");
	if (name_end == definition || isdigit((u8)*definition) || *text++ != '=')
		die_undefined_metric(report, definition);
	name = xstrndup(definition, name_end - definition);
	text += strspn(text, " ");

	metric = (void *)report_find_metric(report, name);
	/* So that one command line serves for stat and for its saved report. */
	if (metric && !metric->unit && !strcmp(metric->text, text))
		return;
	if (metric && metric->unit)
		remove_predefined_metric(report, metric);
	if (is_name_taken(report, name))
		die("-M: '%s' already names an event, a metric or the calls; choose another name",
		    name);
	vec_for_each(other, &report->metrics)
		user_count += !other->unit;
	if (user_count == MAX_USER_METRICS)
		die("-M: the limit is %d metrics; remove some", MAX_USER_METRICS);
	add_metric(report, xstrdup(name), xstrdup(text))->requested = true;
}

void report_free_metrics(struct report *report)
{
	vec_for_each(metric, &report->metrics)
		free_metric(metric);
	free(report->metrics.items);
	report->metrics = (typeof(report->metrics)){};
}

void stats_evaluate_metrics(const struct report *report, const struct report_probe *probe,
			    const struct hit_stats *stats, struct estimate values[MAX_METRICS])
{
	const struct formula_row row = { report, probe, stats, values, 0 };

	for (size_t i = 0; i < report->metrics.nr; i++)
		values[i] = formula_evaluate(&report->metrics.items[i].formula, &row);
}

double estimate_get_printable(const struct estimate *estimate)
{
	return estimate->has_noise || estimate_get_error(estimate) > fabs(estimate->value) ?
		       NAN :
		       estimate->value;
}

struct number_text estimate_format(const struct estimate *estimate)
{
	double value = estimate_get_printable(estimate);
	double percent = 100 * estimate_get_error(estimate) / fabs(value);
	struct number_text number = format_signed_amount(value);
	size_t length = strlen(number.text);

	if (percent > MAX_HIDDEN_ERROR_PERCENT)
		snprintf(number.text + length, sizeof(number.text) - length, " ±%.0f%%",
			 ceil(percent));
	return number;
}

char *estimate_format_problem(const struct estimate *estimate)
{
	if (estimate->operand)
		return xasprintf("%s %s", estimate->operand, estimate->problem);
	return xstrdup(estimate->problem			       ?:
			       isnan(estimate_get_printable(estimate)) ? "under its error bound" :
									 "");
}

char *stats_format_ratio(const struct report *report, const struct report_probe *probe,
			 const struct hit_stats *stats, size_t event)
{
	const struct formula_row row = { report, probe, stats, NULL, 0 };

	vec_for_each(metric, &report->metrics) {
		struct estimate estimate;

		if (!metric->unit || metric->event != event)
			continue;
		estimate = formula_evaluate(&metric->formula, &row);
		if (!isnan(estimate_get_printable(&estimate)))
			return xasprintf("%.2f%s", estimate.value, metric->unit);
	}
	return xstrdup("");
}

void print_metric_definitions_json(struct json_writer *json, const struct report *report)
{
	if (!report->metrics.nr)
		return;
	json_begin_object(json, "metrics");
	vec_for_each(metric, &report->metrics) {
		json_begin_object(json, metric->name);
		json_write_string(json, "expression", metric->text);
		json_write_bool(json, "predefined", metric->unit);
		json_write_bool(json, "requested", metric->requested);
		json_end_object(json);
	}
	json_end_object(json);
}

void print_metrics_json(struct json_writer *json, const struct report *report,
			const struct report_probe *probe, const struct hit_stats *stats)
{
	struct estimate values[MAX_METRICS];

	if (!report->metrics.nr)
		return;
	stats_evaluate_metrics(report, probe, stats, values);
	for (int errors = 0; errors < 2; errors++) {
		json_begin_object(json, errors ? "metric_errors" : "metrics");
		for (size_t i = 0; i < report->metrics.nr; i++)
			json_write_double(json, report->metrics.items[i].name,
					  errors ? estimate_get_error(&values[i]) :
						   estimate_get_printable(&values[i]));
		json_end_object(json);
	}
}
