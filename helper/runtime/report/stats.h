/* SPDX-License-Identifier: GPL-2.0 */
/* Derived values that all report formats share: sort order, shares, ratios, labels and remarks. */
#pragma once

#include "runtime/report/report.h"

/* The names of enum probe_state and enum report_view in JSON and CSV. */
extern const char *const probe_state_names[NR_PROBE_STATES];
extern const char *const view_names[NR_VIEWS];
/* "other" for the slot of a reason that this helper does not know. */
const char *get_reason_name(size_t slot);

/* Compare one key, or arrays of PROBESTAT_MAX_KEYS keys.  Numbers sort by value, and null last. */
int compare_key(const struct report_key *a, const struct report_key *b);
int compare_keys(const struct report_key *a, const struct report_key *b);
/* Returns a copy of @key whose text the caller must free. */
struct report_key copy_key(const struct report_key *key);
void free_keys(struct report_key *keys);

/* Orders by descending total of @event, then of the later events, then by hits. */
int compare_costs(const struct hit_stats *a, const struct hit_stats *b, size_t event);
/*
 * Returns a NULL-terminated array, for the caller to free: spans by cost, then points in plan
 * order.
 */
const struct report_probe **sort_probes_by_cost(const struct report *report, size_t event);

/* Whether @probe has a hit count, even if that is 0. */
bool is_counted(const struct report_probe *probe);
/* Formats @hits: "-" unless is_counted(@probe), and with a "~" prefix if @probe is approximate. */
struct number_text format_hits(const struct report_probe *probe, u64 hits);
/* The line that explains that "~". */
extern const char approximate_legend[];
/* Stands for the summary of an event for which nothing was measured. */
extern const struct summary unknown_summary;
/* NULL if nothing was measured. */
const struct summary *stats_get_summary(const struct hit_stats *stats, size_t event);
/* Whether the sums of @summary, which may be NULL, are known. */
bool has_sums(const struct summary *summary);
/* The total of @event in @stats as a fraction of its total over the run, or NAN if unknown. */
double stats_get_share(const struct report *report, const struct report_probe *probe,
		       const struct hit_stats *stats, size_t event);

#define MAX_HIST_ROWS 65
/*
 * Copies the histogram of @summary to @rows, and inserts the empty rows between them.  Returns the
 * number of rows, and stores the largest count in @max_count.
 */
size_t hist_fill(const struct summary *summary, struct hist_row rows[MAX_HIST_ROWS],
		 u64 *max_count);

/* These return a string, possibly empty, for the caller to free. */
/* "50 measured, 50 unwound", and the state of @probe if @stats are its own. */
char *stats_format_remarks(const struct report *report, const struct report_probe *probe,
			   const struct hit_stats *stats);
/* A ratio of @event, such as "1.52 per cycle", and then the remarks if @with_remarks. */
char *stats_format_note(const struct report *report, const struct report_probe *probe,
			const struct hit_stats *stats, size_t event, bool with_remarks);
/* "./prog (1.23 s, exit status 1)" */
char *report_format_title(const struct report *report);
/* Notes on error bounds, approximate counts and lost threads, with control characters escaped. */
char *report_format_footnotes(const struct report *report);
/* "tid=71 len=4096" */
char *format_group_label(const struct report *report, const struct report_group *group);
