/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the items that the module would give, from plain lists of values. */
#ifndef SELFTESTS_REPORT_ITEMS_H
#define SELFTESTS_REPORT_ITEMS_H

#include "runtime/report/report.h"

/* A list of items. */
struct snapshot {
	void *data;
	size_t length;
};

/* Appends @size zeroed bytes, whose address holds until the next call. */
static inline void *grow(struct snapshot *snapshot, size_t size)
{
	snapshot->data = xrealloc(snapshot->data, snapshot->length + size, 1);
	snapshot->length += size;
	return memset((char *)snapshot->data + snapshot->length - size, 0, size);
}

static inline void *add_item(struct snapshot *snapshot, u32 type, size_t size)
{
	struct probestat_item *item = grow(snapshot, size);

	*item = (struct probestat_item){ type, size };
	return item;
}

static inline void add_status(struct snapshot *snapshot, u32 probe, u32 flags, u32 error)
{
	struct probestat_probe_status *status;

	status = add_item(snapshot, PROBESTAT_ITEM_PROBE, sizeof(*status));
	status->probe = probe;
	status->flags = flags;
	status->error = error;
}

static inline u32 bucket_of(u64 value)
{
	u32 shift = 0;

	for (; value >= 64; value >>= 1)
		shift++;
	return 32 * shift + value;
}

/* By shifts and sums, which also works without __int128. */
static inline void add_square(struct probestat_summary *summary, u64 value)
{
	for (unsigned int bit = 0; bit < 64; bit++) {
		if (!(value >> bit & 1))
			continue;
		summary->squares_low += value << bit;
		summary->squares_high += summary->squares_low < value << bit;
		summary->squares_high += bit ? value >> (64 - bit) : 0;
	}
}

/* Event e of each hit counts its value times e + 1. */
static inline void add_row(struct snapshot *snapshot, struct probestat_row row, size_t nr_events,
			   const u64 *values, size_t nr)
{
	size_t start = snapshot->length;

	grow(snapshot, sizeof(row));
	for (size_t event = 0; event < nr_events; event++) {
		struct probestat_summary summary = { .min = UINT64_MAX };
		u32 counts[1920] = {};

		for (size_t i = 0; i < nr; i++) {
			u64 value = values[i] * (event + 1);

			summary.sum += value;
			summary.min = value < summary.min ? value : summary.min;
			summary.max = value > summary.max ? value : summary.max;
			summary.nr_buckets += !counts[bucket_of(value)]++;
			add_square(&summary, value);
		}
		summary.total = summary.sum;
		summary.self = summary.sum / 2;
		memcpy(grow(snapshot, sizeof(summary)), &summary, sizeof(summary));
		for (u32 i = 0; i < ARRAY_SIZE(counts); i++) {
			struct probestat_bucket bucket = { .index = i, .count = counts[i] };

			if (bucket.count)
				memcpy(grow(snapshot, sizeof(bucket)), &bucket, sizeof(bucket));
		}
	}
	/* Each span has its own hit, and none inside it. */
	*(struct probestat_trap_counts *)grow(snapshot, sizeof(struct probestat_trap_counts)) =
		(struct probestat_trap_counts){ nr, nr, nr, 1 };
	row.item = (struct probestat_item){ PROBESTAT_ITEM_ROW, snapshot->length - start };
	row.measured = nr;
	row.hits = nr;
	for (size_t i = 0; i < PROBESTAT_REASON_SLOTS; i++)
		row.hits += row.unmeasured[i];
	memcpy((char *)snapshot->data + start, &row, sizeof(row));
}

#endif
