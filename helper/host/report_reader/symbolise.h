/* SPDX-License-Identifier: GPL-2.0 */
/* Adds functions and lines to the stacks and callers of saved reports that have only offsets. */
#pragma once

#include "host/report_reader/saved.h"

/*
 * A file is found by its build-id, among the @path_count @paths and then at its saved path under
 * @sysroot, which may be NULL.  Dies if one of @paths is in no report.
 */
void saved_symbolise(struct saved *saved, const char *const *paths, size_t path_count,
		     const char *sysroot);
