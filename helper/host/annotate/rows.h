/* SPDX-License-Identifier: GPL-2.0 */
/* Flattens a type and its counts into rows, for the text and JSON output. */
#pragma once

#include "host/annotate/profile.h"

enum row_kind {
	ROW_MEMBER,
	ROW_OPEN, /* a member whose own members follow, up to ROW_CLOSE */
	ROW_CLOSE,
	ROW_SHARED, /* the preceding members, which an access cannot distinguish */
	ROW_HOLE,
};

/* A line of a type's layout.  Inside an array, offsets are those of its first element. */
struct layout_row {
	enum row_kind kind;
	u32 depth;
	char *path; /* such as "inner.items[].key"; NULL for ROW_HOLE and ROW_CLOSE */
	struct layout_field *field; /* NULL for ROW_SHARED and ROW_HOLE */
	u64 offset;
	u64 size;
	struct counts counts; /* for ROW_OPEN, excluding the counts of the nested rows */
};

typedef VEC(struct layout_row) row_vec;

row_vec rows_build(const struct profile_type *type);
void rows_free(row_vec *rows);
