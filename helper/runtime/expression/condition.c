// SPDX-License-Identifier: GPL-2.0
/*
 * A comparison with a null variable is false, and so is its negation.  The parser therefore pushes
 * each ! down to the comparisons, and the code for each ends by testing its variables.
 */
#include <ctype.h>

#include "runtime/expression/condition.h"

struct condition_parser {
	struct parser base;
	struct condition *condition;
	struct plan *plan;
	expr_vec *exprs;
};

static bool accept_token(struct condition_parser *parser, const char *token)
{
	return parser_accept_token(&parser->base, token);
}

static bool parse_counter(struct condition_parser *parser, struct term *term)
{
	const char *name = parser_accept_name(&parser->base);
	struct plan *plan = parser->plan;

	if (!name)
		return false;
	term->kind = TERM_COUNTER;
	while (term->number < plan->counters.nr && strcmp(plan->counters.items[term->number], name))
		term->number++;
	if (term->number == plan->counters.nr)
		*vec_add(&plan->counters) = xstrdup(name);
	return true;
}

static bool parse_integer(struct condition_parser *parser, struct term *term)
{
	struct scanner before = parser->base.scanner;
	struct literal literal;

	if (!parser_accept_literal(&parser->base, &literal))
		return false;
	if (!literal.is_integer)
		scan_fail(&before, "an integer of at most 64 bits");
	term->number = literal.integer;
	term->negative = literal.value < 0;
	return true;
}

/* What lies between @quote and the next one, with \n, \t, \\ and the quote itself escaped. */
static char *parse_quoted(struct scanner *scanner, char quote)
{
	char text[PROBESTAT_MAX_STRING];
	size_t length = 0;

	for (; *scanner->at != quote; scanner->at++) {
		char c = *scanner->at;

		if (!c || length == sizeof(text) - 1)
			scan_fail(scanner, "a closing quote within 255 bytes");
		if (c == '\\') {
			c = *++scanner->at;
			if (c != 'n' && c != 't' && c != '\\' && c != quote)
				scan_fail(scanner, "n, t, \\ or a quote after \\");
			c = c == 'n' ? '\n' : c == 't' ? '\t' : c;
		}
		text[length++] = c;
	}
	scanner->at++;
	return xstrndup(text, length);
}

static void parse_character(struct scanner *scanner, struct term *term)
{
	struct scanner before = *scanner;
	char *text = parse_quoted(scanner, '\'');
	size_t length = strlen(text);

	term->number = (u8)text[0];
	free(text);
	if (length != 1)
		scan_fail(&before, "one character (strings go in double quotes)");
}

/*
 * In "(*p & 4)" the parentheses enclose a term.  In "(*p).n" they are part of a variable, and so
 * they are in "(name)", which is never a counter.
 */
static bool starts_enclosed_term(const char *at)
{
	const char *next = *at == '(' ? skip_parentheses(at) : NULL;
	const char *name_end = at + 1;

	if (!next || (*next && strchr(".[-:", *next)))
		return false;
	while (is_name_char(*name_end))
		name_end++;
	return *name_end != ')' || isdigit((u8)at[1]);
}

static void parse_term(struct condition_parser *parser, struct term *term)
{
	struct scanner *scanner = &parser->base.scanner;
	bool negative;
	u64 mask;

	scan_skip_spaces(scanner);
	if (starts_enclosed_term(scanner->at)) {
		accept_token(parser, "(");
		parse_term(parser, term);
		if (!accept_token(parser, ")"))
			scan_fail(scanner, "')'");
	} else if (parse_counter(parser, term) || parse_integer(parser, term) ||
		   parser_accept_word(&parser->base, "NULL") ||
		   parser_accept_word(&parser->base, "false")) {
		/* Nothing more to note. */
	} else if (parser_accept_word(&parser->base, "true")) {
		term->number = 1;
	} else if (accept_token(parser, "'")) {
		parse_character(scanner, term);
	} else if (accept_token(parser, "\"")) {
		term->kind = TERM_STRING;
		term->string = parse_quoted(scanner, '"');
	} else {
		struct expr *expr = expr_parse(scanner, false);

		*vec_add(parser->exprs) = expr;
		term->kind = TERM_VARIABLE;
		term->expr = expr;
	}

	scan_skip_spaces(scanner);
	if (!strncmp(scanner->at, "&&", 2) || !accept_token(parser, "&"))
		return;
	scan_skip_spaces(scanner);
	if (!scan_number(scanner, &mask, &negative))
		scan_fail(scanner, "a number after &");
	term->mask = term->masked ? term->mask & mask : mask;
	term->masked = true;
}

