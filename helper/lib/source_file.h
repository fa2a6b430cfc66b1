/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a source file, to show its lines. */
#pragma once

#include "lib/util.h"

struct source {
	FILE *file; /* NULL if it cannot be read */
	u32 line; /* the last one that was read */
	char *text;
	size_t capacity;
};

/* Returns false if @path is not a readable regular file; every line is then empty. */
bool source_open(struct source *source, const char *path);
/*
 * Returns @line with tabs expanded, for the caller to free.  @line must not decrease between calls.
 */
char *source_read_line(struct source *source, u32 line);
void source_close(struct source *source);
