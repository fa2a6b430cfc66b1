/* SPDX-License-Identifier: GPL-2.0 */
/* The value that a statistic has in each run of a report, corrected for the machine's speed. */
#pragma once

#include "host/report_reader/diff.h"
#include "host/report_reader/rank_test.h"

/* With fewer rows, the median of their changes could be the regression itself. */
#define MIN_SPEED_ROWS 5

/* How the events that depend on the machine's speed are scaled. */
enum speed_correction {
	SPEED_UNCORRECTED,
	SPEED_BY_REFERENCE, /* by the time of the helper's fixed loop, for the whole report */
	SPEED_BY_ROWS, /* by the median change of all rows, for each run */
	NR_SPEED_CORRECTIONS
};

/* One of the two reports of a comparison. */
struct diff_side {
	const struct report *report;
	/* The divisor for each run, by the index of an event in @report; NULL for none. */
	double *slowdowns[NR_SPEED_CORRECTIONS][PROBESTAT_MAX_COUNTERS];
};

struct sample_query {
	const struct diff_quantity *quantity;
	enum diff_statistic statistic;
	enum speed_correction correction;
	bool from_p10; /* every call is taken to cost the 10th percentile of its run */
};

struct sample_set {
	sample_list values; /* sorted; a run in which the statistic is not known has none */
	double error; /* a bound on the systematic error of each */
};

size_t report_get_run_count(const struct report *report);
/* The index of the event @name, or report->nr_events. */
size_t report_find_event(const struct report *report, const char *name);
/* Whether @event changes with the speed of the machine. */
bool depends_on_speed(const struct report_event *event);

/* The machine's slowdown from @old to @new, as a factor of at least 1. */
double estimate_drift(const struct report *old, const struct report *new);
/* Fills the slowdowns of both sides from the rows that @diff pairs. */
void sides_estimate_slowdowns(struct diff_side *old, struct diff_side *new,
			      const struct diff *diff);
void side_free(struct diff_side *side);

/* @probe may be NULL.  The caller frees values.items. */
struct sample_set side_get_samples(const struct diff_side *side, const struct report_probe *probe,
				   const struct sample_query *query);
