// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <sys/param.h>

#include "runtime/report/bounds.h"
#include "runtime/report/stats.h"

/* A bound is shown if it is more than this fraction of its value. */
#define MAX_HIDDEN_ERROR 0.05
/* Above this fraction of a running target's time, the report suggests --max-overhead. */
#define MAX_SILENT_OVERHEAD 0.1

/* The bound on @value, a sum over @span_count spans with @traps traps. */
static double get_error(const struct uncertainty *uncertainty, u64 value, u64 span_count, u64 traps)
{
	double error = uncertainty->per_span * (double)span_count +
		       uncertainty->per_trap * (double)traps;

	/* With nothing removed, the value differs from the truth by a whole number. */
	return uncertainty->only_adds ? MIN(floor(error), (double)value) : error;
}

void event_set_bounds(struct report_event *event, const struct uncertainty *uncertainty, u64 traps,
		      u64 insertions)
{
	event->uncertainty = *uncertainty;
	event->noise_floor = uncertainty->only_adds ? 0 : llround(get_error(uncertainty, 0, 1, 1));
	event->total_error = get_error(uncertainty, event->total, !!traps, traps) +
			     uncertainty->per_insertion * (double)insertions;
	/* Nothing is removed from the total of a CPU, so the hits themselves are in it. */
	if (event->per_cpu)
		event->total_error = 0;
}

/*
 * A self is part of its total, and a total part of its sum.  The larger of each pair has the more
 * traps, and so yields first, as far as its bound allows.
 */
static void order_sums(struct summary *summary, u64 measured)
{
	if (summary->self > summary->total) {
		summary->total = MIN(summary->self, summary->total + (u64)summary->total_error);
		summary->self = summary->total;
	}
	if (summary->total > summary->sum && summary->error) {
		summary->sum = summary->total;
		summary->mean = (double)summary->sum / (double)measured;
	}
}

/* The bound on the part of a mean's error that repeats in every run. */
static double get_bias(const struct uncertainty *uncertainty, const struct hit_stats *stats)
{
	/* The span's own hit is at most two traps. */
	double traps = (double)stats->traps.sum / (double)stats->measured;
	double own_traps = MIN(traps, 2);

	return uncertainty->bias_per_own_trap * own_traps +
	       uncertainty->bias_per_nested_trap * (traps - own_traps);
}

void stats_set_bounds(struct hit_stats *stats, const struct report_event *events)
{
	const struct probestat_trap_counts *traps = &stats->traps;
	u64 count = stats->measured;

	for (size_t i = 0; i < stats->nr_events; i++) {
		const struct uncertainty *uncertainty = &events[i].uncertainty;
		struct summary *summary = &stats->events[i];

		summary->error = get_error(uncertainty, summary->sum, count, traps->sum) /
				 (double)count;
		summary->self_error = get_error(uncertainty, summary->self, count, traps->self);
		summary->total_error = get_error(uncertainty, summary->total, count, traps->total);
		summary->call_error = get_error(uncertainty, summary->max, 1, traps->max);
		if (summary->error && !uncertainty->only_adds)
			summary->random_fraction =
				1 - MIN(get_bias(uncertainty, stats) / summary->error, 1);
		if (has_sums(summary))
			order_sums(summary, count);
	}
}

/* Leaves room for " ±100%" in a struct number_text. */
static char *put_number(char *to, const struct number_text *number)
{
	return mempcpy(to, number->text, strnlen(number->text, NUMBER_SIZE - 9));
}

struct number_text format_bounded(const struct report_event *event, double value, double error)
{
	bool is_limit = is_below_error(value, error);
	struct number_text number, result = {};

