// SPDX-License-Identifier: GPL-2.0
/* A report as JSON.  host/report_reader/saved.c reads it back. */
#include <math.h>

#include "runtime/report/balance.h"
#include "runtime/report/bounds.h"
#include "runtime/report/coverage.h"
#include "runtime/report/groups.h"
#include "runtime/report/json.h"
#include "runtime/report/metrics.h"
#include "runtime/report/raw_callers.h"
#include "runtime/report/runs.h"
#include "runtime/report/slowest.h"
#include "runtime/report/stats.h"
#include "runtime/report/tree.h"
#include "runtime/report/variables.h"

static void json_write_optional(struct json_writer *json, const char *key, bool known, u64 value)
{
	if (known)
		json_write_u64(json, key, value);
	else
		json_write_null(json, key);
}

void print_json_hist(struct json_writer *json, const char *key, const struct summary *summary)
{
	json_begin_array(json, key);
	vec_for_each(row, &summary->hist) {
		json_begin_array(json, NULL);
		json_write_u64(json, NULL, row->low);
		json_write_u64(json, NULL, row->high);
		json_write_u64(json, NULL, row->count);
		json_end_array(json);
	}
	json_end_array(json);
}

static void print_summary(struct json_writer *json, const struct report *report,
			  const struct hit_stats *stats, size_t event)
{
	const struct summary *summary = stats_get_summary(stats, event) ?: &unknown_summary;

	json_begin_object(json, report->events[event].name);
	json_write_optional(json, "sum", has_sums(summary), summary->sum);
	json_write_optional(json, "self", has_self(report, summary), summary->self);
	json_write_optional(json, "total", has_sums(summary), summary->total);
	json_write_optional(json, "min", summary->has_min, summary->min);
	json_write_optional(json, "max", summary->has_max, summary->max);
	json_write_double(json, "mean", summary->mean);
	json_write_double(json, "stddev", summary->stddev);
	json_write_optional(json, "p50", summary != &unknown_summary, summary->p50);
	json_write_optional(json, "p99", summary != &unknown_summary, summary->p99);
	print_json_bounds(json, stats_get_summary(stats, event));
	if (has_sums(summary))
		print_json_run_summaries(json, &summary->runs, RUN_SELF, true);
	print_json_hist(json, "hist", summary);
	json_end_object(json);
}

static void print_stats(struct json_writer *json, const struct report *report,
			const struct report_probe *probe, const struct hit_stats *stats)
{
	u64 count = 0;

	json_write_u64(json, "hits", stats->hits);
	json_write_u64(json, "measured", stats->measured);
	print_json_run_counts(json, stats);
	json_begin_object(json, "unmeasured");
	for (size_t i = 0; i < ARRAY_SIZE(stats->unmeasured); i++) {
		count += stats->unmeasured[i];
		/* The reasons of a newer module share a name. */
		if (count && (i < PROBESTAT_NR_REASONS || i == PROBESTAT_REASON_SLOTS)) {
			json_write_u64(json, get_reason_name(i), count);
			count = 0;
		}
	}
	json_end_object(json);
	json_begin_object(json, "events");
	for (size_t event = 0; event < report->nr_events; event++)
		print_summary(json, report, stats, event);
	json_end_object(json);
	print_vars_json(json, stats);
	print_metrics_json(json, report, probe, stats);
}

void print_json_key(struct json_writer *json, const char *name, const struct report_key *key)
{
	if (key->text && key->literal)
		json_write_literal(json, name, key->text);
	else
		json_write_string(json, name, key->text);
}

static void print_groups(struct json_writer *json, const struct report *report,
			 const struct report_probe *probe)
{
	json_begin_array(json, "groups");
	for_each_group(group, report, probe) {
		json_begin_object(json, NULL);
		json_begin_object(json, "key");
		for (size_t i = 0; i < report->nr_keys && !group->overflow; i++)
			print_json_key(json, report->keys[i], &group->keys[i]);
		json_end_object(json);
		if (group->overflow)
			json_write_bool(json, "overflow", true);
		print_stats(json, report, probe, &group->stats);
		json_end_object(json);
	}
	json_end_array(json);
}

