// SPDX-License-Identifier: GPL-2.0
/* Pairs the rows of two reports, and finds what the new one failed to measure. */
#include <math.h>
#include <sys/param.h>

#include "host/report_reader/diff_samples.h"
#include "host/report_reader/diff_verdict.h"
#include "host/report_reader/select.h"
#include "runtime/report/metrics.h"
#include "runtime/report/stats.h"
#include "runtime/report/variables.h"

/* The reasons for an unmeasured hit that depend on scheduling, or on when the session ended. */
#define TIMING_REASONS                                                                   \
	(BIT(PROBESTAT_UNFINISHED) | BIT(PROBESTAT_SWITCHED) | BIT(PROBESTAT_MIGRATED) | \
	 BIT(PROBESTAT_MULTIPLEXED) | BIT(PROBESTAT_MAX_CALLS) | BIT(PROBESTAT_MISSED) | \
	 BIT(PROBESTAT_INTERRUPT))
/* A slowdown of the machine by a smaller factor gets no note. */
#define MIN_NOTED_DRIFT 1.02

const char *const diff_statistic_names[NR_DIFF_STATISTICS] = {
	[DIFF_MEAN] = "mean", [DIFF_TOTAL] = "total", [DIFF_SELF] = "self",   [DIFF_P50] = "p50",
	[DIFF_P99] = "p99",   [DIFF_MAX] = "max",     [DIFF_CALLS] = "calls",
};

struct report_pair {
	struct diff *diff;
	const struct report *old, *new;
	/* The events and metrics.  Variables belong to a probe. */
	struct diff_quantity quantities[PROBESTAT_MAX_COUNTERS + MAX_METRICS];
	size_t quantity_count;
};

u32 diff_parse_statistics(const char *list)
{
	__autofree char *copy = xstrdup(list);
	u32 mask = 0;

	for (char *rest = copy; rest;) {
		const char *name = strsep(&rest, ",");
		size_t index = 0;

		while (index < NR_DIFF_STATISTICS && strcmp(name, diff_statistic_names[index]) != 0)
			index++;
		if (index == NR_DIFF_STATISTICS)
			die("--compare takes a list of mean, total, self, p50, p99, "
			    "max and calls, not '%s'",
			    name);
		mask |= BIT(index);
	}
	return mask;
}

static int compare_files(const struct report_probe *a, const struct report_probe *b)
{
	return strcmp(get_basename(a->source ?: ""), get_basename(b->source ?: ""));
}

static int compare_probes(const void *left, const void *right)
{
	const struct report_probe *a = *(void *const *)left, *b = *(void *const *)right;

	return strcmp(a->name, b->name) ?: compare_files(a, b) ?: (a > b) - (a < b);
}

static const struct report_probe **sort_probes_by_name(const struct report *report)
{
	const struct report_probe **probes = sort_probes_by_cost(report, 0);

	qsort(probes, report->probes.nr, sizeof(void *), compare_probes);
	return probes;
}

static bool next_has_same_name(const struct report_probe **probe)
{
	return probe[1] && !strcmp(probe[0]->name, probe[1]->name);
}

static void pair_probes(struct diff *diff, const struct report *old_report,
			const struct report *new_report)
{
	__autofree const struct report_probe **old_probes = sort_probes_by_name(old_report);
	__autofree const struct report_probe **new_probes = sort_probes_by_name(new_report);

	for (const struct report_probe **old = old_probes, **new = new_probes; *old || *new;) {
		int order = *old && *new ? strcmp((*old)->name, (*new)->name) : !*old - !*new;

		/*
		 * A function may move to another file, so compare files only for duplicate names.
		 */
		if (!order && (next_has_same_name(old) || next_has_same_name(new)))
			order = compare_files(*old, *new);
		*vec_add(&diff->pairs) = (struct probe_pair){ order <= 0 ? *old : NULL,
							      order >= 0 ? *new : NULL };
		old += order <= 0;
		new += order >= 0;
	}
}

static void add_events(struct report_pair *pair, const char *new_name)
{
	for (size_t i = 0; i < pair->old->nr_events; i++) {
		const struct report_event *event = &pair->old->events[i];
		size_t new_index = report_find_event(pair->new, event->name);
		double new_factor;

		if (new_index == pair->new->nr_events)
			die("%s has no event '%s'; "
			    "measure it, or choose the events to compare with -e",
			    new_name, event->name);
		new_factor = pair->new->events[new_index].scale.factor;
		if (event->scale.factor && new_factor && event->scale.factor != new_factor)
			die("%s has another scale for '%s', so the counts cannot be compared; "
			    "choose other events with -e",
			    new_name, event->name);
		pair->quantities[pair->quantity_count++] = (struct diff_quantity){
			.name = event->name,
			.scale = event->scale,
			.kind = QUANTITY_EVENT,
			.nanoseconds = event->nanoseconds,
			.exact = event->exact && pair->new->events[new_index].exact,
			.speed_events = depends_on_speed(event) ? BIT(i) : 0,
		};
	}
}

