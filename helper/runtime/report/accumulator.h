/* SPDX-License-Identifier: GPL-2.0 */
/* Sums the module's rows, and computes their means, deviations, percentiles and histograms. */
#pragma once

#include "runtime/report/report.h"

#define MAX_ROW_SUMMARIES (PROBESTAT_MAX_COUNTERS + 2 * PROBESTAT_MAX_VARS)

/* 32-bit compilers have no __int128. */
struct u128 {
	u64 low;
	u64 high;
};

/* The intermediate state of one event, which struct summary does not keep. */
struct accumulator_event {
	struct u128 squares;
	u64 *buckets; /* hit counts by bucket index */
	u32 first, end; /* the range of @buckets that may be nonzero */
};

/* The buckets are static, so only one accumulator can be in use at a time. */
struct stats_accumulator {
	struct hit_stats *stats;
	size_t nr_events;
	const struct plan_probe *probe; /* whose summed variables to include, or NULL */
	/* For each event, and then for the two halves of each of stats->vars. */
	struct accumulator_event events[MAX_ROW_SUMMARIES];
};

/* Whether row->item.size covers @nr_events summaries and their buckets. */
bool row_is_complete(const struct probestat_row *row, size_t nr_events);

/* To fill the zeroed @stats, call start, then add_row for each row, then finish. */
void accumulator_start(struct stats_accumulator *accumulator, struct hit_stats *stats,
		       size_t nr_events);
/* Optional, before the first row: the rows are those of @probe, and have its variables. */
void accumulator_select_vars(struct stats_accumulator *accumulator, const struct plan_probe *probe);
void accumulator_add_row(struct stats_accumulator *accumulator, const struct probestat_row *row);
/* Also sets the error bounds, unless @events is NULL. */
void accumulator_finish(struct stats_accumulator *accumulator, const struct report_event *events);
