// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "lib/format.h"

static const char hex_digits[] = "0123456789abcdef";

char *put_digits(char *to, u32 value, unsigned int width)
{
	for (char *digit = to + width; digit > to; value /= 10)
		*--digit = (char)('0' + value % 10);
	return to + width;
}

char *put_u64(char *to, u64 value)
{
	unsigned int width = 1;

	/* Nine digits at a time, since 64-bit division is a library call on 32-bit CPUs. */
	if (value >= 1000000000)
		return put_digits(put_u64(to, value / 1000000000), value % 1000000000, 9);
	for (u32 limit = 10; value >= limit; limit *= 10)
		width++;
	return put_digits(to, value, width);
}

char *put_s64(char *to, s64 value)
{
	if (value >= 0)
		return put_u64(to, value);
	*to++ = '-';
	return put_u64(to, -(u64)value);
}

char *put_hex(char *to, u64 value, unsigned int width)
{
	while (width--)
		*to++ = hex_digits[value >> 4 * width & 15];
	return to;
}

struct number_text format_count(u64 value)
{
	struct number_text number = {};
	char digits[NUMBER_SIZE], *to = number.text;
	const char *end = put_u64(digits, value);

	for (const char *digit = digits; digit < end; digit++) {
		if (digit > digits && (end - digit) % 3 == 0)
			*to++ = ',';
		*to++ = *digit;
	}
	return number;
}

/* As "%.*f%s", for at most 2 @decimals.  printf() takes twenty times as long. */
static struct number_text format_fixed(double value, int decimals, const char *suffix)
{
	u32 scale = decimals > 1 ? 100 : decimals ? 10 : 1, rounded;
	double scaled = value * scale + 0.5;
	struct number_text number;
	char *to;

	/* A tie may come from rounding the product, so only printf() can break it. */
	if (signbit(value) || scaled >= UINT32_MAX || scaled == (u32)scaled) {
		snprintf(number.text, sizeof(number.text), "%.*f%s", decimals, value, suffix);
		return number;
	}
	rounded = (u32)scaled;
	to = put_u64(number.text, rounded / scale);
	if (decimals)
		to = put_digits(stpcpy(to, "."), rounded, decimals);
	stpcpy(to, suffix);
	return number;
}

/* Three significant digits. */
static struct number_text format_scaled(double value, const char *const *unit)
{
	for (; value >= 999.5 && unit[1]; unit++)
		value /= 1000;
	return format_fixed(value, (value < 99.95) + (value < 9.995), *unit);
}

struct number_text format_amount(double value, bool nanoseconds)
{
	static const char *const times[] = { " ns", " us", " ms", " s", NULL };
	static const char *const counts[] = { "", "k", "M", "G", "T", "P", "E", NULL };

	if (!isfinite(value) || value < 0)
		return (struct number_text){ "-" };
	if (value >= (nanoseconds ? 999.5 : 1e9))
		return format_scaled(value, nanoseconds ? times : counts);
	if (nanoseconds)
		return format_fixed(value, 0, times[0]);
	if (value >= 999.5 || value == (u32)value)
		return format_count(lround(value));
	/* A small nonzero mean must not be printed as 0. */
	return value < 0.005 ? (struct number_text){ "<0.01" } : format_scaled(value, counts);
}

struct number_text format_percent(double fraction)
{
	if (fraction > 0 && fraction < 0.0005)
		return (struct number_text){ "<0.1%" };
	return isfinite(fraction) ? format_fixed(100 * fraction, 1, "%") :
				    (struct number_text){ "-" };
}

struct number_text format_exact(double value)
{
	struct number_text number = {};

	if (value >= 0 && value < 1e15 && value == (double)(u64)value) {
		memcpy(put_u64(number.text, (u64)value), ".0", 2);
		return number;
	}
	snprintf(number.text, sizeof(number.text), "%.15g", value);
	if (strtod(number.text, NULL) != value)
		snprintf(number.text, sizeof(number.text), "%.17g", value);
	return number;
}

void append_format(char **text, const char *separator, const char *fmt, ...)
{
	size_t length = *text ? strlen(*text) : 0;
	va_list args;
	__autofree char *suffix = NULL;

	va_start(args, fmt);
	suffix = xvasprintf(fmt, args);
	va_end(args);
	*text = xrealloc(*text, length + strlen(separator) + strlen(suffix) + 1, 1);
	stpcpy(stpcpy(*text + length, length ? separator : ""), suffix);
}

/* The length of the well-formed sequence of two or more bytes at @text, or 0. */
static size_t get_utf8_length(const u8 *text, size_t capacity)
{
	static const u32 min_code_points[] = { [2] = 0x80, 0x800, 0x10000 };
	size_t length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
	u32 code = *text & 0x7f >> length;

	if (*text < 0xc0 || *text >= 0xf8 || length > capacity)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code < min_code_points[length] || code > 0x10ffff || code >> 11 == 0x1b ? 0 : length;
}

static char *put_escaped(char *to, const u8 *c, const u8 *end, bool json)
{
	const char *control = json ? "\\u00" : "\\x";

	for (; c < end; c++) {
		size_t length;

		if (*c >= ' ' && *c < 0x7f) {
			if (*c == '"' || (*c == '\\' && json))
				*to++ = json ? '\\' : '"';
			*to++ = (char)*c;
			continue;
		}
		length = *c < 0x80 ? 1 : get_utf8_length(c, end - c);
		if (!length) {
			to = put_hex(stpcpy(to, json ? "\\\\x" : "\\x"), *c, 2);
			continue;
		}
		/* U+0080 to U+009F are controls too. */
		if (length == 1 || (c[0] == 0xc2 && c[1] < 0xa0))
			to = put_hex(stpcpy(to, control), c[length - 1], 2);
		else
			to = mempcpy(to, c, length);
		c += length - 1;
	}
	return to;
}

char *put_escaped_text(char *to, const char *text, size_t length)
{
	return put_escaped(to, (const u8 *)text, (const u8 *)text + length, true);
}

char *put_json_string(char *to, const char *text, size_t length)
{
	*to++ = '"';
	to = put_escaped_text(to, text, length);
	*to++ = '"';
	return to;
}

char *put_csv_field(char *to, const char *text, size_t length)
{
	/* An empty text has quotes, which tells it from a null. */
	bool quote = !length || memchr(text, ',', length) || memchr(text, '"', length) ||
		     memchr(text, ';', length);

	if (quote)
		*to++ = '"';
	if (length && strchr("=+-@", *text))
		*to++ = '\'';
	to = put_escaped(to, (const u8 *)text, (const u8 *)text + length, false);
	if (quote)
		*to++ = '"';
	return to;
}

void print_csv_field(FILE *file, const char *text)
{
	size_t length = strlen(text);
	__autofree char *field = xcalloc(QUOTED_SIZE(length), 1);

	put_csv_field(field, text, length);
	fputs(field, file);
}

void print_tap_text(FILE *file, const char *text)
{
	__autofree char *escaped = escape_controls(text);

	for (const char *c = escaped; *c; c++) {
		if (*c == '#')
			fputs("\\x23", file);
		else
			fputc(*c, file);
	}
}
