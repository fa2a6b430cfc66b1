/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the arithmetic of -M and --assert, such as "(cycles - cycles:k) / len.sum". */
#pragma once

#include "runtime/expression/parser.h"

enum formula_statistic {
	FORMULA_SUM,
	FORMULA_MIN,
	FORMULA_MAX,
	FORMULA_P50,
	FORMULA_P99,
	FORMULA_MEAN,
	FORMULA_SELF, /* this and the next are only for events */
	FORMULA_TOTAL,
	NR_FORMULA_STATISTICS
};

extern const char formula_statistic_names[NR_FORMULA_STATISTICS][6];

enum formula_node_kind {
	FORMULA_NUMBER,
	FORMULA_CALLS,
	FORMULA_NAME, /* one of parser.names: an event or a metric */
	FORMULA_VARIABLE,
	/* These apply to the two operands before them. */
	FORMULA_ADD = '+',
	FORMULA_SUBTRACT = '-',
	FORMULA_MULTIPLY = '*',
	FORMULA_DIVIDE = '/',
};

struct formula_node {
	enum formula_node_kind kind;
	enum formula_statistic statistic;
	bool has_statistic; /* otherwise @statistic is FORMULA_SUM */
	struct literal literal;
	char *name;
};

struct formula {
	VEC(struct formula_node) nodes; /* in postfix order */
};

/* Starts @parser on @text.  The @name_count @names are the events and metrics that it may use. */
void formula_start_parser(struct parser *parser, const char *text, const char *const *names,
			  size_t name_count);
/* Fills the zeroed @formula.  Stops before the first character that is not part of it. */
void formula_parse(struct parser *parser, struct formula *formula);
void formula_free(struct formula *formula);
