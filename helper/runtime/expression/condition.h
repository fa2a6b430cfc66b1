/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the expression of --if. */
#pragma once

#include "runtime/expression/parser.h"
#include "runtime/plan/plan.h"

enum term_kind {
	TERM_NUMBER,
	TERM_STRING,
	TERM_COUNTER,
	TERM_VARIABLE,
};

struct term {
	enum term_kind kind;
	u64 number; /* also a counter's index */
	bool negative;
	char *string;
	const struct expr *expr;
	bool masked;
	u64 mask;
};

enum node_kind {
	NODE_EQUAL,
	NODE_LESS,
	NODE_AND, /* of the two nodes before it */
	NODE_OR,
};

struct condition_node {
	enum node_kind kind;
	bool inverted;
	struct term terms[2];
};

struct condition {
	char *text;
	VEC(struct condition_node) nodes; /* in postfix order */
};

/*
 * Parses @text.  Appends the @events that it names to @plan->counters, and its variables to @exprs,
 * which owns them.
 */
struct condition *condition_parse(const char *text, const char *const *events, size_t nr_events,
				  struct plan *plan, expr_vec *exprs);
void condition_free(struct condition *condition);
