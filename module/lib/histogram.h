/* SPDX-License-Identifier: GPL-2.0 */
/* The statistics of one counter in one row: sums, extremes and a sparse log-linear histogram. */
#ifndef PROBESTAT_LIB_HISTOGRAM_H
#define PROBESTAT_LIB_HISTOGRAM_H

#include <linux/bitops.h>
#include <linux/kernel.h>

#include "probestat.h"

struct ps_budget;

/* Buckets are allocated in groups of this many.  From 32 up, each power of two is one group. */
#define PS_BUCKET_GROUP_SIZE BIT(PROBESTAT_BUCKET_BITS)
#define PS_MAX_BUCKETS ((64 - PROBESTAT_BUCKET_BITS + 1) * PS_BUCKET_GROUP_SIZE)

/**
 * struct ps_summary - one counter over the measured hits of a row
 * @stats: the sums and extremes in their exported form; nr_buckets stays 0
 * @bucket_groups: bit n is set if bucket group n is allocated
 * @buckets: the counts of the allocated groups, contiguous and in ascending order
 * @running: in a base row, the thread's sum of the probe's total values over all keys
 */
struct ps_summary {
	struct probestat_summary stats;
	u64 bucket_groups;
	u64 *buckets;
	u64 running;
};

void ps_summary_free(struct ps_summary *summary, struct ps_budget *budget);
void ps_summary_clear(struct ps_summary *summary);
void ps_summary_merge_stats(struct ps_summary *summary, const struct ps_summary *from);
void ps_summary_merge_buckets(struct ps_summary *summary, const struct ps_summary *from);
bool ps_summary_grow(struct ps_summary *summary, u64 bucket_groups, struct ps_budget *budget);
void ps_summary_grow_in_place(struct ps_summary *summary, u64 bucket_groups);
u64 ps_summary_get_percentile(const struct ps_summary *summary, u64 count, unsigned int percent);

/* Returns the index of the bucket that contains @value: the inverse of probestat_bucket_low(). */
static __always_inline unsigned int ps_get_bucket_index(u64 value)
{
	unsigned int shift = fls64(value | PS_BUCKET_GROUP_SIZE) - 1 - PROBESTAT_BUCKET_BITS;

	return (shift << PROBESTAT_BUCKET_BITS) + (value >> shift);
}

/* Returns the bit of ps_summary.bucket_groups for the group that contains @value. */
static __always_inline u64 ps_get_bucket_group(u64 value)
{
	return BIT_ULL(ps_get_bucket_index(value) >> PROBESTAT_BUCKET_BITS);
}

/* Returns the first bucket of @bucket_group, which is one bit of summary->bucket_groups. */
static __always_inline u64 *ps_summary_get_buckets(const struct ps_summary *summary,
						   u64 bucket_group)
{
	return summary->buckets +
	       hweight64(summary->bucket_groups & (bucket_group - 1)) * PS_BUCKET_GROUP_SIZE;
}

/* Returns the count of the bucket for @value, or NULL if @summary has not allocated it. */
static inline u64 *ps_summary_find_bucket(const struct ps_summary *summary, u64 value)
{
	u64 groups = summary->bucket_groups;
	unsigned int shift;

	if (value < PS_BUCKET_GROUP_SIZE)
		return groups & 1 ? summary->buckets + value : NULL;
	shift = fls64(value) - 1 - PROBESTAT_BUCKET_BITS;
	/* The group of @value is number shift + 1.  This discards the higher ones. */
	groups <<= 62 - shift;
	if (unlikely((s64)groups >= 0))
		return NULL;
	return summary->buckets + (value >> shift) +
	       ((long)hweight64(groups) - 2) * (long)PS_BUCKET_GROUP_SIZE;
}

/* Adds the 128-bit number @high:@low to the sum of squares in @stats. */
static __always_inline void ps_add_squares(struct probestat_summary *stats, u64 low, u64 high)
{
	stats->squares_low += low;
	stats->squares_high += high + (stats->squares_low < low);
}

/* Adds one measurement to @summary.  @bucket is from ps_summary_find_bucket() for @value. */
static __always_inline void ps_summary_add(struct ps_summary *summary, u64 *bucket, u64 value,
					   u64 self, u64 total)
{
	struct probestat_summary *stats = &summary->stats;
	u64 low = lower_32_bits(value), high = upper_32_bits(value);

	(*bucket)++;
	stats->sum += value;
	stats->self += self;
	stats->total += total;
	if (unlikely(value < stats->min))
		stats->min = value;
	if (unlikely(value > stats->max))
		stats->max = value;
	ps_add_squares(stats, low * low, 0);
	if (unlikely(high))
		ps_add_squares(stats, (low * high) << 33, ((low * high) >> 31) + high * high);
}

/* As ps_summary_add() for a value, self and total of 0, which is usual for a software event. */
static __always_inline void ps_summary_add_zero(struct ps_summary *summary, u64 *bucket)
{
	(*bucket)++;
	summary->stats.min = 0;
}

/*
 * After ps_summary_add() of 0 for the negative @value: gives @value its weight in the sum and the
 * squares, so that errors of either sign cancel.
 */
static __always_inline void ps_summary_add_negative(struct ps_summary *summary, u64 value)
{
	u64 magnitude = min_t(u64, -value, U32_MAX);

	summary->stats.sum += value;
	ps_add_squares(&summary->stats, magnitude * magnitude, 0);
}

#endif
