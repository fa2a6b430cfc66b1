/* SPDX-License-Identifier: GPL-2.0 */
/* What `list` prints: rows in columns, or with --json an array of objects. */
#pragma once

#include "cmd/options.h"
#include "lib/columns.h"
#include "lib/json_writer.h"

/* Rows go to @json if json.file is set, and otherwise to @columns. */
struct listing {
	const struct options *options;
	struct columns columns;
	struct json_writer json;
};

void listing_begin_row(struct listing *listing);
/* @key is the member's name in JSON.  A NULL @text is an empty cell, or null in JSON. */
void listing_add_text(struct listing *listing, const char *key, const char *text);
void listing_add_number(struct listing *listing, const char *key, u64 value);
void listing_end_row(struct listing *listing);

/* Prints the rows that @fill adds to the output of @options.  Returns the exit status. */
int listing_print(const struct options *options, void (*fill)(struct listing *listing));
