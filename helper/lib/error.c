// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "lib/alloc.h"
#include "lib/error.h"
#include "lib/progress.h"

jmp_buf *die_catcher;
char die_message[4096];

static void put_escaped(FILE *out, const char *text, bool keep_newlines)
{
	for (const u8 *c = (const u8 *)text; *c; c++) {
		/* U+0080 to U+009F are controls too. */
		if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
			fprintf(out, "\\x%02x", *++c);
		else if ((*c < ' ' && !(*c == '\n' && keep_newlines)) || *c == 0x7f)
			fprintf(out, "\\x%02x", *c);
		else
			fputc(*c, out);
	}
}

static void print_message(const char *text)
{
	flockfile(stderr);
	progress_erase();
	fputs("probestat: ", stderr);
	put_escaped(stderr, text, true);
	fputc('\n', stderr);
	funlockfile(stderr);
}

bool try_call(void (*function)(void *context), void *context)
{
	jmp_buf *const outer_catcher = die_catcher;
	jmp_buf catcher;

	if (setjmp(catcher)) {
		die_catcher = outer_catcher;
		return false;
	}
	die_catcher = &catcher;
	function(context);
	die_catcher = outer_catcher;
	return true;
}

void die(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(die_message, sizeof(die_message), fmt, args);
	va_end(args);
	if (die_catcher)
		longjmp(*die_catcher, 1);
	progress_end();
	print_message(die_message);
	exit(EXIT_TOOL_FAILURE);
}

void die_errno(const char *fmt, ...)
{
	const char *cause = strerror(errno);
	char text[sizeof(die_message) / 2];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	die("%s: %s", text, cause);
}

void print_notice(const char *fmt, ...)
{
	char text[sizeof(die_message)];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	print_message(text);
}

char *escape_controls(const char *text)
{
	char *copy = NULL;
	size_t length;
	FILE *out = open_memory_stream(&copy, &length);

	put_escaped(out, text, false);
	fclose(out);
	if (!copy)
		die("out of memory");
	return copy;
}
