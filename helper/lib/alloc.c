// SPDX-License-Identifier: GPL-2.0
#include "lib/alloc.h"

static void *check_allocation(void *memory)
{
	if (!memory)
		die("out of memory");
	return memory;
}

void *xcalloc(size_t count, size_t size)
{
	return check_allocation(calloc(count ?: 1, size ?: 1));
}

void *xrealloc(void *old, size_t count, size_t size)
{
	return check_allocation(reallocarray(old, count ?: 1, size ?: 1));
}

char *xstrdup(const char *text)
{
	return check_allocation(strdup(text));
}

char *xstrndup(const char *text, size_t length)
{
	return check_allocation(strndup(text, length));
}

char *xvasprintf(const char *fmt, va_list args)
{
	char *text;

	return check_allocation(vasprintf(&text, fmt, args) < 0 ? NULL : text);
}

char *xasprintf(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	text = xvasprintf(fmt, args);
	va_end(args);
	return text;
}

char *xconcat_list(const char *const *texts)
{
	size_t size = 1;
	char *result, *end;

	for (size_t i = 0; texts[i]; i++)
		size += strlen(texts[i]);
	result = check_allocation(malloc(size));
	for (end = result; *texts; texts++)
		end = stpcpy(end, *texts);
	return result;
}

FILE *open_memory_stream(char **text, size_t *length)
{
	return check_allocation(open_memstream(text, length));
}
