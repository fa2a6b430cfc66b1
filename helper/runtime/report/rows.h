/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the items of PROBESTAT_GET_ROWS in chunks of bounded size. */
#pragma once

#include "runtime/report/report.h"

/* Set @input and zero the rest.  The caller frees @buffer. */
struct row_reader {
	const struct report_input *input;
	struct probestat_rows request;
	void *buffer;
	size_t capacity;
	size_t offset;
	/* The string items before the row that was returned last. */
	const struct probestat_string *strings[PROBESTAT_MAX_KEYS];
	size_t string_count;
};

/* @request has the kind, the flags, and next or ids. */
void row_reader_start(struct row_reader *reader, struct probestat_rows request);
/* The next item other than a string, valid until the next call; NULL at the end. */
const struct probestat_item *row_reader_next_item(struct row_reader *reader);
/* As row_reader_next_item(), but skips items that are not rows. */
const struct probestat_row *row_reader_next_row(struct row_reader *reader);
/* The text of the string @key of the row that was returned last, or NULL. */
const char *row_reader_find_string(const struct row_reader *reader, u64 key);
