// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "runtime/report/assertion.h"
#include "runtime/report/stats.h"

static bool has_time_literal(const struct formula *formula)
{
	return vec_find(node, &formula->nodes, node->literal.is_time);
}

static bool is_count_event(const struct report *report, const char *name)
{
	for (size_t i = 0; i < report->nr_events; i++)
		if (!strcmp(report->events[i].name, name))
			return !report->events[i].nanoseconds;
	return false;
}

/* Whether @formula names a clock, or a metric or a variable, whose unit is not known. */
static bool may_be_time(const struct report *report, const struct formula *formula)
{
	return vec_find(node, &formula->nodes, node->name && !is_count_event(report, node->name));
}

static bool is_constant(const struct formula *formula)
{
	return !vec_find(node, &formula->nodes, node->name || node->kind == FORMULA_CALLS);
}

/* Probes and events both have colons, but only the separator has a space after it. */
static const char *find_separator(const char *text)
{
	const char *separator = NULL;

	for (const char *at = text; (at = strstr(at, ": ")); at++)
		separator = at;
	if (!separator && strchr(text, ':') == strrchr(text, ':'))
		separator = strchr(text, ':');
	if (!separator || separator == text)
		die("--assert takes 'PROBE: EVENT.STAT <= VALUE',\n"
		    "such as 'parse: instructions.p99 <= 5000', not '%.200s'",
		    text);
	return separator;
}

void assertions_add(assertion_vec *assertions, const struct report *report, const char *text)
{
	const char *separator = find_separator(text);
	struct assertion *assertion = vec_add(assertions);
	struct formula *sides = assertion->sides;
	struct formula_names names;
	struct parser parser;

	assertion->pattern = xstrndup(text, separator - text);
	assertion->condition = separator + 1 + strspn(separator + 1, " ");
	report_get_formula_names(report, &names);
	formula_start_parser(&parser, text, names.items, names.nr);
	parser.scanner.at = assertion->condition;
	formula_parse(&parser, &sides[0]);
	assertion->relation = parser_accept_relation(&parser);
	if (!assertion->relation)
		scan_fail(&parser.scanner, "one of <= < >= > == !=");
	formula_parse(&parser, &sides[1]);
	if (*parser.scanner.at)
		scan_fail(&parser.scanner, "one of + - * / or the end");

	report_check_formula(report, &sides[0], text);
	report_check_formula(report, &sides[1], text);
	if (is_constant(&sides[0]) && is_constant(&sides[1]))
		die("--assert '%.200s' compares two constants;\n"
		    "name an event, a metric, a variable or calls",
		    text);
	if ((has_time_literal(&sides[0]) || has_time_literal(&sides[1])) &&
	    !may_be_time(report, &sides[0]) && !may_be_time(report, &sides[1]))
		die("--assert '%.200s' compares a count with a time;\n"
		    "drop the unit, or name a clock",
		    text);
}

void assertions_free(assertion_vec *assertions)
{
	vec_for_each(assertion, assertions) {
		free(assertion->pattern);
		formula_free(&assertion->sides[0]);
		formula_free(&assertion->sides[1]);
	}
	free(assertions->items);
}

/* Why no assertion can hold for @report, or NULL. */
static const char *get_run_failure(const struct report *report)
{
	const struct report_run *run = &report->run;

	if (run->has_exit_status && run->exit_status)
		return "the command failed";
	if (run->interrupted || run->finished_runs < run->requested_runs)
		return "not every run of -r finished";
	return NULL;
}

/* Why the hits of @probe may be fewer than its calls, or NULL. */
static const char *get_hits_shortfall(const struct report *report, const struct report_probe *probe)
{
	if (probe->state != PROBE_ARMED || probe->is_sampled)
		return "the probe was not armed for every call";
	if (report->run.lost_threads || report->run.detached_threads)
		return "some threads were not followed";
	return NULL;
}

/* Why a value of @assertion that grows with the number of calls is not known, or NULL. */
static const char *get_sum_problem(const struct assertion *assertion, const struct formula_row *row)
{
	bool reads_measurements = formula_reads_measurements(&assertion->sides[0]) ||
				  formula_reads_measurements(&assertion->sides[1]);

	if (reads_measurements && row->stats->measured != row->stats->hits)
		return "a sum lacks the calls that were not measured";
	if (!reads_measurements && row->probe->approximate)
		return "the number of calls is approximate";
	return get_hits_shortfall(row->report, row->probe);
}

