// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "runtime/report/bounds.h"
#include "runtime/report/coverage.h"
#include "runtime/report/metrics.h"
#include "runtime/report/stats.h"

const char *const probe_state_names[NR_PROBE_STATES] = {
	[PROBE_ARMED] = "armed",	   [PROBE_MAX_CALLS] = "max_calls",
	[PROBE_NOT_MAPPED] = "not_mapped", [PROBE_REFUSED] = "refused",
	[PROBE_INCOMPLETE] = "incomplete",
};

const char *const view_names[NR_VIEWS] = {
	[VIEW_TABLE] = "table",
	[VIEW_LINES] = "lines",
	[VIEW_BALANCE] = "balance",
};

const char *get_reason_name(size_t slot)
{
	static const char *const names[] = { PROBESTAT_REASON_NAMES };

	return slot < ARRAY_SIZE(names) ? names[slot] : "other";
}

int compare_key(const struct report_key *a, const struct report_key *b)
{
	double x = 0, y = 0;

	if (!a->text || !b->text)
		return !a->text - !b->text;
	/* strverscmp() orders only whole numbers without a sign, but those to their last digit. */
	if (a->literal && b->literal && (strpbrk(a->text, "-.e") || strpbrk(b->text, "-.e"))) {
		x = strtod(a->text, NULL);
		y = strtod(b->text, NULL);
	}
	if (x != y)
		return x < y ? -1 : 1;
	return b->literal - a->literal ?: strverscmp(a->text, b->text);
}

int compare_keys(const struct report_key *a, const struct report_key *b)
{
	int order = 0;

	for (size_t i = 0; i < PROBESTAT_MAX_KEYS && !order; i++)
		order = compare_key(&a[i], &b[i]);
	return order;
}

struct report_key copy_key(const struct report_key *key)
{
	return (struct report_key){ xstrdup_or_null(key->text), key->literal };
}

void free_keys(struct report_key *keys)
{
	for (size_t i = 0; i < PROBESTAT_MAX_KEYS; i++)
		free(keys[i].text);
}

bool is_counted(const struct report_probe *probe)
{
	return probe->stats.hits || probe->state == PROBE_ARMED || probe->state == PROBE_MAX_CALLS;
}

const char approximate_legend[] =
	"A count with a ~ is approximate: the source may make more or fewer calls, "
	"even if it is ~0.\n";

static struct number_text add_tilde(struct number_text number)
{
	memmove(number.text + 1, number.text, sizeof(number.text) - 1);
	*number.text = '~';
	return number;
}

struct number_text format_hits(const struct report_probe *probe, u64 hits)
{
	if (!is_counted(probe))
		return (struct number_text){ "-" };
	return probe->approximate ? add_tilde(format_count(hits)) : format_count(hits);
}

const struct summary unknown_summary = { .mean = NAN, .stddev = NAN };

const struct summary *stats_get_summary(const struct hit_stats *stats, size_t event)
{
	return event < stats->nr_events ? &stats->events[event] : NULL;
}

bool has_sums(const struct summary *summary)
{
	return summary && !isnan(summary->mean);
}

int compare_costs(const struct hit_stats *a, const struct hit_stats *b, size_t event)
{
	int order = !a->events - !b->events;

	for (size_t i = event; !order && stats_get_summary(a, i) && stats_get_summary(b, i); i++)
		order = compare_u64(b->events[i].total, a->events[i].total);
	return order ?: compare_u64(b->hits, a->hits);
}

static int compare_probes(const void *left, const void *right, void *event)
{
	const struct report_probe *a = *(void *const *)left, *b = *(void *const *)right;
	int order = a->point - b->point;

	if (!order && !a->point)
		order = compare_costs(&a->stats, &b->stats, *(size_t *)event);
	return order ?: (a > b) - (a < b);
}

const struct report_probe **sort_probes_by_cost(const struct report *report, size_t event)
{
	const struct report_probe **probes = xcalloc(report->probes.nr + 1, sizeof(void *));

	for (size_t i = 0; i < report->probes.nr; i++)
		probes[i] = &report->probes.items[i];
	qsort_r(probes, report->probes.nr, sizeof(void *), compare_probes, &event);
	return probes;
}

double stats_get_share(const struct report *report, const struct report_probe *probe,
		       const struct hit_stats *stats, size_t event)
{
	const struct report_event *run_event = &report->events[event];
	const struct summary *summary = stats_get_summary(stats, event);

	/* A probe that was not always armed measured only some of its calls. */
	if (!has_sums(summary) || probe->point || probe->state != PROBE_ARMED ||
	    probe->is_sampled || !run_event->has_total || !run_event->total)
		return NAN;
	if (is_below_error((double)summary->total, summary->total_error) ||
	    is_below_error((double)run_event->total, run_event->total_error))
		return NAN;
	return (double)summary->total / (double)run_event->total;
}

