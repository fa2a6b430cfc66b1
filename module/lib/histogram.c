// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>

#include "budget.h"
#include "histogram.h"

#define BUCKET_GROUP_BYTES (PS_BUCKET_GROUP_SIZE * sizeof(u64))

static u64 get_lowest_bucket_group(u64 bucket_groups)
{
	return bucket_groups & -bucket_groups;
}

void ps_summary_free(struct ps_summary *summary, struct ps_budget *budget)
{
	ps_budget_free(budget, summary->buckets,
		       hweight64(summary->bucket_groups) * BUCKET_GROUP_BYTES);
}

/* Resets the statistics of @summary, but keeps its bucket groups and its running total. */
void ps_summary_clear(struct ps_summary *summary)
{
	summary->stats = (struct probestat_summary){ .min = U64_MAX };
	if (summary->bucket_groups)
		memset(summary->buckets, 0, hweight64(summary->bucket_groups) * BUCKET_GROUP_BYTES);
}

void ps_summary_merge_stats(struct ps_summary *summary, const struct ps_summary *from)
{
	const struct probestat_summary *more = &from->stats;
	struct probestat_summary *stats = &summary->stats;

	stats->sum += more->sum;
	stats->self += more->self;
	stats->total += more->total;
	stats->min = min(stats->min, more->min);
	stats->max = max(stats->max, more->max);
	ps_add_squares(stats, more->squares_low, more->squares_high);
}

/* Adds the buckets of @from to @summary, which must have all bucket groups of @from. */
void ps_summary_merge_buckets(struct ps_summary *summary, const struct ps_summary *from)
{
	const u64 *source = from->buckets;
	unsigned int i;
	u64 rest;

	for (rest = from->bucket_groups; rest; rest &= rest - 1) {
		u64 *buckets = ps_summary_get_buckets(summary, get_lowest_bucket_group(rest));

		for (i = 0; i < PS_BUCKET_GROUP_SIZE; i++)
			buckets[i] += *source++;
	}
}

/* Allocates those of @bucket_groups that @summary lacks.  Returns false if there is no memory. */
bool ps_summary_grow(struct ps_summary *summary, u64 bucket_groups, struct ps_budget *budget)
{
	struct ps_summary grown = { .bucket_groups = summary->bucket_groups | bucket_groups };

	if (grown.bucket_groups == summary->bucket_groups)
		return true;
	grown.buckets = ps_budget_alloc(budget,
					hweight64(grown.bucket_groups) * BUCKET_GROUP_BYTES);
	if (!grown.buckets)
		return false;

	ps_summary_merge_buckets(&grown, summary);
	ps_summary_free(summary, budget);
	summary->bucket_groups = grown.bucket_groups;
	summary->buckets = grown.buckets;
	return true;
}

/* As ps_summary_grow(), for a @summary whose buckets have a capacity of PS_MAX_BUCKETS. */
void ps_summary_grow_in_place(struct ps_summary *summary, u64 bucket_groups)
{
	u64 rest;

	for (rest = bucket_groups & ~summary->bucket_groups; rest; rest &= rest - 1) {
		u64 bucket_group = get_lowest_bucket_group(rest),
		    *buckets = ps_summary_get_buckets(summary, bucket_group);

		memmove(buckets + PS_BUCKET_GROUP_SIZE, buckets,
			hweight64(summary->bucket_groups & -bucket_group) * BUCKET_GROUP_BYTES);
		memset(buckets, 0, BUCKET_GROUP_BYTES);
		summary->bucket_groups |= bucket_group;
	}
}

/* Returns the nearest-rank @percent percentile of the @count values in @summary. */
u64 ps_summary_get_percentile(const struct ps_summary *summary, u64 count, unsigned int percent)
{
	u64 rank = DIV_ROUND_UP_ULL(count * percent, 100), seen = 0, rest;
	const u64 *bucket = summary->buckets;
	unsigned int i, index;

	for (rest = summary->bucket_groups; rest; rest &= rest - 1) {
		for (i = 0; i < PS_BUCKET_GROUP_SIZE; i++) {
			seen += *bucket++;
			if (seen < rank)
				continue;
			index = __ffs64(rest) * PS_BUCKET_GROUP_SIZE + i;
			return clamp(probestat_bucket_low(index) +
					     BIT_ULL(probestat_bucket_shift(index)) / 2,
				     summary->stats.min, summary->stats.max);
		}
	}
	return 0;
}
