/* SPDX-License-Identifier: GPL-2.0 */
/* Parses /proc/PID/maps. */
#pragma once

#include <sys/types.h>

#include "lib/util.h"

/* An executable mapping, from /proc/PID/maps or PERF_RECORD_MMAP2. */
struct code_mapping {
	u64 start;
	u64 end;
	u64 offset;
	u64 device;
	u64 inode; /* 0 if there is no file */
	char *path;
};

typedef VEC(struct code_mapping) code_mapping_vec;

/*
 * Appends the executable mappings of @pid to @mappings.  Paths keep a " (deleted)" suffix.
 * Returns false, with errno, if the file cannot be opened.
 */
bool read_code_mappings(pid_t pid, code_mapping_vec *mappings);
void free_code_mappings(code_mapping_vec *mappings);
