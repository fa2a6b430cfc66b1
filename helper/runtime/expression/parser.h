/* SPDX-License-Identifier: GPL-2.0 */
/* The operands and relations that the expressions of --if, -M and --assert have in common. */
#pragma once

#include "runtime/expression/expr.h"

typedef VEC(struct expr *) expr_vec;

struct parser {
	struct scanner scanner;
	const char *const *names; /* of events and metrics, which need not be C identifiers */
	size_t name_count;
	const char *name_delimiters; /* which of . - / may directly follow one of @names */
};

/* A numeric literal. */
struct literal {
	double value; /* in nanoseconds if @is_time */
	u64 integer; /* @value in two's complement, if @is_integer */
	bool is_integer;
	bool is_time;
};

/* "a OP b" is "a == b" or "a < b", after swapping the operands and inverting the result. */
struct relation {
	char token[3];
	bool is_equality;
	bool swapped;
	bool inverted;
};

/*
 * Each parser_accept function skips spaces.  It then consumes its item if that is next, and
 * otherwise returns false or NULL.
 */
bool parser_accept_token(struct parser *parser, const char *token);
/* As parser_accept_token(), unless @word only starts a longer name or a variable's path. */
bool parser_accept_word(struct parser *parser, const char *word);
/* Returns the longest match in @parser->names. */
const char *parser_accept_name(struct parser *parser);
/* A C integer or a decimal fraction, optionally with one of the units ns, us, ms and s. */
bool parser_accept_literal(struct parser *parser, struct literal *literal);
const struct relation *parser_accept_relation(struct parser *parser);

/* What follows the ')' that matches the '(' at @at; NULL if a quote or the end comes first. */
const char *skip_parentheses(const char *at);
