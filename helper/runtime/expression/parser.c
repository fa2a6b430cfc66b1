// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>

#include "runtime/expression/parser.h"

bool parser_accept_token(struct parser *parser, const char *token)
{
	scan_skip_spaces(&parser->scanner);
	return scan_accept(&parser->scanner, token);
}

static bool is_next_word(struct parser *parser, const char *word)
{
	size_t length = strlen(word);
	const char *end;

	scan_skip_spaces(&parser->scanner);
	if (!length || strncmp(parser->scanner.at, word, length))
		return false;
	end = parser->scanner.at + length;
	if (is_name_char(*end) || !strncmp(end, "->", 2))
		return false;
	return !*end || !strchr(":[.-/", *end) || strchr(parser->name_delimiters, *end);
}

bool parser_accept_word(struct parser *parser, const char *word)
{
	return is_next_word(parser, word) && scan_accept(&parser->scanner, word);
}

const char *parser_accept_name(struct parser *parser)
{
	const char *longest = "";

	for (size_t i = 0; i < parser->name_count; i++)
		if (strlen(parser->names[i]) > strlen(longest) &&
		    is_next_word(parser, parser->names[i]))
			longest = parser->names[i];
	return parser_accept_word(parser, longest) ? longest : NULL;
}

/* Consumes a time unit, and returns it in nanoseconds; or returns 0. */
static double accept_time_unit(struct scanner *scanner)
{
	static const char units[][3] = { "ns", "us", "ms", "s" };
	double scale = 1;

	for (size_t i = 0; i < ARRAY_SIZE(units); i++, scale *= 1000)
		if (scan_accept(scanner, units[i]))
			return scale;
	return 0;
}

bool parser_accept_literal(struct parser *parser, struct literal *literal)
{
	struct scanner *scanner = &parser->scanner, real;
	const char *digits;
	double scale, rounded;
	bool negative;
	char *end;

	scan_skip_spaces(scanner);
	digits = scanner->at + (*scanner->at == '-');
	if (!isdigit((u8)*digits))
		return false;
	digits += strspn(digits, "0123456789");
	if (!*digits || !strchr(".eEnums", *digits)) {
		*literal = (struct literal){ .is_integer = true };
		scan_number(scanner, &literal->integer, &negative);
		literal->value = negative ? (double)(s64)literal->integer :
					    (double)literal->integer;
		return true;
	}

	*literal = (struct literal){ .value = strtod(scanner->at, &end) };
	real = *scanner;
	real.at = end;
	scale = accept_time_unit(&real);
	literal->is_time = scale != 0;
	literal->value *= scale ?: 1;
	if (is_name_char(*real.at) || !(fabs(literal->value) < 0x1p63))
		scan_fail(scanner, "a number under 2^63, or a time in ns, us, ms or s");
	*scanner = real;

	/* In binary floating point, 1.1 * 1e6 is not quite 1100000. */
	rounded = (double)llround(literal->value);
	literal->is_integer = literal->is_time &&
			      fabs(literal->value - rounded) <= fabs(rounded) * 1e-15;
	if (literal->is_integer) {
		literal->value = rounded;
		literal->integer = (s64)rounded;
	}
	return true;
}

const struct relation *parser_accept_relation(struct parser *parser)
{
	static const struct relation relations[] = {
		{ "==", true, false, false }, { "!=", true, false, true },
		{ "<=", false, true, true },  { ">=", false, false, true },
		{ "<", false, false, false }, { ">", false, true, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(relations); i++)
		if (parser_accept_token(parser, relations[i].token))
			return &relations[i];
	return NULL;
}

const char *skip_parentheses(const char *at)
{
	for (int depth = 0; *at && !strchr("\"'", *at); at++) {
		depth += (*at == '(') - (*at == ')');
		if (!depth)
			return at + 1;
	}
	return NULL;
}