static void print_probe(struct json_writer *json, const struct report *report,
			const struct report_probe *probe)
{
	json_begin_object(json, NULL);
	json_write_string(json, "name", probe->name);
	json_write_string(json, "kind", probe->point ? "point" : "span");
	json_write_string(json, "file", probe->source ? get_basename(probe->source) : NULL);
	json_write_optional(json, "line", probe->line, probe->line);
	if (probe->source && strchr(probe->source, '/'))
		json_write_string(json, "path", probe->source);
	json_write_string(json, "status", probe_state_names[probe->state]);
	if (probe->reason)
		json_write_string(json, "reason", probe->reason);
	if (probe->binary)
		json_write_string(json, "binary", probe->binary);
	json_write_bool(json, "approximate", probe->approximate);
	if (probe->is_sampled)
		json_write_double(json, "coverage", probe->coverage);
	json_write_u64(json, "filtered", probe->filtered);
	print_stats(json, report, probe, &probe->stats);
	slowest_print_json(json, report, probe);
	if (report->nr_keys)
		print_groups(json, report, probe);
	json_end_object(json);
}

static void print_tree_nodes(struct json_writer *json, const struct report *report)
{
	const struct report_tree *tree = report->tree;

	json_begin_array(json, "tree");
	vec_for_each(node, &tree->nodes) {
		const struct report_probe *probe = &report->probes.items[node->probe];
		u32 next_depth = node + 1 < tree->nodes.items + tree->nodes.nr ? node[1].depth : 0;

		json_begin_object(json, NULL);
		json_write_string(json, "probe", probe->name);
		json_write_u64(json, "row", node->probe);
		if (node->overflow)
			json_write_bool(json, "overflow", true);
		print_stats(json, report, probe, tree_get_stats(report, node));
		json_begin_array(json, "children");
		for (u32 depth = next_depth; depth <= node->depth; depth++) {
			json_end_array(json);
			json_end_object(json);
		}
	}
	json_end_array(json);
}

static void print_run(struct json_writer *json, const struct report *report)
{
	const struct report_run *run = &report->run;

	json_write_optional(json, "exit_status", run->has_exit_status, run->exit_status);
	json_write_string(json, "target", run->target);
	print_json_environment(json, &report->environment);
	json_write_optional(json, "elapsed_ns", run->elapsed_ns, run->elapsed_ns);
	if (run->interval_ns)
		json_write_u64(json, "interval_ns", run->interval_ns);
	print_json_repeat(json, run);
	json_write_optional(json, "overhead_ns", run->has_overhead, run->overhead_ns);
	if (run->attached)
		json_write_bool(json, "attached", true);
	json_write_u64(json, "lost_threads", run->lost_threads);
	if (run->detached_threads)
		json_write_u64(json, "detached_threads", run->detached_threads);
	json_write_string(json, "view", view_names[run->view]);
	json_write_bool(json, "raw", report->raw);
	json_write_optional(json, "max_calls", report->max_calls, report->max_calls);
	if (report->isolated)
		json_write_bool(json, "isolated", true);
	if (report->max_overhead)
		json_write_double(json, "max_overhead", report->max_overhead);
	if (report->slowest_by)
		json_write_string(json, "slowest_by", report->slowest_by);

	json_begin_array(json, "by");
	for (size_t i = 0; i < report->nr_keys; i++)
		json_write_string(json, NULL, report->keys[i]);
	json_end_array(json);

	json_begin_object(json, "events");
	for (size_t i = 0; i < report->nr_events; i++) {
		const struct report_event *event = &report->events[i];

		json_begin_object(json, event->name);
		json_write_string(json, "unit", event->nanoseconds ? "ns" : "count");
		if (event->scale.factor) {
			json_write_double(json, "scale", event->scale.factor);
			json_write_string(json, "scaled_unit", event->scale.unit);
		}
		json_write_bool(json, "per_cpu", event->per_cpu);
		json_write_optional(json, "total", event->has_total, event->total);
		json_write_double(json, "total_error", event->has_total ? event->total_error : NAN);
		json_write_bool(json, "exact", event->exact);
		json_write_u64(json, "noise_floor", event->noise_floor);
		json_end_object(json);
	}
	json_end_object(json);
}

void print_json(FILE *file, const struct report *report)
{
	struct json_writer json = { .file = file,
				    .multiline_depth = report->run.interval_ns ? 0 : 2 };

	json_begin_object(&json, NULL);
	json_write_u64(&json, "format", REPORT_FORMAT);
	print_run(&json, report);
	print_metric_definitions_json(&json, report);
	if (report->run.view == VIEW_BALANCE)
		print_balance_json(&json, report);
	json_begin_array(&json, "probes");
	vec_for_each(probe, &report->probes)
		print_probe(&json, report, probe);
	json_end_array(&json);
	raw_callers_print_json(&json, report);
	if (report->tree)
		print_tree_nodes(&json, report);
	json_end_object(&json);
}
