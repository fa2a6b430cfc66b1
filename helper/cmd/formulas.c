// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/formulas.h"
#include "lib/output.h"
#include "lib/suggest.h"
#include "runtime/report/variables.h"

/* The formulas of the command line.  Before a run, @report has only events and metrics. */
struct formulas {
	struct report report;
	assertion_vec assertions;
};

void formulas_add_metrics(struct report *report, const struct options *options)
{
	vec_for_each(definition, &options->metrics)
		report_add_metric(report, *definition);
}

static void parse_assertions(assertion_vec *assertions, const struct report *report,
			     const struct options *options)
{
	vec_for_each(text, &options->assertions)
		assertions_add(assertions, report, *text);
}

static void add_event(struct report *report, const char *name, bool nanoseconds, bool per_cpu)
{
	report->events[report->nr_events++] = (struct report_event){ .name = xstrdup(name),
								     .nanoseconds = nanoseconds,
								     .per_cpu = per_cpu };
}

static void parse_formulas(struct formulas *formulas, const struct options *options,
			   const struct counters *counters)
{
	struct report *report = &formulas->report;
	static struct counters requested;

	if (!counters && !requested.nr)
		vec_for_each(list, &options->events)
			events_parse(&requested, list->text, list->per_cpu);
	counters = counters ?: &requested;
	for (size_t i = 0; i < counters->nr; i++)
		add_event(report, counters->names[i], counters->units[i],
			  counters->defs[i].flags & PROBESTAT_COUNTER_PER_CPU);
	/* The machine decides among the default events.  Until then, any may be a clock. */
	for (size_t i = 0; !counters->nr && i < options->event_names.nr; i++)
		add_event(report, options->event_names.items[i], true, false);
	report_add_predefined_metrics(report);
	formulas_add_metrics(report, options);
	parse_assertions(&formulas->assertions, report, options);
}

static void free_formulas(struct formulas *formulas)
{
	report_free(&formulas->report);
	assertions_free(&formulas->assertions);
}

static void visit_formula(const struct formula *formula, const char *pattern,
			  variable_callback *callback, void *context)
{
	/* NOLINTNEXTLINE(*.NullDereference): a vector of metrics that is not empty has items */
	vec_for_each(node, &formula->nodes)
		if (node->kind == FORMULA_VARIABLE)
			callback(context, pattern, node->name);
}

/* Visits the metrics of @report from @first_metric on, and @assertions. */
static void visit_variables(const struct report *report, size_t first_metric,
			    const assertion_vec *assertions, variable_callback *callback,
			    void *context)
{
	for (size_t i = first_metric; i < report->metrics.nr; i++)
		visit_formula(&report->metrics.items[i].formula, NULL, callback, context);
	vec_for_each(assertion, assertions)
		for (size_t i = 0; i < ARRAY_SIZE(assertion->sides); i++)
			visit_formula(&assertion->sides[i], assertion->pattern, callback, context);
}

void formulas_list_variables(const struct options *options, variable_callback *callback,
			     void *context)
{
	struct formulas formulas = {};

	if (!options->metrics.nr && !options->assertions.nr)
		return;
	parse_formulas(&formulas, options, NULL);
	visit_variables(&formulas.report, 0, &formulas.assertions, callback, context);
	free_formulas(&formulas);
}

void sum_variable(struct plan_probe *probe, size_t index, bool required)
{
	static const char *const refusals[] = {
		[VAR_POINTER] = "an address; cast it with :u64",
		[VAR_ENUM] = "an enum; cast it with :s32",
		[VAR_FLOAT] = "floating-point; name an integer",
		[VAR_DOUBLE] = "floating-point; name an integer",
		[VAR_STRING] = "a string; name its length",
		[VAR_LOG2] = "a range; drop :log2",
	};
	const struct plan_var *var = &probe->vars.items[index];

	if (!refusals[var->format]) {
		probe->def.summed_vars |= BIT(index);
		probe->def.signed_vars |= (var->format == VAR_SIGNED) << index;
	} else if (required) {
		die("cannot sum the variable '%s' of %s, which is %s,\n"
		    "move it to --by, or use --slowest or trace to see its values",
		    var->name, probe->name, refusals[var->format]);
	}
}

static __noreturn void die_unknown_name(const struct report *report, const char *name,
					const char *remedy)
{
	char *events = NULL;

	for (size_t i = 0; i < report->nr_events; i++)
		append_format(&events, ", ", "%s", report->events[i].name);
	die("'%s' in -M or --assert is not among the events (%s),\nand %s", name, events ?: "none",
	    remedy);
}

static __noreturn void die_no_probe(const char *pattern, struct suggestions *suggestions)
{
	die("--assert: no probe is called '%s'%s\nspell it as the report does, or use a glob",
	    pattern, suggestions_format(suggestions));
}

