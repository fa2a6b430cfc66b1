// SPDX-License-Identifier: GPL-2.0
/* Selects events and reports from a saved file. */
#include "host/report_reader/select.h"
#include "runtime/report/metrics.h"
#include "runtime/report/slowest.h"
#include "runtime/report/tree.h"

struct selection {
	size_t nr;
	size_t events[PROBESTAT_MAX_COUNTERS];
	u32 mask;
};

/* The event that @list starts with.  Its name may have commas of its own. */
static size_t match_first_event(const struct report *report, const char *list, const char *file)
{
	size_t found = 0, longest = 0;
	char *names = NULL;

	for (size_t i = 0; i < report->nr_events; i++) {
		size_t length = strlen(report->events[i].name);

		if (length > longest && !strncmp(list, report->events[i].name, length) &&
		    (list[length] == ',' || !list[length])) {
			found = i;
			longest = length;
		}
	}
	if (longest)
		return found;
	for (size_t i = 0; i < report->nr_events; i++)
		append_format(&names, ", ", "%s", report->events[i].name);
	die("%s has no event '%.*s'; it has %s", file, (int)strcspn(list, ","), list,
	    names ?: "none");
}

static void select_stats(struct hit_stats *stats, const struct selection *selection)
{
	struct summary *all = stats->events;

	if (!stats->nr_events)
		return;
	stats->events = xcalloc(selection->nr, sizeof(*all));
	for (size_t i = 0; i < selection->nr; i++)
		stats->events[i] = all[selection->events[i]];
	for (size_t i = 0; i < stats->nr_events; i++) {
		if (!(selection->mask & BIT(i)))
			free_summary(&all[i]);
	}
	stats->nr_events = selection->nr;
	free(all);
}

static void select_values(struct slow_call *call, const struct selection *selection)
{
	const struct slow_call all = *call;

	for (size_t i = 0; i < selection->nr; i++)
		call->values[i] = all.values[selection->events[i]];
}

static bool has_operands(const struct report *report, const struct formula *formula)
{
	struct formula_names names;

	report_get_formula_names(report, &names);
	vec_for_each(node, &formula->nodes) {
		bool found = node->kind != FORMULA_NAME;

		for (size_t i = 0; i < names.nr && !found; i++)
			found = !strcmp(names.items[i], node->name);
		if (!found)
			return false;
	}
	return true;
}

/* Keeps the metrics that need only the events which @report still has. */
static void select_metrics(struct report *report)
{
	struct report old = { .metrics = report->metrics };

	report->metrics = (typeof(report->metrics)){};
	report_add_predefined_metrics(report);
	vec_for_each(metric, &old.metrics) {
		__autofree char *definition = xasprintf("%s=%s", metric->name, metric->text);

		if (metric->requested && has_operands(report, &metric->formula))
			report_add_metric(report, metric->unit ? metric->name : definition);
	}
	report_free_metrics(&old);
}

static void select_events(struct report *report, const char *list, const char *file)
{
	struct selection selection = {};
	struct report all = *report;

	do {
		size_t event = match_first_event(report, list, file);

		if (!(selection.mask & BIT(event)))
			selection.events[selection.nr++] = event;
		selection.mask |= BIT(event);
		list += strlen(report->events[event].name);
	} while (*list++);

	for (size_t i = 0; i < all.nr_events; i++) {
		if (i < selection.nr)
			report->events[i] = all.events[selection.events[i]];
		if (!(selection.mask & BIT(i)))
			free((void *)all.events[i].name);
	}
	report->nr_events = selection.nr;
	select_metrics(report);
	vec_for_each(probe, &report->probes) {
		select_stats(&probe->stats, &selection);
		vec_for_each(group, &probe->groups)
			select_stats(&group->stats, &selection);
		vec_for_each(call, &probe->slowest)
			select_values(call, &selection);
	}
	if (!report->tree)
		return;
	vec_for_each(node, &report->tree->nodes)
		select_stats(node->stats, &selection);
	tree_sort(report->tree);
}

void saved_select(struct saved *saved, const char *list)
{
	vec_for_each(report, &saved->reports)
		select_events(report, list, saved->name);
}

const struct report *saved_get_single_report(const struct saved *saved)
{
	if (saved->reports.nr > 1)
		die("%s holds %zu reports, and this takes one; "
		    "save a run without -I, or one line of this file",
		    saved->name, saved->reports.nr);
	return saved->reports.items;
}
