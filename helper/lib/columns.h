/* SPDX-License-Identifier: GPL-2.0 */
/* Text in aligned columns. */
#pragma once

#include "lib/util.h"

#define MAX_COLUMNS 24

/*
 * A table under construction.  Initialise only @align: an 'l' or an 'r' for each column.  An empty
 * column has no width, and a very long first cell is printed on its own line.  Control characters
 * are escaped.
 */
struct columns {
	const char *align;
	size_t next;
	size_t widths[MAX_COLUMNS];
	char *cells; /* concatenated NUL-terminated strings, row by row */
	size_t length;
	size_t capacity;
	/* For columns_print_generated(): @cells is flushed when it exceeds @limit bytes. */
	size_t limit;
	FILE *file; /* where flushed rows are printed; if NULL, they are discarded */
	bool discarded;
};

/* Fills the next cell.  A new row follows the last column. */
void columns_add(struct columns *columns, const char *text);
__printf(2, 3) void columns_addf(struct columns *columns, const char *fmt, ...);
/* Leaves the cells before @column empty. */
void columns_skip_to(struct columns *columns, size_t column);
/* Leaves what remains of a row empty. */
void columns_end_row(struct columns *columns);
/* Ends the row with @remark, which starts in the next cell and does not widen its column. */
void columns_end_row_with(struct columns *columns, const char *remark);
void columns_add_empty_row(struct columns *columns);
/* Prints the rows, and frees them. */
void columns_print(struct columns *columns, FILE *file);
/*
 * Prints the rows that @add_rows adds.  If they exceed @limit bytes, which is 0 for no limit, that
 * call only determines the widths, and a second one must add the same rows.
 */
void columns_print_generated(FILE *file, const char *align, size_t limit,
			     void (*add_rows)(struct columns *columns, void *context),
			     void *context);
/*
 * Called by @add_rows before it adds about @size bytes.  Returns true if this pass only measures
 * widths, so that the order of rows does not matter.
 */
bool columns_expect_size(struct columns *columns, u64 size);

/* Prints @text with control characters escaped, as by escape_controls(). */
void print_escaped(FILE *file, const char *text);
