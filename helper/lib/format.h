/* SPDX-License-Identifier: GPL-2.0 */
/* Formats numbers, and escapes untrusted text, for terminals, JSON and CSV. */
#pragma once

#include "lib/util.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_CHROME,
	FORMAT_HTML,
	FORMAT_FOLDED,
	FORMAT_CALLGRIND,
	FORMAT_TAP,
};

#define NUMBER_SIZE 32

/* A number as text.  It is returned by value, so that several can go to one printf(). */
struct number_text {
	char text[NUMBER_SIZE];
};

/* With thousands separators: 1,234,567 */
struct number_text format_count(u64 value);
/* 2.50, 1,234,567 or 12.3G; with @nanoseconds, 1.23 ms.  A negative or non-finite @value is "-". */
struct number_text format_amount(double value, bool nanoseconds);
/* 12.3%, from 0.123 */
struct number_text format_percent(double fraction);
/* With enough digits for strtod() to return exactly @value. */
struct number_text format_exact(double value);

/*
 * Appends to *@text, which is NULL or from malloc().  @separator comes first unless *@text is
 * empty.
 */
__printf(3, 4) void append_format(char **text, const char *separator, const char *fmt, ...);

/* The put functions write no NUL, and return the end of what they wrote. */
char *put_u64(char *to, u64 value);
char *put_s64(char *to, s64 value);
/* @value in exactly @width digits. */
char *put_digits(char *to, u32 value, unsigned int width);
char *put_hex(char *to, u64 value, unsigned int width);

/* The maximum output size of put_json_string() and put_csv_field() for @length bytes. */
#define QUOTED_SIZE(length) (6 * (length) + 3)

/* Quotes @text, and escapes control characters.  A byte that is not UTF-8 becomes \xNN. */
char *put_json_string(char *to, const char *text, size_t length);
/* As put_json_string(), without the quotes. */
char *put_escaped_text(char *to, const char *text, size_t length);
/* Quotes @text if needed, and prefixes ' if a spreadsheet would evaluate it as a formula. */
char *put_csv_field(char *to, const char *text, size_t length);
void print_csv_field(FILE *file, const char *text);
/* Escapes control characters, and "#", which would start a directive such as SKIP. */
void print_tap_text(FILE *file, const char *text);
