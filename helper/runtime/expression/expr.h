/* SPDX-License-Identifier: GPL-2.0 */
/* Parses a variable expression of the command line, such as "n=a->b.c[3]:log2". */
#pragma once

#include "lib/util.h"

enum path_kind {
	PATH_NAME,
	PATH_REGISTER, /* %name */
	PATH_ARGUMENT, /* $argN: @number, from 1 */
	PATH_RETVAL,
	PATH_MEMBER, /* @base.name or @base->name */
	PATH_INDEX, /* @base[@index], or if that is NULL @base[@number]; also *@base */
	PATH_ADDRESS, /* &@base */
};

struct expr_path {
	enum path_kind kind;
	char *name;
	s64 number;
	struct expr_path *base;
	struct expr_path *index;
};

enum cast {
	CAST_NONE,
	CAST_UNSIGNED,
	CAST_SIGNED,
	CAST_HEX,
	CAST_STRING,
};

struct expr {
	char *text; /* the source text, without the label */
	char *label; /* its name in the report */
	struct expr_path *path;
	enum cast cast;
	unsigned int cast_size; /* in bytes */
	bool log2;
};

/* Text that is being parsed. */
struct scanner {
	const char *whole;
	const char *at;
	const char *hint; /* added to errors */
	unsigned int tokens;
};

__noreturn void scan_fail(const struct scanner *scanner, const char *expected);
/* Consumes @token and returns true if it is next in the input. */
bool scan_accept(struct scanner *scanner, const char *token);
void scan_skip_spaces(struct scanner *scanner);
/* Consumes a C integer literal, optionally negative.  Returns false if there is none. */
bool scan_number(struct scanner *scanner, u64 *value, bool *negative);
bool is_name_char(char c);

/* Stops before the first character that is not part of the variable. */
struct expr *expr_parse(struct scanner *scanner, bool may_have_label);
void expr_free(struct expr *expr);

/* Whether the root of @expr is $retval. */
bool expr_is_result(const struct expr *expr);
