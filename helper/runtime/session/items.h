/* SPDX-License-Identifier: GPL-2.0 */
/* Iterates over the variable-length items that the module returns from read() and ioctls. */
#pragma once

#include "probestat.h"
#include "lib/util.h"

static inline void check_module_data(bool is_valid)
{
	if (!is_valid)
		die("the module returned malformed data; "
		    "build it and the helper from the same sources");
}

/* Returns the item at *@offset in @data and advances *@offset, or returns NULL at @length. */
static inline const struct probestat_item *item_next(const void *data, size_t length,
						     size_t *offset)
{
	const struct probestat_item *item;
	size_t remaining = length - *offset;

	if (!remaining)
		return NULL;
	item = (const void *)((const char *)data + *offset);
	check_module_data(remaining >= sizeof(*item) && item->size && item->size <= remaining &&
			  !(item->size % 8));
	*offset += item->size;
	return item;
}

static inline const struct probestat_bucket *get_summary_buckets(
	const struct probestat_summary *summary)
{
	return (const void *)(summary + 1);
}

static inline const struct probestat_summary *get_row_summary(const struct probestat_row *row,
							      size_t event)
{
	const struct probestat_summary *summary = (const void *)(row + 1);

	while (event--)
		summary = (const void *)(get_summary_buckets(summary) + summary->nr_buckets);
	return summary;
}
