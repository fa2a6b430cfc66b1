// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <sys/param.h>

#include "runtime/report/accumulator.h"
#include "runtime/report/rows.h"
#include "runtime/report/runs.h"
#include "runtime/report/variables.h"
#include "runtime/session/items.h"

const char *const run_statistic_names[NR_RUN_STATISTICS] = {
	[RUN_SUM] = "sum", [RUN_SELF] = "self", [RUN_TOTAL] = "total", [RUN_P10] = "p10",
	[RUN_P50] = "p50", [RUN_P99] = "p99",	[RUN_MAX] = "max",
};

/* The lists omit the runs after the probe's last hit. */
struct probe_log {
	struct probestat_row *previous; /* the last reading, or NULL */
	run_counts_list counts;
	/* For each event, and then for each summed variable; NULL before the first hit. */
	run_summary_list *summaries;
	size_t summary_count;
};

static struct probestat_row *copy_row(const struct probestat_row *row)
{
	return memcpy(xcalloc(1, row->item.size), row, row->item.size);
}

/* The buckets of @previous are a subset of those of @summary, in the same order. */
static void subtract_summary(struct probestat_summary *summary,
			     const struct probestat_summary *previous)
{
	struct probestat_bucket *buckets = (void *)(summary + 1);
	const struct probestat_bucket *earlier = get_summary_buckets(previous);
	u64 low = UINT64_MAX, high = 0;

	summary->sum -= previous->sum;
	summary->self -= previous->self;
	summary->total -= previous->total;
	for (u32 i = 0, j = 0; i < summary->nr_buckets; i++) {
		u32 index = buckets[i].index;

		if (j < previous->nr_buckets && earlier[j].index == index)
			buckets[i].count -= earlier[j++].count;
		if (!buckets[i].count)
			continue;
		high = probestat_bucket_low(index) + (1ULL << probestat_bucket_shift(index)) / 2;
		low = MIN(low, high);
	}
	/* An extreme that did not change is known only to the precision of its bucket. */
	if (summary->min == previous->min)
		summary->min = MIN(MAX(low, previous->min), summary->max);
	if (summary->max == previous->max)
		summary->max = MAX(MIN(high, previous->max), summary->min);
}

static void subtract_row(struct probestat_row *row, const struct probestat_row *previous,
			 size_t summary_count)
{
	check_module_data(row_is_complete(row, summary_count));
	row->hits -= previous->hits;
	row->measured -= previous->measured;
	for (size_t i = 0; i < summary_count && previous->measured; i++)
		subtract_summary((void *)get_row_summary(row, i), get_row_summary(previous, i));
}

static void extend_probe_log(struct probe_log *log, size_t run_count)
{
	while (log->counts.nr < run_count) {
		vec_add(&log->counts);
		for (size_t i = 0; i < log->summary_count; i++)
			vec_add(&log->summaries[i]);
	}
}

static void add_probe_run(struct probe_log *log, const struct probestat_row *row, size_t run,
			  const struct report_input *input)
{
	const struct plan_probe *probe = &input->plan->probes.items[row->probe];
	size_t event_count = input->nr_events;
	size_t summary_count = event_count + __builtin_popcount(probe->def.summed_vars);
	__autofree struct probestat_row *difference = copy_row(row);
	struct stats_accumulator accumulator;
	struct hit_stats stats = {};

	if (log->previous)
		subtract_row(difference, log->previous,
			     summary_count + __builtin_popcount(probe->def.signed_vars));
	free(log->previous);
	log->previous = copy_row(row);
	accumulator_start(&accumulator, &stats, event_count);
	accumulator_select_vars(&accumulator, probe);
	accumulator_add_row(&accumulator, difference);
	accumulator_finish(&accumulator, NULL);

	log->summaries = log->summaries ?: xcalloc(summary_count, sizeof(*log->summaries));
	log->summary_count = summary_count;
	extend_probe_log(log, run + 1);
	log->counts.items[run] = (struct run_counts){ stats.hits, stats.measured };
	for (size_t event = 0; event < stats.nr_events; event++) {
		const struct summary *summary = &stats.events[event];

		log->summaries[event].items[run] = (struct run_summary){ {
			[RUN_SUM] = summary->sum,
			[RUN_SELF] = summary->self,
			[RUN_TOTAL] = summary->total,
			[RUN_P10] = summary->p10,
			[RUN_P50] = summary->p50,
			[RUN_P99] = summary->p99,
			[RUN_MAX] = summary->max,
		} };
	}
	for (size_t i = 0; i < stats.vars.nr; i++) {
		const u64 *integers = stats.vars.items[i].integers;

		log->summaries[event_count + i].items[run] = (struct run_summary){ {
			[RUN_SUM] = integers[FORMULA_SUM],
			[RUN_P50] = integers[FORMULA_P50],
			[RUN_P99] = integers[FORMULA_P99],
			[RUN_MAX] = integers[FORMULA_MAX],
		} };
	}
	free_stats(&stats);
}

