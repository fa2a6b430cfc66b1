/* SPDX-License-Identifier: GPL-2.0 */
/* PROBESTAT_GET_ROWS on a list of items.  Each probe's rows must be in the module's order. */
#ifndef SELFTESTS_REPORT_MOCK_H
#define SELFTESTS_REPORT_MOCK_H

#include <errno.h>

#include "report-items.h"
#include "runtime/report/accumulator.h"
#include "runtime/session/items.h"

#define for_each_item(item, items, offset)      \
	for (const struct probestat_item *item; \
	     (item = item_next((items)->data, (items)->length, offset));)

static inline void copy_item(struct snapshot *to, const struct probestat_item *item)
{
	memcpy(grow(to, item->size), item, item->size);
}

/* @item if it is a row of @probe, else NULL. */
static inline const struct probestat_row *as_row_of(const struct probestat_item *item, u32 probe)
{
	const struct probestat_row *row = (const void *)item;

	return item->type == PROBESTAT_ITEM_ROW && row->probe == probe ? row : NULL;
}

static inline void add_total_summary(struct snapshot *to, const struct snapshot *items, u32 probe,
				     size_t event)
{
	struct probestat_summary sum = { .min = UINT64_MAX };
	u64 counts[1920] = {};
	size_t offset = 0;

	for_each_item(item, items, &offset) {
		const struct probestat_row *row = as_row_of(item, probe);
		const struct probestat_summary *from = row ? get_row_summary(row, event) : NULL;
		const struct probestat_bucket *buckets;

		if (!from)
			continue;
		sum.sum += from->sum;
		sum.self += from->self;
		sum.total += from->total;
		sum.min = from->min < sum.min ? from->min : sum.min;
		sum.max = from->max > sum.max ? from->max : sum.max;
		sum.squares_low += from->squares_low;
		sum.squares_high += from->squares_high + (sum.squares_low < from->squares_low);
		buckets = (const void *)(from + 1);
		for (u32 i = 0; i < from->nr_buckets; i++) {
			sum.nr_buckets += !counts[buckets[i].index];
			counts[buckets[i].index] += buckets[i].count;
		}
	}
	memcpy(grow(to, sizeof(sum)), &sum, sizeof(sum));
	for (u32 i = 0; i < ARRAY_SIZE(counts); i++) {
		struct probestat_bucket bucket = { .index = i, .count = counts[i] };

		if (bucket.count)
			memcpy(grow(to, sizeof(bucket)), &bucket, sizeof(bucket));
	}
}

static inline void add_total(struct snapshot *to, const struct snapshot *items, u32 probe,
			     size_t event_count)
{
	struct probestat_row sum = { .probe = probe };
	size_t offset = 0, start = to->length;

	for_each_item(item, items, &offset) {
		const struct probestat_row *row = as_row_of(item, probe);

		if (item->type == PROBESTAT_ITEM_FILTERED &&
		    ((const struct probestat_filtered *)item)->probe == probe) {
			copy_item(to, item);
			start = to->length;
		}
		if (!row)
			continue;
		sum.hits += row->hits;
		sum.measured += row->measured;
		for (size_t i = 0; i < PROBESTAT_REASON_SLOTS; i++)
			sum.unmeasured[i] += row->unmeasured[i];
	}
	if (!sum.hits)
		return;
	grow(to, sizeof(sum));
	for (size_t event = 0; event < event_count; event++)
		add_total_summary(to, items, probe, event);
	*(struct probestat_trap_counts *)grow(to, sizeof(struct probestat_trap_counts)) =
		(struct probestat_trap_counts){ sum.measured, sum.measured, sum.measured, 1 };
	sum.item = (struct probestat_item){ PROBESTAT_ITEM_ROW, to->length - start };
	memcpy((char *)to->data + start, &sum, sizeof(sum));
}

static inline void copy_row(struct snapshot *to, const struct snapshot *items,
			    const struct probestat_row *row)
{
	size_t offset = 0;

	for_each_item(item, items, &offset) {
		/* The strings are at the start. */
		if (item->type != PROBESTAT_ITEM_STRING)
			break;
		for (size_t i = 0; i < PROBESTAT_MAX_KEYS; i++) {
			if (row->keys[i] == ((const struct probestat_string *)item)->key)
				copy_item(to, item);
		}
	}
	copy_item(to, &row->item);
}

/* Makes one piece in @to and advances @request.  A piece of rows has at most one of them. */
static inline void make_piece(struct snapshot *to, const struct snapshot *items,
			      const struct report_input *input, struct probestat_rows *request)
{
	const struct probestat_row_id *id = (const void *)(uintptr_t)request->ids.address;
	size_t offset = request->next.keys[0];

	request->out_more = false;
	request->out_groups = items->length / sizeof(struct probestat_row);
	if (request->kind == PROBESTAT_ROWS_TOTALS) {
		add_total(to, items, request->next.probe, input->nr_events);
		request->out_more = ++request->next.probe < input->plan->probes.nr;
		return;
	}
	if (request->kind == PROBESTAT_ROWS_LISTED) {
		request->ids.address += request->ids.stride;
		request->out_more = --request->ids.count > 0;
	}
	for_each_item(item, items, &offset) {
		const struct probestat_row *row = as_row_of(item,
							    id ? id->probe : request->next.probe);

		if (request->kind == PROBESTAT_ROWS_STATUSES) {
			if (item->type != PROBESTAT_ITEM_ROW && item->type != PROBESTAT_ITEM_STRING)
				copy_item(to, item);
		} else if (row && !id) {
			copy_row(to, items, row);
			request->next.keys[0] = offset;
			request->out_more = true;
			return;
		} else if (row && row->flags == id->flags &&
			   !memcmp(row->keys, id->keys, sizeof(id->keys))) {
			copy_row(to, items, row);
		}
	}
}

static inline int get_mock_rows(const struct snapshot *items, const struct report_input *input,
				struct probestat_rows *request)
{
	struct probestat_rows reply = *request;
	struct snapshot piece = {};
	bool fits;

	make_piece(&piece, items, input, &reply);
	fits = piece.length <= request->length;
	if (fits)
		*request = reply;
	if (fits && piece.length)
		memcpy((void *)(uintptr_t)request->buffer, piece.data, piece.length);
	request->out_length = piece.length;
	free(piece.data);
	return fits ? 0 : EMSGSIZE;
}

#endif
