// SPDX-License-Identifier: GPL-2.0
/* A report as CSV: a record for each probe or group, and event.  An unknown value is empty. */
#include <math.h>

#include "runtime/report/coverage.h"
#include "runtime/report/csv.h"
#include "runtime/report/groups.h"
#include "runtime/report/metrics.h"
#include "runtime/report/stats.h"
#include "runtime/report/variables.h"

static void add_text(FILE *file, const char *text)
{
	fputc(',', file);
	if (text)
		print_csv_field(file, text);
}

static void add_u64(FILE *file, bool known, u64 value)
{
	char text[NUMBER_SIZE] = ",";

	if (known)
		put_u64(text + 1, value);
	fputs(text, file);
}

static void add_double(FILE *file, double value)
{
	fprintf(file, ",%s", isfinite(value) ? format_exact(value).text : "");
}

static void add_keys(FILE *file, const struct report *report, const struct report_group *group)
{
	if (!report->nr_keys)
		return;
	add_text(file, !group ? "probe" : group->overflow ? "overflow" : "group");
	for (size_t i = 0; i < report->nr_keys; i++) {
		if (group && group->keys[i].literal)
			fprintf(file, ",%s", group->keys[i].text);
		else
			add_text(file, group ? group->keys[i].text : NULL);
	}
}

static void add_hits(FILE *file, const struct report_probe *probe, const struct hit_stats *stats,
		     u64 null_count)
{
	bool counted = is_counted(probe);
	__autofree char *reasons = NULL;

	add_u64(file, counted, stats->hits);
	add_u64(file, counted, stats->measured - null_count);
	add_u64(file, counted, stats->hits - stats->measured + null_count);
	for (size_t i = 0; i < ARRAY_SIZE(stats->unmeasured); i++) {
		if (stats->unmeasured[i])
			append_format(&reasons, " ", "%s=%llu", get_reason_name(i),
				      stats->unmeasured[i]);
	}
	if (null_count)
		append_format(&reasons, " ", "null=%llu", null_count);
	if (probe->reason)
		append_format(&reasons, "; ", "%s", probe->reason);
	add_text(file, reasons);
}

static void add_event(FILE *file, const struct report *report, const struct report_probe *probe,
		      const struct hit_stats *stats, size_t event)
{
	const struct summary *summary = stats_get_summary(stats, event) ?: &unknown_summary;

	add_text(file, report->events[event].name);
	add_text(file, report->events[event].nanoseconds ? "ns" : "count");
	add_u64(file, has_sums(summary), summary->sum);
	add_u64(file, has_self(report, summary), summary->self);
	add_u64(file, has_sums(summary), summary->total);
	add_u64(file, summary->has_min, summary->min);
	add_u64(file, summary->has_max, summary->max);
	add_double(file, summary->mean);
	add_double(file, summary->stddev);
	add_u64(file, summary != &unknown_summary, summary->p50);
	add_u64(file, summary != &unknown_summary, summary->p99);
	add_double(file, stats_get_share(report, probe, stats, event));
	add_u64(file, true, report->events[event].noise_floor);
}

/* The row of a probe or of one of its groups, which has several records. */
struct csv_row {
	FILE *file;
	const struct report *report;
	const struct report_probe *probe;
	const struct report_group *group;
	const struct hit_stats *stats;
};

/* @null_count of the measured hits are not in this record, because its variable is null. */
static void begin_record(const struct csv_row *row, u64 null_count)
{
	const struct report_probe *probe = row->probe;
	FILE *file = row->file;

	if (row->report->run.interval_ns)
		fprintf(file, "%llu,", row->report->run.elapsed_ns);
	print_csv_field(file, probe->name);
	add_text(file, probe->point ? "point" : "span");
	add_text(file, probe->source ? get_basename(probe->source) : NULL);
	add_u64(file, probe->line, probe->line);
	add_text(file, probe_state_names[probe->state]);
	add_keys(file, row->report, row->group);
	add_hits(file, probe, row->stats, null_count);
}

static bool has_scales(const struct report *report)
{
	for (size_t i = 0; i < report->nr_events; i++)
		if (report->events[i].scale.factor)
			return true;
	return false;
}