	/* Where no cost is removed, as from context switches, a value of 0 has no error. */
	if (!(error > MAX_HIDDEN_ERROR * value) || (!value && !event->noise_floor))
		return event_format_value(event, value);
	/* There the value itself is the upper limit. */
	if (!event->noise_floor && error >= value) {
		number = event_format_value(event, value);
		if (*number.text == '<')
			return number;
		put_number(stpcpy(result.text, "≤"), &number);
		return result;
	}
	number = event_format_value(event, is_limit ? ceil(value + error) : value);
	if (is_limit)
		put_number(stpcpy(result.text, "<"), &number);
	else
		stpcpy(put_u64(stpcpy(put_number(result.text, &number), " ±"),
			       (u8)ceil(100 * error / value)),
		       "%");
	return result;
}

void print_json_bounds(struct json_writer *json, const struct summary *summary)
{
	json_write_double(json, "error", has_sums(summary) ? summary->error : NAN);
	if (!summary || !summary->call_error)
		return;
	json_write_double(json, "self_error", summary->self_error);
	json_write_double(json, "total_error", summary->total_error);
	json_write_double(json, "call_error", summary->call_error);
	if (summary->runs.nr)
		json_write_double(json, "random_fraction", summary->random_fraction);
	if (is_below_error(summary->mean, summary->error))
		json_write_bool(json, "under_noise_floor", true);
}

/* What the means and totals of a report need explained. */
struct bound_kinds {
	bool has_interval;
	bool has_short_span; /* an upper limit that is due to the span's own hit */
	const struct report_probe *nested_probe; /* the first with one that is due to nested hits */
	const struct report_event *nested_event;
};

static void classify_bounds(struct bound_kinds *kinds, const struct report_probe *probe,
			    const struct report_event *event, const struct summary *summary)
{
	if (!has_sums(summary) || !summary->call_error)
		return;
	kinds->has_interval |= summary->call_error > MAX_HIDDEN_ERROR * (double)summary->p50 ||
			       summary->error > MAX_HIDDEN_ERROR * summary->mean ||
			       summary->self_error > MAX_HIDDEN_ERROR * (double)summary->self;
	if (!is_below_error(summary->mean, summary->error) || probe->point)
		return;
	/* The span's own hit is at most two traps. */
	if (summary->error <= 2 * ((double)event->noise_floor + 1)) {
		kinds->has_short_span = true;
	} else if (!kinds->nested_probe) {
		kinds->nested_probe = probe;
		kinds->nested_event = event;
	}
}

static void append_overhead(char **text, const struct report *report)
{
	const struct report_run *run = &report->run;
	u64 elapsed_ns = run->interval_ns ?: run->elapsed_ns;

	if (!run->has_overhead || !run->overhead_ns)
		return;
	append_format(text, "", "The probes added %s to the target's threads.\n",
		      format_amount((double)run->overhead_ns, true).text);
	if (run->attached && !report->max_overhead &&
	    (double)run->overhead_ns > MAX_SILENT_OVERHEAD * (double)elapsed_ns)
		append_format(
			text, "",
			"That is %s of the time measured; --max-overhead 2%% would limit it.\n",
			format_percent((double)run->overhead_ns / (double)elapsed_ns).text);
}

void append_bounds_footnotes(char **text, const struct report *report)
{
	__autofree const struct report_probe **probes = sort_probes_by_cost(report, 0);
	struct bound_kinds kinds = {};

	for (const struct report_probe **probe = probes; *probe; probe++)
		for (size_t i = 0; i < (*probe)->stats.nr_events; i++)
			classify_bounds(&kinds, *probe, &report->events[i],
					&(*probe)->stats.events[i]);
	if (kinds.has_interval)
		append_format(text, "",
			      "± bounds the error left by removing the probes' cost. "
			      "Where it exceeds a value, < gives an upper limit.\n");
	if (kinds.nested_probe && !report->isolated) {
		__autofree char *name = escape_controls(kinds.nested_probe->name);
		__autofree char *event = escape_controls(kinds.nested_event->name);

		append_format(text, "",
			      "Nested probes hide the %s of %s; "
			      "add --isolate to measure each probe with none inside it.\n",
			      event, name);
	} else if (kinds.has_short_span) {
		append_format(text, "",
			      "A span with a < is too short for that event; "
			      "probe its caller, or count instructions.\n");
	}
	append_overhead(text, report);
}