/* Adds to @quantity what it inherits from the events in @metric. */
static void add_metric_operands(const struct report_pair *pair, struct diff_quantity *quantity,
				const struct report_metric *metric)
{
	vec_for_each(node, &metric->formula.nodes) {
		size_t event;

		if (node->kind != FORMULA_NAME)
			continue;
		event = report_find_event(pair->old, node->name);
		if (event == pair->old->nr_events) {
			add_metric_operands(pair, quantity,
					    report_find_metric(pair->old, node->name));
			continue;
		}
		quantity->exact &= pair->quantities[event].exact;
		quantity->speed_events |= pair->quantities[event].speed_events;
	}
}

static void add_metrics(struct report_pair *pair, const char *new_name)
{
	vec_for_each(metric, &pair->old->metrics) {
		const struct report_metric *other = report_find_metric(pair->new, metric->name);
		struct diff_quantity *quantity = &pair->quantities[pair->quantity_count];

		if (!metric->requested)
			continue;
		if (!other || strcmp(other->text, metric->text) != 0)
			die("%s has no metric '%s=%s'; measure both reports with the same -M",
			    new_name, metric->name, metric->text);
		*quantity = (struct diff_quantity){
			.name = metric->name,
			.kind = QUANTITY_METRIC,
			.exact = true,
			.higher_is_better = metric->unit && !strncmp(metric->name, "ipc", 3),
		};
		add_metric_operands(pair, quantity, metric);
		pair->quantity_count++;
	}
}

static void add_entry(struct diff *diff, const struct probe_pair *probes,
		      struct diff_quantity quantity)
{
	*vec_add(&diff->entries) = (struct diff_entry){
		.name = (probes->old ?: probes->new)->name,
		.old = probes->old,
		.new = probes->new,
		.quantity = quantity,
		.gated_mask = quantity.kind == QUANTITY_METRIC ? BIT(DIFF_MEAN) : diff->gated_mask,
	};
}

static bool has_measured_calls(const struct report_probe *probe)
{
	return probe && probe->stats.measured;
}

static void add_entries(struct report_pair *pair, const struct probe_pair *probes)
{
	if (!has_measured_calls(probes->old) && !has_measured_calls(probes->new))
		return;
	for (size_t i = 0; i < pair->quantity_count; i++)
		add_entry(pair->diff, probes, pair->quantities[i]);
	if (probes->old)
		vec_for_each(var, &probes->old->stats.vars)
			add_entry(pair->diff, probes,
				  (struct diff_quantity){ .name = var->name,
							  .kind = QUANTITY_VARIABLE,
							  .exact = true });
}

/* The hits of an average run that are unmeasured because of what the program did. */
static double count_systematic_losses(const struct report *report, const struct hit_stats *stats)
{
	double count = (double)(stats->hits - stats->measured);

	for (size_t i = 0; i < PROBESTAT_NR_REASONS; i++)
		if (TIMING_REASONS & BIT(i))
			count -= (double)stats->unmeasured[i];
	return count / (double)report_get_run_count(report);
}

/* One unmeasured call can hide any cost, so only losses that vary by chance get the limit. */
static bool has_lower_share(const struct report_pair *pair, const struct hit_stats *old,
			    const struct hit_stats *new)
{
	double old_share = (double)old->measured / (double)old->hits;
	double new_share = (double)new->measured / (double)new->hits;

	return new_share < old_share * (1 - pair->diff->limit / 100) ||
	       (new_share < old_share &&
		count_systematic_losses(pair->new, new) > count_systematic_losses(pair->old, old));
}

/* Returns how the new report measured less of @entry than the old one, or NULL. */
static const char *describe_loss(const struct report_pair *pair, const struct diff_entry *entry)
{
	const struct report_probe *new = entry->new;
	const struct diff_change *mean = &entry->changes[DIFF_MEAN];

	if (!has_measured_calls(entry->old))
		return NULL;
	if (!new)
		return "not in the new report";
	if (new->state == PROBE_REFUSED)
		return "refused in the new report";
	if (new->state == PROBE_INCOMPLETE &&
	    (entry->old->state != PROBE_INCOMPLETE || !new->stats.hits))
		return "incomplete in the new report";
	if (new->state == PROBE_NOT_MAPPED)
		return "not mapped in the new report";
	if (!new->stats.hits)
		return new->approximate ?
			       "approximate in the new report: not hit, but may have run" :
			       NULL;
	if (!new->stats.measured)
		return "no hit measured in the new report";
	if (has_lower_share(pair, &entry->old->stats, &new->stats))
		return "the share of measured calls fell";
	return !isnan(mean->old) && isnan(mean->new) ? "no value in the new report" : NULL;
}

