/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation that calls die() if it fails. */
#pragma once

#include <stdarg.h>

#include "lib/error.h"

/* These never return NULL.  xcalloc() returns zeroed memory. */
void *xcalloc(size_t count, size_t size);
void *xrealloc(void *old, size_t count, size_t size);
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t length);
__printf(1, 2) char *xasprintf(const char *fmt, ...);
__printf(1, 0) char *xvasprintf(const char *fmt, va_list args);
char *xconcat_list(const char *const *texts); /* up to a NULL */
/* As xasprintf() with a "%s" for each argument, but ten times as fast. */
#define xconcat(...) xconcat_list((const char *const[]){ __VA_ARGS__, NULL })
FILE *open_memory_stream(char **text, size_t *length); /* open_memstream() */

static inline char *xstrdup_or_null(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

/* Frees a variable's memory when it goes out of scope. */
#define __autofree __attribute__((cleanup(free_indirect)))

static inline void free_indirect(void *variable)
{
	free(*(void **)variable);
}
