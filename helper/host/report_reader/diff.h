/* SPDX-License-Identifier: GPL-2.0 */
/* Compares two reports, run for run. */
#pragma once

#include "host/report_reader/saved.h"

enum diff_statistic {
	DIFF_MEAN, /* or the value of a metric */
	DIFF_TOTAL,
	DIFF_SELF,
	DIFF_P50,
	DIFF_P99,
	DIFF_MAX,
	DIFF_CALLS,
	NR_DIFF_STATISTICS
};

#define DIFF_DEFAULT_STATISTICS (BIT(DIFF_MEAN) | BIT(DIFF_TOTAL))

extern const char *const diff_statistic_names[NR_DIFF_STATISTICS];

/* Whether @statistic grows with the number of calls. */
static inline bool is_sum_statistic(enum diff_statistic statistic)
{
	return statistic == DIFF_TOTAL || statistic == DIFF_SELF || statistic == DIFF_CALLS;
}

/* In ascending severity. */
enum diff_status {
	DIFF_SKIPPED,
	DIFF_OK,
	DIFF_NOISE, /* over the limit, but not significantly */
	DIFF_INCONCLUSIVE, /* there are too few runs to tell */
	DIFF_REGRESSED,
	DIFF_LOST, /* the new report measured less of the probe than the old one */
};

enum quantity_kind {
	QUANTITY_EVENT,
	QUANTITY_VARIABLE,
	QUANTITY_METRIC,
};

struct diff_quantity {
	const char *name;
	enum quantity_kind kind;
	struct event_scale scale;
	bool nanoseconds;
	bool exact;
	bool higher_is_better;
	u32 speed_events; /* a bit for each event of the old report in it that depends on speed */
};

/* One statistic of one run; with several runs, the median of them. */
struct diff_change {
	double old, new; /* NAN if not known */
	double rise; /* as a fraction of @old; infinite from zero */
	double p_value; /* for a rise above the limit; NAN if no test was done */
	enum diff_status status;
	bool changed; /* in either direction, beyond the error bound and the noise */
	bool from_p10; /* only the fastest calls show the regression */
};

/* One probe in both reports.  One of the two may be NULL. */
struct probe_pair {
	const struct report_probe *old, *new;
};

/* One quantity of one probe. */
struct diff_entry {
	const char *name;
	const struct report_probe *old, *new; /* one may be NULL */
	struct diff_quantity quantity;
	struct diff_change changes[NR_DIFF_STATISTICS];
	u32 gated_mask; /* a bit for each of @changes that decides @status */
	enum diff_status status;
	const char *remark; /* why it is DIFF_LOST or DIFF_SKIPPED, or NULL */
};

static inline bool is_failure(const struct diff_entry *entry)
{
	return entry->status >= DIFF_REGRESSED;
}

/* Whether the hit count of either probe of @entry may differ from the calls in the source. */
static inline bool is_approximate(const struct diff_entry *entry)
{
	return (entry->old && entry->old->approximate) || (entry->new && entry->new->approximate);
}

/* Zero it, then set @limit and @gated_mask. */
struct diff {
	double limit; /* in percent */
	u32 gated_mask; /* a bit for each enum diff_statistic */

	u32 shown_mask; /* the statistics that entries have */
	VEC(struct probe_pair) pairs; /* by name */
	VEC(struct diff_entry) entries; /* in the order of @pairs */
	char *run_failure; /* why a run as a whole fails the gate, or NULL */
	VEC(char *) notes; /* on the machines and the number of runs */
	size_t required_runs; /* for a verdict on the entries that are DIFF_INCONCLUSIVE, or 0 */
	size_t failure_count; /* @run_failure included */
};

/* The mask for @list, the argument of --compare. */
u32 diff_parse_statistics(const char *list);
/* Fills @diff, or dies if the reports cannot be compared. */
void diff_build(struct diff *diff, const struct saved *old, const struct saved *new);
void diff_free(struct diff *diff);
