// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>

#include "probestat.h"
#include "runtime/expression/expr.h"

/* This bounds the depth of every tree that is built from a text. */
#define MAX_TOKENS 512

void scan_fail(const struct scanner *scanner, const char *expected)
{
	if (*scanner->at)
		die("'%.200s': expected %s at '%.20s'%s", scanner->whole, expected, scanner->at,
		    scanner->hint ?: "");
	die("'%.200s': expected %s at the end%s", scanner->whole, expected, scanner->hint ?: "");
}

bool scan_accept(struct scanner *scanner, const char *token)
{
	if (strncmp(scanner->at, token, strlen(token)))
		return false;
	if (++scanner->tokens > MAX_TOKENS)
		die("'%.40s...' is too long; use fewer than %d operators", scanner->whole,
		    MAX_TOKENS);
	scanner->at += strlen(token);
	return true;
}

void scan_skip_spaces(struct scanner *scanner)
{
	while (isspace((u8)*scanner->at))
		scanner->at++;
}

bool is_name_char(char c)
{
	return isalnum((u8)c) || c == '_' || (u8)c >= 0x80;
}

bool scan_number(struct scanner *scanner, u64 *value, bool *negative)
{
	const char *digits = scanner->at + (*scanner->at == '-');
	char *end;

	if (!isdigit((u8)*digits))
		return false;
	errno = 0;
	*value = strtoull(digits, &end, 0);
	*negative = digits != scanner->at && *value;
	if (errno || is_name_char(*end) || *end == '.' || (*negative && *value > 1ULL << 63))
		scan_fail(scanner, "an integer of at most 64 bits");
	if (*negative)
		*value = -*value;
	scanner->at = end;
	return true;
}

static char *scan_name(struct scanner *scanner, const char *what)
{
	const char *start = scanner->at;

	do {
		if (!is_name_char(*scanner->at) || isdigit((u8)*scanner->at))
			scan_fail(scanner, what);
		while (is_name_char(*scanner->at))
			scanner->at++;
	} while (scan_accept(scanner, "::"));
	return xstrndup(start, scanner->at - start);
}

static struct expr_path *path_new(enum path_kind kind, struct expr_path *base, char *name)
{
	struct expr_path *path = xcalloc(1, sizeof(*path));

	*path = (struct expr_path){ .kind = kind, .base = base, .name = name };
	return path;
}

static void path_free(struct expr_path *path)
{
	if (!path)
		return;
	path_free(path->base);
	path_free(path->index);
	free(path->name);
	free(path);
}

static bool path_is_result(const struct expr_path *path)
{
	return path->base ? path_is_result(path->base) : path->kind == PATH_RETVAL;
}

static void expect_token(struct scanner *scanner, const char *token, const char *quoted)
{
	if (!scan_accept(scanner, token))
		scan_fail(scanner, quoted);
}

static u64 scan_count(struct scanner *scanner, u64 max_value, const char *what)
{
	struct scanner before = *scanner;
	bool negative;
	u64 count;

	if (!scan_number(scanner, &count, &negative) || !count || count > max_value)
		scan_fail(&before, what);
	return count;
}

static struct expr_path *parse_path(struct scanner *scanner);

static struct expr_path *parse_root(struct scanner *scanner)
{
	struct expr_path *path;

	if (scan_accept(scanner, "(")) {
		path = parse_path(scanner);
		expect_token(scanner, ")", "')'");
		return path;
	}
	if (scan_accept(scanner, "%"))
		return path_new(PATH_REGISTER, NULL, scan_name(scanner, "a register"));
	if (scan_accept(scanner, "$retval"))
		return path_new(PATH_RETVAL, NULL, NULL);
	if (scan_accept(scanner, "$arg")) {
		u64 number = scan_count(scanner, 64, "the argument's number, from 1");

		path = path_new(PATH_ARGUMENT, NULL, NULL);
		path->number = number;
		return path;
	}
	return path_new(PATH_NAME, NULL,
			scan_name(scanner, "a variable, $retval, $argN or %register"));
}

static struct expr_path *parse_index(struct scanner *scanner, struct expr_path *base)
{
	struct expr_path *path = path_new(PATH_INDEX, base, NULL);
	struct scanner before = *scanner;
	bool negative;
	u64 number;

	if (scan_number(scanner, &number, &negative)) {
		path->number = number;
	} else {
		path->index = parse_path(scanner);
		/* $retval is read when a call ends, and the others when it begins. */
		if (path_is_result(base) || path_is_result(path->index))
			scan_fail(&before, "a constant index beside $retval");
	}
	expect_token(scanner, "]", "']'");
	return path;
}

static struct expr_path *parse_path(struct scanner *scanner)
{
	struct expr_path *path;

	if (scan_accept(scanner, "*"))
		return path_new(PATH_INDEX, parse_path(scanner), NULL);
	if (scan_accept(scanner, "&"))
		return path_new(PATH_ADDRESS, parse_path(scanner), NULL);

	path = parse_root(scanner);
	for (;;) {
		if (scan_accept(scanner, "->") || scan_accept(scanner, "."))
			path = path_new(PATH_MEMBER, path, scan_name(scanner, "a member's name"));
		else if (scan_accept(scanner, "["))
			path = parse_index(scanner, path);
		else
			return path;
	}
}

static void parse_cast(struct scanner *scanner, struct expr *expr)
{
	static const char letters[] = "usx";
	static const char *const widths[] = { "8", "16", "32", "64" };
	const char *letter = *scanner->at ? strchr(letters, *scanner->at) : NULL;
	struct scanner before = *scanner;

	if (scan_accept(scanner, "string")) {
		expr->cast = CAST_STRING;
		expr->cast_size = PROBESTAT_MAX_STRING;
		if (isdigit((u8)*scanner->at))
			expr->cast_size = scan_count(scanner, PROBESTAT_MAX_STRING,
						     "a length of 1 to 256");
		return;
	}
	scanner->at += !!letter;
	for (size_t i = 0; letter && i < ARRAY_SIZE(widths); i++) {
		if (scan_accept(scanner, widths[i])) {
			expr->cast = CAST_UNSIGNED + (letter - letters);
			expr->cast_size = 1 << i;
			return;
		}
	}
	scan_fail(&before, "string, log2, or one of u, s and x with 8, 16, 32 or 64");
}

struct expr *expr_parse(struct scanner *scanner, bool may_have_label)
{
	const char *label = scanner->at, *start = label;
	struct expr expr = {};

	while (is_name_char(*start))
		start++;
	if (may_have_label && start > label && *start == '=')
		scanner->at = start + 1;
	start = scanner->at;

	expr.path = parse_path(scanner);
	if (strncmp(scanner->at, ":log2", 5) && scan_accept(scanner, ":"))
		parse_cast(scanner, &expr);
	expr.log2 = expr.cast != CAST_STRING && scan_accept(scanner, ":log2");

	expr.text = xstrndup(start, scanner->at - start);
	expr.label = start > label ? xstrndup(label, start - 1 - label) : xstrdup(expr.text);
	return memcpy(xcalloc(1, sizeof(expr)), &expr, sizeof(expr));
}

void expr_free(struct expr *expr)
{
	path_free(expr->path);
	free(expr->text);
	free(expr->label);
	free(expr);
}

bool expr_is_result(const struct expr *expr)
{
	return path_is_result(expr->path);
}