/* Returns NULL if @relation holds over the whole ranges of @values, and otherwise a verdict. */
static const char *compare_estimates(const struct relation *relation, const struct estimate *values)
{
	const struct estimate *a = &values[relation->swapped], *b = &values[!relation->swapped];
	bool always = a->high < b->low, never = a->low >= b->high;

	if (relation->is_equality) {
		always = a->low == b->high && a->high == b->low;
		never = a->high < b->low || b->high < a->low;
	}
	if (!always && !never)
		return "undecided: the limit is within the error bound";
	return always != relation->inverted ? NULL : "false";
}

/* Returns NULL if @assertion holds for @row, and otherwise why not.  Sets @values. */
static const char *judge_row(const struct assertion *assertion, const struct formula_row *row,
			     struct estimate *values)
{
	const struct relation *relation = assertion->relation;
	const char *problem = get_run_failure(row->report);

	for (size_t i = 0; i < 2; i++) {
		values[i] = formula_evaluate(&assertion->sides[i], row);
		problem = problem ?: values[i].problem ? "no value" : NULL;
	}
	/* "calls == 0" is the only way to accept a probe that did not run. */
	if (!problem && !row->stats->measured &&
	    (row->stats->hits || !relation->is_equality || relation->inverted))
		problem = "no call was measured";
	if (!problem && (values[0].degree || values[1].degree))
		problem = get_sum_problem(assertion, row);
	return problem ?: compare_estimates(relation, values);
}

/* Appends @estimate to *@text, with its range unless it is exact. */
static void append_estimate(char **text, const struct estimate *estimate)
{
	__autofree char *problem = estimate_format_problem(estimate);

	if (estimate->problem)
		append_format(text, "", "unknown (%s)", problem);
	else if (estimate->low == estimate->high)
		append_format(text, "", "%.15g", estimate->value);
	else if (*problem)
		append_format(text, "", "(%.9g to %.9g)", estimate->low, estimate->high);
	else
		append_format(text, "", "%.9g (%.9g to %.9g)", estimate->value, estimate->low,
			      estimate->high);
}

/* The values go in a comment, so that the name of a test is stable. */
static bool check_probe(FILE *file, size_t number, const struct assertion *assertion,
			const struct report *report, const struct report_probe *probe)
{
	struct estimate metrics[MAX_METRICS], values[2];
	const struct formula_row row = { report, probe, &probe->stats, metrics,
					 report->run.finished_runs };
	__autofree char *remarks = stats_format_remarks(report, probe, &probe->stats);
	__autofree char *name = xasprintf("%s: %s", probe->name, assertion->condition);
	__autofree char *comment = NULL;
	const char *verdict;

	for (size_t i = 0; i < report->metrics.nr; i++)
		metrics[i] = formula_evaluate(&report->metrics.items[i].formula, &row);
	verdict = judge_row(assertion, &row, values);

	append_estimate(&comment, &values[0]);
	append_format(&comment, " ", "%s ", assertion->relation->token);
	append_estimate(&comment, &values[1]);
	if (verdict)
		append_format(&comment, ": ", "%s", verdict);
	if (*remarks)
		append_format(&comment, "; ", "%s", remarks);
	fputs("# ", file);
	print_tap_text(file, comment);
	fprintf(file, "\n%sok %zu ", verdict ? "not " : "", number);
	print_tap_text(file, name);
	fputc('\n', file);
	return !verdict;
}

bool assertions_check(FILE *file, const assertion_vec *assertions, const struct report *report)
{
	__autofree char *title = report_format_title(report);
	size_t test_count = 0, number = 0, failure_count = 0;

	vec_for_each(assertion, assertions)
		vec_for_each(probe, &report->probes)
			test_count += is_probe_selected(assertion->pattern, probe->name);
	fprintf(file, "TAP version 13\n1..%zu\n# ", test_count);
	print_tap_text(file, title);
	fputc('\n', file);
	vec_for_each(assertion, assertions)
		vec_for_each(probe, &report->probes)
			if (is_probe_selected(assertion->pattern, probe->name))
				failure_count += !check_probe(file, ++number, assertion, report,
							      probe);
	fprintf(file, "# %zu of %zu failed\n", failure_count, test_count);
	return !failure_count;
}
