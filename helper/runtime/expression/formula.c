// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "runtime/expression/formula.h"

const char formula_statistic_names[NR_FORMULA_STATISTICS][6] = {
	[FORMULA_SUM] = "sum",	 [FORMULA_MIN] = "min",	    [FORMULA_MAX] = "max",
	[FORMULA_P50] = "p50",	 [FORMULA_P99] = "p99",	    [FORMULA_MEAN] = "mean",
	[FORMULA_SELF] = "self", [FORMULA_TOTAL] = "total",
};

static struct formula_node *add_node(struct formula *formula, enum formula_node_kind kind)
{
	struct formula_node *node = vec_add(&formula->nodes);

	node->kind = kind;
	return node;
}

/* Parses an optional ".STAT", which must be among the first @count statistics. */
static void parse_statistic(struct parser *parser, struct formula_node *node, size_t count)
{
	node->has_statistic = scan_accept(&parser->scanner, ".");
	while (node->has_statistic &&
	       !parser_accept_word(parser, formula_statistic_names[node->statistic])) {
		if (++node->statistic < count)
			continue;
		parser->scanner.hint = NULL;
		scan_fail(&parser->scanner, "one of sum, mean, min, max, p50, p99, self and total");
	}
}

/* "len.p99" is also a valid path, so a last member with the name of a statistic is given back. */
static void parse_variable(struct parser *parser, struct formula_node *node)
{
	struct scanner *scanner = &parser->scanner;
	const char *start = scanner->at, *dot;

	expr_free(expr_parse(scanner, false));
	dot = memrchr(start, '.', scanner->at - start);
	for (size_t i = 0; dot && *scanner->at != '.' && i < FORMULA_SELF; i++) {
		size_t length = strlen(formula_statistic_names[i]);

		if (dot + 1 + length == scanner->at &&
		    !strncmp(dot + 1, formula_statistic_names[i], length))
			scanner->at = dot;
	}
	if (*scanner->at == '-' && isalpha((u8)scanner->at[1]))
		die("'%.200s': '%.*s' is not among the events; add it to -e,\n"
		    "or put spaces around a minus sign",
		    scanner->whole, (int)strcspn(start, " .+*/()<>=!"), start);
	node->name = xstrndup(start, scanner->at - start);
	parse_statistic(parser, node, FORMULA_SELF);
}

/* The parentheses of "(*p).n" and "(*p)->n" belong to a variable. */
static bool starts_subexpression(const char *at)
{
	const char *next = *at == '(' ? skip_parentheses(at) ?: "" : NULL;

	return next && (!*next || (!strchr(".[:", *next) && strncmp(next, "->", 2)));
}

static void parse_factor(struct parser *parser, struct formula *formula)
{
	struct scanner *scanner = &parser->scanner;
	struct formula_node *node;
	const char *name;

	scan_skip_spaces(scanner);
	if (starts_subexpression(scanner->at)) {
		scan_accept(scanner, "(");
		formula_parse(parser, formula);
		if (!parser_accept_token(parser, ")"))
			scan_fail(scanner, "an operator or ')'");
		return;
	}

	node = add_node(formula, FORMULA_NUMBER);
	name = parser_accept_name(parser);
	if (name) {
		node->kind = FORMULA_NAME;
		node->name = xstrdup(name);
		parse_statistic(parser, node, NR_FORMULA_STATISTICS);
	} else if (parser_accept_token(parser, "-")) {
		parse_factor(parser, formula);
		add_node(formula, FORMULA_SUBTRACT);
	} else if (parser_accept_word(parser, "calls")) {
		node->kind = FORMULA_CALLS;
	} else if (!parser_accept_literal(parser, &node->literal)) {
		if (!*scanner->at || !(is_name_char(*scanner->at) || strchr("$%*&(", *scanner->at)))
			scan_fail(scanner, "an event, a variable, calls or a number");
		node->kind = FORMULA_VARIABLE;
		scanner->hint = "; an event must be spelt as it is in -e";
		parse_variable(parser, node);
		scanner->hint = NULL;
	}
}

/* Parses operands that are joined by either of the two @operators, from left to right. */
static void parse_chain(struct parser *parser, struct formula *formula, const char *operators,
			void (*parse_operand)(struct parser *parser, struct formula *formula))
{
	parse_operand(parser, formula);
	for (;;) {
		char token[2] = {};

		scan_skip_spaces(&parser->scanner);
		token[0] = *parser->scanner.at;
		if (token[0] != operators[0] && token[0] != operators[1])
			return;
		scan_accept(&parser->scanner, token);
		parse_operand(parser, formula);
		add_node(formula, token[0]);
	}
}

static void parse_product(struct parser *parser, struct formula *formula)
{
	parse_chain(parser, formula, "*/", parse_factor);
}

void formula_parse(struct parser *parser, struct formula *formula)
{
	parse_chain(parser, formula, "+-", parse_product);
}

void formula_start_parser(struct parser *parser, const char *text, const char *const *names,
			  size_t name_count)
{
	*parser = (struct parser){ { .whole = text, .at = text }, names, name_count, ".-/" };
}

void formula_free(struct formula *formula)
{
	vec_for_each(node, &formula->nodes)
		free(node->name);
	free(formula->nodes.items);
}
