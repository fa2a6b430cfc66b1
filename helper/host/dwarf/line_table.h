/* SPDX-License-Identifier: GPL-2.0 */
/* A unit's line table.  Rows are sorted by address, and then by view number. */
#pragma once

#include "host/dwarf/units.h"

struct line_table {
	Dwarf_Lines *lines;
	size_t nr;
};

struct line_row {
	u64 start;
	u64 end; /* equals @start if the row has no code of its own */
	const char *file; /* libdw has one string for each file of a table */
	size_t index; /* in the table */
	u32 line;
	u32 column;
	u32 discriminator;
	bool statement; /* is_stmt */
};

/* The table is empty if @unit is NULL or has none. */
struct line_table line_table_load(struct unit *unit);
u64 line_table_get_address(const struct line_table *table, size_t index);
/* The index of the first row at or after @address. */
size_t line_table_find_row(const struct line_table *table, u64 address);
/* Returns false for the row that ends a sequence, and for an @index past the end. */
bool line_table_read_row(const struct line_table *table, size_t index, struct line_row *row);

/* Reads the first row from *@index on that starts below @end, and advances *@index past it. */
bool line_table_next_row(const struct line_table *table, size_t *index, u64 end,
			 struct line_row *row);

/* Reads into *@row each row that starts in [@start, @end). */
#define line_table_for_each_row(row, table, start, end)        \
	for (size_t __row = line_table_find_row(table, start); \
	     line_table_next_row(table, &__row, end, row);)

/* Whether @unit's is_stmt rows are GCC's statement markers and inline entry markers. */
bool unit_has_markers(struct unit *unit);
bool unit_is_from_gcc(struct unit *unit);
