// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tap.h"

static unsigned int count, failures;

/* Every line is flushed, so that neither a crash nor a fork loses or repeats it. */
static void end_line(const char *format, va_list args)
{
	vprintf(format, args);
	putchar('\n');
	fflush(stdout);
}

void note(const char *format, ...)
{
	va_list args;

	fputs("# ", stdout);
	va_start(args, format);
	end_line(format, args);
	va_end(args);
}

static bool report(const char *file, int line, bool passed, const char *name, va_list args)
{
	if (!count)
		puts("TAP version 13");
	printf("%sok %u ", passed ? "" : "not ", ++count);
	end_line(name, args);
	if (!passed) {
		failures++;
		note("at %s:%d", file, line);
	}
	return passed;
}

bool tap_check(const char *file, int line, bool passed, const char *name, ...)
{
	va_list args;

	va_start(args, name);
	report(file, line, passed, name, args);
	va_end(args);
	return passed;
}

bool tap_is(const char *file, int line, int64_t got, int64_t expected, const char *name, ...)
{
	va_list args;

	va_start(args, name);
	if (!report(file, line, got == expected, name, args))
		note("got %" PRId64 ", expected %" PRId64, got, expected);
	va_end(args);
	return got == expected;
}

bool tap_is_str(const char *file, int line, const char *got, const char *expected, const char *name,
		...)
{
	bool same = got && expected ? !strcmp(got, expected) : got == expected;
	va_list args;

	va_start(args, name);
	if (!report(file, line, same, name, args))
		note("got \"%s\", expected \"%s\"", got ?: "(null)", expected ?: "(null)");
	va_end(args);
	return same;
}

int finish(void)
{
	printf("1..%u\n", count);
	return failures > 0;
}
