// SPDX-License-Identifier: GPL-2.0
/*
 * The arguments of a USDT marker are operands in the assembler's syntax, each after its size:
 * "-4@%edi 8@16(%rax,%rdx,8) 4@count(%rip) 2@$7" on x86, "-4@x0 8@[sp, 16] 2@#7" on Arm.
 */
#include <ctype.h>

#include "host/variables/global.h"
#include "host/variables/marker.h"

/* The text of argument @number, from 1, or NULL.  The caller frees it. */
static char *find_argument(const char *text, unsigned int number)
{
	for (;;) {
		size_t length = 0;

		text += strspn(text, " ");
		for (bool nested = false; text[length] && (nested || text[length] != ' '); length++)
			nested = text[length] == '[' || (nested && text[length] != ']');
		if (!length)
			return NULL;
		if (!--number)
			return xstrndup(text, length);
		text += length;
	}
}

static char *scan_word(const char **at)
{
	const char *start = *at;

	while (is_name_char(**at) || **at == '.')
		++*at;
	return xstrndup(start, *at - start);
}

static bool accept_token(const char **at, const char *token)
{
	if (strncmp(*at, token, strlen(token)))
		return false;
	*at += strlen(token);
	return true;
}

static bool accept_number(const char **at, u64 *value)
{
	char *end;

	if (!isdigit((u8)(*at)[**at == '-' || **at == '+']))
		return false;
	*value = strtoull(*at, &end, 0);
	*at = end;
	return true;
}

static void parse_register(struct compiler *c, const char **at)
{
	char *name __autofree = scan_word(at);

	if (!strcmp(name, "xzr") || !strcmp(name, "wzr"))
		emit_imm(&c->code, CONST, 0);
	else
		emit_extend(&c->code, emit_named_register(c, name), false);
}

/* Parses a sum of numbers and at most one symbol, which may be empty.  Returns that symbol. */
static const struct symbol *parse_displacement(struct compiler *c, const char **at, u64 *total)
{
	const struct symbol *symbol = NULL;
	u64 number;

	*total = 0;
	while (**at && !strchr("(]", **at) && !c->absent) {
		bool expects_tpoff;
		char *name;

		if (accept_number(at, &number)) {
			*total += number;
			continue;
		}
		accept_token(at, "+");
		name = scan_word(at);
		symbol = symbol ? NULL : global_find_visible_symbol(c, name);
		expects_tpoff = symbol && symbol->type == STT_TLS;

		if (!symbol || accept_token(at, "@tpoff") != expects_tpoff)
			set_absent(c, "its symbol is stripped or ambiguous");
		free(name);
	}
	return symbol;
}

/* Pushes a displacement, which is relative to the thread pointer if its symbol is thread-local. */
static const struct symbol *emit_displacement(struct compiler *c, const char **at)
{
	u64 total;
	const struct symbol *symbol = parse_displacement(c, at, &total);

	if (symbol && symbol->type == STT_TLS) {
		global_emit_symbol(c, symbol);
		emit_add(&c->code, total);
		emit_imm(&c->code, TLS, 0);
		emit(&c->code, SUB);
	} else if (symbol) {
		emit_address(c, symbol->address + total);
	} else {
		emit_imm(&c->code, CONST, total);
	}
	return symbol;
}

static bool emit_x86_operand(struct compiler *c, const char **at, unsigned int size)
{
	bool is_thread_relative = accept_token(at, "%fs:"), has_symbol;
	u64 scale = 1;

	if (accept_token(at, "%")) {
		parse_register(c, at);
		return true;
	}
	if (accept_token(at, "$")) {
		emit_displacement(c, at);
		return true;
	}

	has_symbol = emit_displacement(c, at);
	if (!(has_symbol && accept_token(at, "(%rip)")) && accept_token(at, "(")) {
		if (accept_token(at, "%")) {
			parse_register(c, at);
			emit(&c->code, ADD);
		}
		if (accept_token(at, ",%")) {
			parse_register(c, at);
			if (accept_token(at, ",") && !accept_number(at, &scale))
				return false;
			emit_with(&c->code, MUL, scale);
			emit(&c->code, ADD);
		}
		if (!accept_token(at, ")"))
			return false;
	}
	if (is_thread_relative) {
		emit_imm(&c->code, TLS, 0);
		emit(&c->code, ADD);
	}
	emit_load(&c->code, 0, size);
	return true;
}

static void emit_arm_term(struct compiler *c, const char **at)
{
	u64 number;

	accept_token(at, "#");
	if (accept_token(at, ":lo12:")) {
		emit_displacement(c, at);
		emit_with(&c->code, AND, 0xfff);
	} else if (accept_number(at, &number)) {
		emit_imm(&c->code, CONST, number);
	} else {
		parse_register(c, at);
	}
}

static bool emit_arm_operand(struct compiler *c, const char **at, unsigned int size)
{
	bool in_memory = accept_token(at, "[");

	emit_arm_term(c, at);
	if (!in_memory)
		return true;
	if (accept_token(at, ", ")) {
		emit_arm_term(c, at);
		if (accept_token(at, ", lsl ")) {
			emit_arm_term(c, at);
			emit(&c->code, SHL);
		}
		emit(&c->code, ADD);
	}
	emit_load(&c->code, 0, size);
	return accept_token(at, "]");
}

/* The oldest markers give no size. */
static bool parse_type(struct compiler *c, const char **at, struct marker_type *type)
{
	const char *rest = *at;
	struct marker_type given;
	u64 size;

	*type = (struct marker_type){ .size = c->site->binary->address_size };
	given.is_signed = accept_token(&rest, "-");
	if (!accept_number(&rest, &size))
		return true;
	given.is_float = accept_token(&rest, "f");
	if (!accept_token(&rest, "@"))
		return true;
	if (size != 1 && size != 2 && size != 4 && size != 8)
		return false;
	given.size = size;
	*type = given;
	*at = rest;
	return true;
}

bool marker_emit_argument(struct compiler *c, unsigned int number, struct marker_type *type)
{
	char *text = find_argument(c->site->marker_args, number);
	const char *at = text;
	bool understood;

	if (!text)
		return false;
	understood = parse_type(c, &at, type);
	/* Only the first register of a pair is named. */
	if (type->size > c->site->binary->address_size && isalpha((u8)*at))
		understood = false;
	else if (understood && c->arch->has_att_syntax)
		understood = emit_x86_operand(c, &at, type->size);
	else if (understood)
		understood = emit_arm_operand(c, &at, type->size);
	if (!understood || *at)
		set_absent(c, TOO_COMPLEX);
	free(text);
	return true;
}
