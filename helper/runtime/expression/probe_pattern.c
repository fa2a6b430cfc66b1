// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "runtime/expression/probe_pattern.h"

/* A name matches without its parameter list, or the file that tells it from a namesake. */
bool is_probe_selected(const char *pattern, const char *name)
{
	size_t length = pattern ? strlen(pattern) : 0;

	return !pattern ||
	       (!strncmp(pattern, name, length) && (!name[length] || strchr("(@", name[length]))) ||
	       !fnmatch(pattern, name, 0);
}