static void set_entry_status(const struct report_pair *pair, struct diff_entry *entry)
{
	entry->remark = describe_loss(pair, entry);
	if (entry->remark) {
		entry->status = DIFF_LOST;
		return;
	}
	if (has_measured_calls(entry->old) && !entry->new->stats.hits) {
		entry->remark = entry->new->filtered ? "every hit filtered in the new report" :
						       "not hit in the new report";
		return;
	}
	/* Only a certain 0 is a baseline for a probe that was not measured. */
	if (!has_measured_calls(entry->old) && (!entry->old || entry->old->approximate)) {
		entry->remark = "not measured in the old report";
		return;
	}
	for (size_t statistic = 0; statistic < NR_DIFF_STATISTICS; statistic++)
		if (entry->gated_mask & BIT(statistic))
			entry->status = MAX(entry->status, entry->changes[statistic].status);
	if (entry->status == DIFF_SKIPPED)
		entry->remark = isnan(entry->changes[DIFF_MEAN].old) ?
					"not measured in the old report" :
					"no statistic of --compare is comparable";
}

static void check_run(struct diff *diff, const struct report_run *run, const char *name)
{
	if (run->has_exit_status && run->exit_status)
		append_format(&diff->run_failure, "; ", "the command of %s has exit status %d",
			      name, run->exit_status);
	else if (run->interrupted)
		append_format(&diff->run_failure, "; ", "a run of %s was interrupted", name);
}

static void note_difference(struct diff *diff, const char *subject, const char *old,
			    const char *new)
{
	if (old && new && strcmp(old, new) != 0)
		*vec_add(&diff->notes) = xasprintf("The %s differs: %s -> %s", subject, old, new);
}

static void add_notes(const struct report_pair *pair)
{
	size_t old_runs = report_get_run_count(pair->old),
	       new_runs = report_get_run_count(pair->new);
	double drift = estimate_drift(pair->old, pair->new);
	struct diff *diff = pair->diff;
	bool uses_drift = false;

	note_difference(diff, "kernel", pair->old->environment.kernel,
			pair->new->environment.kernel);
	note_difference(diff, "CPU", pair->old->environment.cpu, pair->new->environment.cpu);
	if (old_runs > 1 || new_runs > 1)
		*vec_add(&diff->notes) =
			xasprintf("Values are per run: the median of %zu old and of %zu new.",
				  old_runs, new_runs);
	for (size_t i = 0; i < pair->quantity_count; i++)
		uses_drift |= pair->quantities[i].speed_events;
	if (uses_drift && drift >= MIN_NOTED_DRIFT)
		*vec_add(&diff->notes) = xasprintf(
			"The machine was %s slower for the new report, which the verdicts allow for.",
			format_percent(drift - 1).text);
	if (diff->required_runs)
		*vec_add(&diff->notes) = xasprintf(
			"Too few runs for a verdict on values that vary: measure both with -r %zu or more.",
			MAX(diff->required_runs, MIN(old_runs, new_runs) + 1));
}

void diff_build(struct diff *diff, const struct saved *old, const struct saved *new)
{
	struct report_pair pair = { .diff = diff,
				    .old = saved_get_single_report(old),
				    .new = saved_get_single_report(new) };
	bool has_verdict = false;

	if (pair.old->raw != pair.new->raw)
		die("only %s was measured with --raw; measure both alike",
		    pair.old->raw ? old->name : new->name);
	diff->shown_mask = diff->gated_mask | DIFF_DEFAULT_STATISTICS | BIT(DIFF_CALLS);
	add_events(&pair, new->name);
	add_metrics(&pair, new->name);
	pair_probes(diff, pair.old, pair.new);
	vec_for_each(probes, &diff->pairs)
		add_entries(&pair, probes);
	diff_judge_changes(diff, pair.old, pair.new);
	vec_for_each(entry, &diff->entries) {
		set_entry_status(&pair, entry);
		diff->failure_count += is_failure(entry);
		has_verdict |= entry->status != DIFF_SKIPPED;
	}

	check_run(diff, &pair.old->run, old->name);
	check_run(diff, &pair.new->run, new->name);
	if (pair.new->run.lost_threads && !pair.old->run.lost_threads)
		append_format(&diff->run_failure, "; ", "%s has threads that were not followed",
			      new->name);
	diff->failure_count += !!diff->run_failure;
	if (!has_verdict && !diff->run_failure)
		die("no probe has a statistic of --compare in both %s and %s, "
		    "so there is nothing to compare",
		    old->name, new->name);
	add_notes(&pair);
}

void diff_free(struct diff *diff)
{
	vec_for_each(note, &diff->notes)
		free(*note);
	free(diff->notes.items);
	free(diff->run_failure);
	free(diff->entries.items);
	free(diff->pairs.items);
	*diff = (struct diff){};
}
