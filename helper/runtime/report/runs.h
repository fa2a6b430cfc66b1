/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics of each run of a repeated command. */
#pragma once

#include "lib/json_writer.h"
#include "runtime/report/report.h"

/* The module's rows are cumulative, so a run is the difference of two readings.  Zero it first. */
struct run_log {
	size_t run_count;
	size_t probe_count;
	struct probe_log *probes;
};

/* Adds a run with the hits since the last call.  It uses the plan, nr_events and get_rows(). */
void run_log_add(struct run_log *log, const struct report_input *input);
/* Moves the runs to the probes of @report, and frees @log. */
void run_log_move_to_report(struct run_log *log, struct report *report);

/* The JSON names of enum run_statistic. */
extern const char *const run_statistic_names[NR_RUN_STATISTICS];
/* These write nothing if there are no runs. */
void print_json_repeat(struct json_writer *json, const struct report_run *run);
void print_json_run_counts(struct json_writer *json, const struct hit_stats *stats);
/* Writes the sums, and the statistics from @first on. */
void print_json_run_summaries(struct json_writer *json, const run_summary_list *runs,
			      enum run_statistic first, bool is_signed);

/* The standard deviation of the runs' sums relative to their mean, as "+-1.2%"; or "". */
struct number_text format_run_spread(const struct summary *summary);
