/* SPDX-License-Identifier: GPL-2.0 */
/* Error bounds: computing them from the counts of traps, and showing values with them. */
#pragma once

#include "lib/json_writer.h"
#include "runtime/report/report.h"

/* Sets the bounds of @event, whose total is set, for a run with @traps and @insertions. */
void event_set_bounds(struct report_event *event, const struct uncertainty *uncertainty, u64 traps,
		      u64 insertions);
/* Sets the bounds of each summary in @stats.  @events is parallel to them. */
void stats_set_bounds(struct hit_stats *stats, const struct report_event *events);

/* Whether @value is so uncertain that only an upper limit of it is known. */
static inline bool is_below_error(double value, double error)
{
	return error > value;
}

/*
 * Formats @value of @event.  A bound @error of over 5% of it follows, as in "1.20 us ±12%".  If
 * is_below_error(), the result is only the upper limit, as in "<300 ns".
 */
struct number_text format_bounded(const struct report_event *event, double value, double error);

/* Writes the bounds of @summary, which may be NULL, as members of its object. */
void print_json_bounds(struct json_writer *json, const struct summary *summary);

/* Appends to *@text the footnotes on the bounds in @report, and on its overhead. */
void append_bounds_footnotes(char **text, const struct report *report);