size_t hist_fill(const struct summary *summary, struct hist_row rows[MAX_HIST_ROWS], u64 *max_count)
{
	size_t nr = 0;

	*max_count = 0;
	vec_for_each(row, &summary->hist) {
		while (nr && nr < MAX_HIST_ROWS && rows[nr - 1].high + 1 < row->low) {
			u64 low = rows[nr - 1].high + 1;

			rows[nr++] = (struct hist_row){ low, 2 * low - 1, 0 };
		}
		if (nr < MAX_HIST_ROWS)
			rows[nr++] = *row;
		if (row->count > *max_count)
			*max_count = row->count;
	}
	return nr;
}

char *stats_format_remarks(const struct report *report, const struct report_probe *probe,
			   const struct hit_stats *stats)
{
	char *text = xstrdup("");

	if (stats->measured != stats->hits)
		append_format(&text, "", "%s measured", format_count(stats->measured).text);
	for (size_t i = 0; i < ARRAY_SIZE(stats->unmeasured); i++) {
		if (stats->unmeasured[i])
			append_format(&text, ", ", "%s %s", format_count(stats->unmeasured[i]).text,
				      get_reason_name(i));
	}
	if (stats != &probe->stats)
		return text;
	if (probe->filtered)
		append_format(&text, "; ", "%s filtered", format_count(probe->filtered).text);
	if (probe->is_sampled)
		append_format(&text, "; ", "coverage %s", format_coverage(probe).text);
	if (probe->state == PROBE_MAX_CALLS)
		append_format(&text, "; ", "stopped by --max-calls %llu", report->max_calls);
	else if (probe->state == PROBE_NOT_MAPPED)
		append_format(&text, "; ", "not mapped: no target loaded %s",
			      probe->binary ?: "this code");
	else if (probe->state == PROBE_REFUSED)
		append_format(&text, "; ", "refused: %s", probe->reason ?: "no reason given");
	else if (probe->state == PROBE_INCOMPLETE)
		append_format(&text, "; ", "incomplete: %s", probe->reason ?: "no reason given");
	return text;
}

char *stats_format_note(const struct report *report, const struct report_probe *probe,
			const struct hit_stats *stats, size_t event, bool with_remarks)
{
	__autofree char *remarks = with_remarks ? stats_format_remarks(report, probe, stats) : NULL;
	char *note = stats_format_ratio(report, probe, stats, event);

	if (remarks && *remarks)
		append_format(&note, "; ", "%s", remarks);
	return note;
}

char *report_format_title(const struct report *report)
{
	const struct report_run *run = &report->run;
	struct number_text elapsed = format_amount((double)run->elapsed_ns, true);
	char *details = NULL, *title = xstrdup(run->target ?: "");

	if (run->interval_ns)
		append_format(&details, "", "the %s up to %.3f s",
			      format_amount((double)run->interval_ns, true).text,
			      (double)run->elapsed_ns / 1e9);
	else if (run->elapsed_ns)
		append_format(&details, "", "%s", elapsed.text);
	if (run->finished_runs < run->requested_runs)
		append_format(&details, ", ", "%llu of %llu runs%s", run->finished_runs,
			      run->requested_runs, run->interrupted ? " and part of another" : "");
	else if (run->requested_runs > 1)
		append_format(&details, ", ", "%llu runs", run->requested_runs);
	if (run->has_exit_status && run->exit_status)
		append_format(&details, ", ", "exit status %d", run->exit_status);
	if (details)
		append_format(&title, " ", "(%s)", details);
	free(details);
	return title;
}

char *report_format_footnotes(const struct report *report)
{
	char *text = xstrdup("");

	append_bounds_footnotes(&text, report);
	vec_for_each(probe, &report->probes) {
		if (probe->approximate && is_counted(probe)) {
			append_format(&text, "", "%s", approximate_legend);
			break;
		}
	}
	if (report->run.finished_runs > 1)
		append_format(&text, "",
			      "Calls and totals are those of all runs together. "
			      "The spread is the standard deviation between runs.\n");
	append_coverage_footnote(&text, report);
	if (report->raw)
		append_format(&text, "", "Raw values: the probes' own cost is in them.\n");
	if (report->run.lost_threads)
		append_format(&text, "",
			      "Threads that could not be followed, and are not counted: %s.\n",
			      format_count(report->run.lost_threads).text);
	if (report->run.detached_threads)
		append_format(
			&text, "",
			"Threads that outlived the command, and whose later calls are not counted: %s.\n",
			format_count(report->run.detached_threads).text);
	return text;
}

char *format_group_label(const struct report *report, const struct report_group *group)
{
	char *text = xstrdup(group->overflow ? "(overflow)" : "");

	for (size_t i = 0; i < report->nr_keys && !group->overflow; i++) {
		const char *value = group->keys[i].text;
		/* A string must not pass for a value that is absent. */
		const char *quote = value && (!*value || !strcmp(value, "null")) ? "\"" : "";
		u64 low;

		append_format(&text, " ", "%s=%s%s%s", report->keys[i], quote, value ?: "null",
			      quote);
		if (value && strstr(report->keys[i], ":log2") && parse_u64(value, &low) && low > 1)
			append_format(&text, "..", "%llu", 2 * low - 1);
	}
	return text;
}