/* Dies unless each of @assertions selects one of @probes, a vector of elements with a name. */
#define check_patterns(assertions, probes)                                                       \
	vec_for_each(assertion, assertions) {                                                    \
		struct suggestions suggestions = { .input = assertion->pattern };                \
		if (vec_find(probe, probes, is_probe_selected(assertion->pattern, probe->name))) \
			continue;                                                                \
		vec_for_each(probe, probes)                                                      \
			suggestions_add(&suggestions, probe->name);                              \
		die_no_probe(assertion->pattern, &suggestions);                                  \
	}

struct plan_binding {
	struct plan *plan;
	const struct report *report;
	bool is_saved_plan;
	u16 *stored_vars; /* by probe: a bit for each variable that some site gives a value */
};

static void mark_stored_vars(struct plan_binding *binding, u32 probe,
			     struct probestat_program program)
{
	for (u32 i = 0; i < program.count; i++) {
		const struct probestat_fetch *fetch =
			&binding->plan->fetch.items[program.first + i];

		if ((fetch->op == PROBESTAT_FETCH_STORE || fetch->op == PROBESTAT_FETCH_STRING) &&
		    fetch->arg < PROBESTAT_MAX_VARS)
			binding->stored_vars[probe] |= BIT(fetch->arg);
	}
}

static void bind_variable(void *context, const char *pattern, const char *name)
{
	struct plan_binding *binding = context;
	bool is_declared = false, is_stored = false;

	for (size_t i = 0; i < binding->plan->probes.nr; i++) {
		struct plan_probe *probe = &binding->plan->probes.items[i];
		const struct plan_var *var = vec_find(var, &probe->vars, !strcmp(var->name, name));

		if (!var || !is_probe_selected(pattern, probe->name))
			continue;
		is_declared = true;
		if (binding->stored_vars[i] & BIT(var - probe->vars.items)) {
			is_stored = true;
			sum_variable(probe, var - probe->vars.items, true);
		}
	}
	if (!is_declared)
		die_unknown_name(
			binding->report, name,
			binding->is_saved_plan ?
				"the plan lacks it; list it after its probe in plan" :
				"no probe has such a variable; see `probestat list events`");
	if (!is_stored)
		die("'%s' in -M or --assert has no value at any site;\n"
		    "probe a line where `probestat list vars` shows it, or build with -Og",
		    name);
}

void formulas_bind_plan(struct plan *plan, const struct options *options,
			const struct counters *counters)
{
	struct formulas formulas = {};
	struct plan_binding binding = { plan, &formulas.report, options->plan, NULL };

	if (!options->metrics.nr && !options->assertions.nr)
		return;
	parse_formulas(&formulas, options, counters);
	check_patterns(&formulas.assertions, &plan->probes);

	binding.stored_vars = xcalloc(plan->probes.nr + 1, sizeof(*binding.stored_vars));
	for (size_t i = 0; i < plan->probes.nr; i++)
		mark_stored_vars(&binding, i, plan->probes.items[i].def.retval);
	vec_for_each(file, &plan->files)
		vec_for_each(action, &file->actions)
			mark_stored_vars(&binding, action->probe, action->fetch);
	visit_variables(&formulas.report, 0, &formulas.assertions, bind_variable, &binding);
	free(binding.stored_vars);
	free_formulas(&formulas);
}

/* A row without measured calls has no variables, so it shows nothing about @name. */
static void check_saved_variable(void *context, const char *pattern, const char *name)
{
	const struct report *report = context;
	bool is_missing = false;

	vec_for_each(probe, &report->probes) {
		if (!is_probe_selected(pattern, probe->name))
			continue;
		if (stats_find_var(&probe->stats, name))
			return;
		is_missing |= probe->stats.measured > 0;
	}
	if (is_missing)
		die_unknown_name(report, name,
				 "the report has no such variable; give it to `probestat stat`");
}

void formulas_bind_saved(struct report *report, const struct options *options)
{
	assertion_vec assertions = {};
	size_t saved_user_count = 0, first_new;

	vec_for_each(metric, &report->metrics)
		saved_user_count += !metric->unit;
	formulas_add_metrics(report, options);
	/* A new metric can replace a predefined one, so the position is counted afterwards. */
	first_new = saved_user_count;
	vec_for_each(metric, &report->metrics)
		first_new += !!metric->unit;

	parse_assertions(&assertions, report, options);
	check_patterns(&assertions, &report->probes);
	visit_variables(report, first_new, &assertions, check_saved_variable, report);
	assertions_free(&assertions);
}

bool assertions_replace_report(const struct options *options)
{
	return options->assertions.nr && options->format == FORMAT_TEXT;
}

bool formulas_check_assertions(FILE *file, const struct report *report,
			       const struct options *options)
{
	assertion_vec assertions = {};
	bool passed;

	parse_assertions(&assertions, report, options);
	passed = assertions_check(file, &assertions, report);
	assertions_free(&assertions);
	return passed;
}

bool formulas_check_beside_report(const struct report *report, const struct options *options)
{
	struct output *out;
	bool passed;

	if (!options->assertions.nr)
		return true;
	out = output_open(NULL, STDOUT_FILENO);
	passed = formulas_check_assertions(out->file, report, options);
	output_close(out);
	return passed;
}
