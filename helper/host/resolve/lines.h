/* SPDX-License-Identifier: GPL-2.0 */
/* Maps source lines to address ranges. */
#pragma once

#include "host/placement/site_selector.h"
#include "host/resolve/source_function.h"

/* The code of one source line in one out-of-line or inlined instance of a function. */
struct line_instance {
	u64 line;
	const struct function *function;
	struct function_instance *instance; /* NULL in assembly */
	location_range_vec rows;
	bool named; /* lines_partition_function(): @line has a row, so it can be a point */
};

struct line_instances {
	VEC(struct line_instance);
	char *file; /* the path of the source, or NULL if no file has such a name */
	u32 before, after; /* the nearest lines that have code, or 0 */
};

/*
 * The instances of @file:@line, restricted to the functions @within unless that is NULL.  Dies if
 * several source files match @file.
 */
struct line_instances lines_find(struct binary *bin, const char *file, u32 line,
				 const struct source_functions *within);
/*
 * Partitions the code of @source by line, in line order.  Inlined code belongs to the
 * line of the call.  A line that can be probed but has no code of its own gets empty rows.
 */
struct line_instances lines_partition_function(struct binary *bin,
					       const struct source_function *source);
void lines_free(struct line_instances *copies);

/* "; did you mean ...?" for a source file, or "".  The caller frees it. */
char *lines_suggest_file(struct binary *bin, const char *file);