/* @event is NULL in the record of a variable or a metric. */
static void end_record(const struct csv_row *row, const struct report_event *event)
{
	const struct summary *summary =
		event ? stats_get_summary(row->stats, event - row->report->events) : NULL;

	fputs(row->probe->approximate ? ",true" : ",false", row->file);
	add_u64(row->file, !row->group && is_counted(row->probe), row->probe->filtered);
	if (row->report->nr_events) {
		add_text(row->file, !event ? NULL : event->exact ? "true" : "false");
		add_double(row->file, has_sums(summary) ? summary->error : NAN);
		add_double(row->file, has_sums(summary) ? summary->self_error : NAN);
		add_double(row->file, has_sums(summary) ? summary->total_error : NAN);
		add_double(row->file, summary ? summary->call_error : NAN);
	}
	if (row->report->max_overhead || row->report->isolated)
		add_double(row->file, probe_get_coverage(row->probe));
	if (has_scales(row->report)) {
		bool is_scaled = event && event->scale.factor;

		add_double(row->file, is_scaled ? event->scale.factor : NAN);
		add_text(row->file, is_scaled ? event->scale.unit : NULL);
	}
	fputc('\n', row->file);
}

/* This and the next function fill the columns of add_event(). */
static void print_var_record(const struct csv_row *row, const struct var_summary *var)
{
	begin_record(row, row->stats->measured - var->count);
	add_text(row->file, var->name);
	fprintf(row->file, ",variable,%s,,,%s,%s,%s", var_format_exact(var, FORMULA_SUM).text,
		var_format_exact(var, FORMULA_MIN).text, var_format_exact(var, FORMULA_MAX).text,
		var_format_exact(var, FORMULA_MEAN).text);
	add_double(row->file, var->count ? var->stddev : NAN);
	fprintf(row->file, ",%s,%s,,", var_format_exact(var, FORMULA_P50).text,
		var_format_exact(var, FORMULA_P99).text);
	end_record(row, NULL);
}

static void print_metric_record(const struct csv_row *row, const struct report_metric *metric,
				const struct estimate *estimate)
{
	begin_record(row, 0);
	add_text(row->file, metric->name);
	fputs(",metric,,,,,", row->file);
	add_double(row->file, estimate_get_printable(estimate));
	fputs(",,,,,", row->file);
	end_record(row, NULL);
}

static void print_records(FILE *file, const struct report *report, const struct report_probe *probe,
			  const struct report_group *group)
{
	const struct csv_row row = { file, report, probe, group,
				     group ? &group->stats : &probe->stats };
	struct estimate metrics[MAX_METRICS];

	for (size_t event = 0; event < (report->nr_events ?: 1); event++) {
		begin_record(&row, 0);
		if (report->nr_events)
			add_event(file, report, probe, row.stats, event);
		end_record(&row, report->nr_events ? &report->events[event] : NULL);
	}
	if (!report->nr_events)
		return;
	vec_for_each(var, &row.stats->vars)
		print_var_record(&row, var);
	stats_evaluate_metrics(report, probe, row.stats, metrics);
	for (size_t i = 0; i < report->metrics.nr; i++)
		if (report->metrics.items[i].requested)
			print_metric_record(&row, &report->metrics.items[i], &metrics[i]);
}

static void print_header(FILE *file, const struct report *report)
{
	fprintf(file, "%sprobe,kind,file,line,status%s",
		report->run.interval_ns ? "elapsed_ns," : "", report->nr_keys ? ",row" : "");
	for (size_t i = 0; i < report->nr_keys; i++)
		add_text(file, report->keys[i]);
	fputs(",hits,measured,unmeasured,reason", file);
	if (report->nr_events)
		fputs(",event,unit,sum,self,total,min,max,mean,stddev,p50,p99,share,noise_floor",
		      file);
	fputs(",approximate,filtered", file);
	fputs(report->nr_events ? ",exact,error,self_error,total_error,call_error" : "", file);
	fputs(report->max_overhead || report->isolated ? ",coverage" : "", file);
	fputs(has_scales(report) ? ",scale,scaled_unit\n" : "\n", file);
}

void print_csv(FILE *file, const struct report *report, bool header)
{
	if (header)
		print_header(file, report);
	vec_for_each(probe, &report->probes) {
		print_records(file, report, probe, NULL);
		for_each_group(group, report, probe)
			print_records(file, report, probe, group);
	}
}