void run_log_add(struct run_log *log, const struct report_input *input)
{
	struct row_reader reader = { .input = input };
	const struct probestat_row *row;

	log->probe_count = input->plan->probes.nr;
	log->probes = log->probes ?: xcalloc(log->probe_count, sizeof(*log->probes));
	row_reader_start(&reader, (struct probestat_rows){ .kind = PROBESTAT_ROWS_TOTALS });
	while ((row = row_reader_next_row(&reader))) {
		check_module_data(row->probe < log->probe_count);
		add_probe_run(&log->probes[row->probe], row, log->run_count, input);
	}
	free(reader.buffer);
	log->run_count++;
}

void run_log_move_to_report(struct run_log *log, struct report *report)
{
	for (size_t i = 0; i < log->probe_count; i++) {
		struct hit_stats *stats = &report->probes.items[i].stats;
		struct probe_log *probe = &log->probes[i];

		if (probe->previous)
			extend_probe_log(probe, log->run_count);
		stats->runs = probe->counts;
		for (size_t j = 0; j < probe->summary_count; j++) {
			if (!stats->measured)
				free(probe->summaries[j].items);
			else if (j < stats->nr_events)
				stats->events[j].runs = probe->summaries[j];
			else
				stats->vars.items[j - stats->nr_events].runs = probe->summaries[j];
		}
		free(probe->summaries);
		free(probe->previous);
	}
	free(log->probes);
	*log = (struct run_log){};
}

void print_json_repeat(struct json_writer *json, const struct report_run *run)
{
	if (!run->requested_runs)
		return;
	json_begin_object(json, "repeat");
	json_write_u64(json, "requested", run->requested_runs);
	json_write_u64(json, "finished", run->finished_runs);
	json_write_bool(json, "interrupted", run->interrupted);
	if (run->reference_ns) {
		json_begin_array(json, "reference_ns");
		for (size_t i = 0; i < run->finished_runs; i++)
			json_write_u64(json, NULL, run->reference_ns[i]);
		json_end_array(json);
	}
	json_end_object(json);
}

void print_json_run_counts(struct json_writer *json, const struct hit_stats *stats)
{
	if (!stats->runs.nr)
		return;
	json_begin_object(json, "per_run");
	for (int measured = 0; measured < 2; measured++) {
		json_begin_array(json, measured ? "measured" : "hits");
		vec_for_each(run, &stats->runs)
			json_write_u64(json, NULL, measured ? run->measured : run->hits);
		json_end_array(json);
	}
	json_end_object(json);
}

static void print_json_statistic(struct json_writer *json, const char *key,
				 const run_summary_list *runs, enum run_statistic statistic,
				 bool is_signed)
{
	json_begin_array(json, key);
	vec_for_each(run, runs) {
		if (is_signed)
			json_write_s64(json, NULL, run->values[statistic]);
		else
			json_write_u64(json, NULL, run->values[statistic]);
	}
	json_end_array(json);
}

void print_json_run_summaries(struct json_writer *json, const run_summary_list *runs,
			      enum run_statistic first, bool is_signed)
{
	if (!runs->nr)
		return;
	print_json_statistic(json, "runs", runs, RUN_SUM, is_signed);
	json_begin_object(json, "per_run");
	for (enum run_statistic i = first; i < NR_RUN_STATISTICS; i++)
		print_json_statistic(json, run_statistic_names[i], runs, i, is_signed);
	json_end_object(json);
}

struct number_text format_run_spread(const struct summary *summary)
{
	double count = (double)summary->runs.nr, mean = 0, squares = 0;
	struct number_text number = {};

	if (summary->runs.nr < 2 || isnan(summary->mean))
		return number;
	vec_for_each(run, &summary->runs)
		mean += (double)run->values[RUN_SUM];
	mean /= count;
	vec_for_each(run, &summary->runs) {
		double deviation = (double)run->values[RUN_SUM] - mean;

		squares += deviation * deviation;
	}
	if (!squares)
		return (struct number_text){ "0" };
	if (mean > 0)
		snprintf(number.text, sizeof(number.text), "+-%.1f%%",
			 100 * sqrt(squares / (count - 1)) / mean);
	return number;
}