static void parse_relation(struct condition_parser *parser, struct term *left, bool inverted)
{
	const struct relation *relation = parser_accept_relation(&parser->base);
	struct condition_node *node = vec_add(&parser->condition->nodes);

	/* A term by itself is compared with zero. */
	if (!relation) {
		*node = (struct condition_node){ NODE_EQUAL, !inverted, { *left } };
		return;
	}
	node->kind = relation->is_equality ? NODE_EQUAL : NODE_LESS;
	node->inverted = inverted != relation->inverted;
	node->terms[relation->swapped] = *left;
	parse_term(parser, &node->terms[!relation->swapped]);
}

/* "(flags & 4) != 0" and "(*p).n > 0" start with a term in parentheses, not with a condition. */
static bool group_is_term(const char *at)
{
	const char *next = skip_parentheses(at);

	if (!next)
		return false;
	next += strspn(next, " \t\n");
	return *next && !strchr("|)", *next) && strncmp(next, "&&", 2);
}

static void parse_or(struct condition_parser *parser, bool inverted);

static void parse_unary(struct condition_parser *parser, bool inverted)
{
	struct scanner *scanner = &parser->base.scanner;
	struct term left = {};

	while (accept_token(parser, "!"))
		inverted = !inverted;
	if (*scanner->at == '(' && !group_is_term(scanner->at)) {
		accept_token(parser, "(");
		parse_or(parser, inverted);
		if (!accept_token(parser, ")"))
			scan_fail(scanner, "an operator or ')'");
		return;
	}

	parse_term(parser, &left);
	parse_relation(parser, &left, inverted);
}

static void parse_and(struct condition_parser *parser, bool inverted)
{
	parse_unary(parser, inverted);
	while (accept_token(parser, "&&")) {
		parse_unary(parser, inverted);
		vec_add(&parser->condition->nodes)->kind = inverted ? NODE_OR : NODE_AND;
	}
}

static void parse_or(struct condition_parser *parser, bool inverted)
{
	parse_and(parser, inverted);
	while (accept_token(parser, "||")) {
		parse_and(parser, inverted);
		vec_add(&parser->condition->nodes)->kind = inverted ? NODE_AND : NODE_OR;
	}
}

struct condition *condition_parse(const char *text, const char *const *events, size_t nr_events,
				  struct plan *plan, expr_vec *exprs)
{
	struct condition_parser parser = {
		.base = { { .whole = text, .at = text }, events, nr_events, "" },
		.condition = xcalloc(1, sizeof(struct condition)),
		.plan = plan,
		.exprs = exprs,
	};

	parser.condition->text = xstrdup(text);
	parse_or(&parser, false);
	if (*parser.base.scanner.at == '-' || *parser.base.scanner.at == '/')
		parser.base.scanner.hint = "; a counter must be spelt as it is in -e";
	if (*parser.base.scanner.at)
		scan_fail(&parser.base.scanner, "one of == != < <= > >= && ||");
	return parser.condition;
}

void condition_free(struct condition *condition)
{
	if (!condition)
		return;
	vec_for_each(node, &condition->nodes) {
		free(node->terms[0].string);
		free(node->terms[1].string);
	}
	free(condition->nodes.items);
	free(condition->text);
	free(condition);
}
