// SPDX-License-Identifier: GPL-2.0
/* Compiles the condition of --if for one probe. */
#include <sys/param.h>

#include "host/variables/filter.h"

struct var_slot *slot_find(const slot_vec *slots, const struct expr *expr)
{
	vec_for_each(slot, slots)
		if (slot->expr && !strcmp(slot->expr->text, expr->text))
			return slot;
	return NULL;
}

/* A term, resolved against the variables of one probe. */
struct bound_term {
	struct term term;
	const struct var_slot *slot;
	u16 index;
};

static const struct plan_enumerator *find_constant(const struct condition_node *node, int side,
						   const slot_vec *slots)
{
	const struct term *term = &node->terms[side], *other = &node->terms[!side];

	if (!term->expr || !other->expr || slot_find(slots, term->expr)->known)
		return NULL;
	vec_for_each(constant, &slot_find(slots, other->expr)->var.enumerators) {
		const char *name = strrchr(term->expr->text, ':');

		if (!strcmp(constant->name, name ? name + 1 : term->expr->text))
			return constant;
	}
	return NULL;
}

bool condition_names_constant(const struct condition *condition, const slot_vec *slots,
			      const struct expr *expr)
{
	vec_for_each(node, &condition->nodes)
		for (int side = 0; side < 2; side++)
			if (node->terms[side].expr == expr && find_constant(node, side, slots))
				return true;
	return false;
}

static struct bound_term bind_term(const struct condition_node *node, int side,
				   const slot_vec *slots)
{
	const struct plan_enumerator *constant = find_constant(node, side, slots);
	struct bound_term operand = { .term = node->terms[side] };

	if (constant) {
		operand.term = (struct term){ .number = constant->value };
		operand.term.negative = constant->value < 0 &&
					slot_find(slots, node->terms[!side].expr)->is_signed;
	} else if (operand.term.expr) {
		operand.slot = slot_find(slots, operand.term.expr);
		operand.index = operand.slot - slots->items;
	}
	return operand;
}

static bool has_value(const struct condition_node *node, int side, const slot_vec *slots)
{
	const struct var_slot *slot = bind_term(node, side, slots).slot;

	return !slot || slot->fetched;
}

bool condition_is_evaluable(const struct condition *condition, const slot_vec *slots)
{
	__autofree bool *stack = xcalloc(condition->nodes.nr, sizeof(*stack));
	size_t depth = 0;

	vec_for_each(node, &condition->nodes) {
		if (node->kind != NODE_AND && node->kind != NODE_OR) {
			stack[depth++] = has_value(node, 0, slots) && has_value(node, 1, slots);
			continue;
		}
		depth--;
		stack[depth - 1] = node->kind == NODE_AND ? stack[depth - 1] && stack[depth] :
							    stack[depth - 1] || stack[depth];
	}
	return stack[0];
}

static bool is_string(const struct bound_term *operand)
{
	return operand->term.string || (operand->slot && operand->slot->string_size);
}

static bool may_be_negative(const struct bound_term *operand)
{
	if (operand->term.masked && (s64)operand->term.mask >= 0)
		return false;
	return operand->slot ? operand->slot->is_signed : operand->term.negative;
}

static void emit_number(struct fetch_code *code, const struct bound_term *operand)
{
	if (operand->slot)
		emit_arg(code, WORD, operand->index);
	else if (operand->term.kind == TERM_COUNTER)
		emit_arg(code, COUNTER, operand->term.number);
	else
		emit_imm(code, CONST, operand->term.number);
	if (operand->term.masked)
		emit_with(code, AND, operand->term.mask);
}

/* Whether @operand is a constant that has the same value as a signed and as an unsigned number. */
static bool is_small_constant(const struct bound_term *operand)
{
	return !operand->slot && operand->term.kind != TERM_COUNTER &&
	       (s64)operand->term.number >= 0;
}

/* Numbers compare by value, so that -1 is less than any unsigned number and equals none. */
static void compare_numbers(struct fetch_code *code, enum node_kind kind,
			    const struct bound_term *a, const struct bound_term *b)
{
	bool a_signed = may_be_negative(a) || (is_small_constant(a) && may_be_negative(b));
	bool b_signed = may_be_negative(b) || (is_small_constant(b) && may_be_negative(a));

	emit_number(code, a);
	emit_number(code, b);
	if (kind == NODE_EQUAL)
		emit(code, EQ);
	else if (a_signed && b_signed)
		emit(code, LT);
	else
		emit(code, LTU);
	if (a_signed == b_signed)
		return;

	emit_number(code, a_signed ? a : b);
	emit_with(code, SHR, 63);
	if (kind == NODE_LESS && a_signed) {
		emit(code, OR);
	} else {
		emit_with(code, XOR, 1);
		emit(code, AND);
	}
}

static size_t get_string_size(const struct bound_term *operand)
{
	return operand->slot ? operand->slot->string_size : strlen(operand->term.string) + 1;
}

static void emit_string_word(struct fetch_code *code, const struct bound_term *operand, size_t at)
{
	u64 word = 0;

	if (operand->slot && at < get_string_size(operand)) {
		emit_insn(code, PROBESTAT_FETCH_WORD, operand->index, at / sizeof(word));
		return;
	}
	for (size_t i = at; i < MIN(at + sizeof(word), get_string_size(operand)); i++)
		word |= (u64)(u8)operand->term.string[i] << (8 * (i - at));
	emit_imm(code, CONST, word);
}

/* Strings are zero-padded, and one that fills its buffer has an implicit terminator. */
static void compare_strings(struct fetch_code *code, const struct bound_term *a,
			    const struct bound_term *b)
{
	size_t size = MIN(get_string_size(a) + !!a->slot, get_string_size(b) + !!b->slot);

	for (size_t at = 0; at < size; at += sizeof(u64)) {
		emit_string_word(code, a, at);
		emit_string_word(code, b, at);
		emit(code, EQ);
		if (at)
			emit(code, AND);
	}
}

static void compile_comparison(const struct condition *condition, const struct condition_node *node,
			       const slot_vec *slots, struct fetch_code *code)
{
	struct bound_term operands[2] = { bind_term(node, 0, slots), bind_term(node, 1, slots) };
	struct bound_term *a = &operands[0], *b = &operands[1];

	for (const struct bound_term *operand = a; operand <= b; operand++) {
		const struct var_slot *slot = operand->slot;

		if (slot && !slot->known) {
			emit_imm(code, CONST, 0);
			return;
		}
		if (slot && (slot->var.format == VAR_FLOAT || slot->var.format == VAR_DOUBLE))
			die("--if '%s': %s is floating-point; compare only integers and strings",
			    condition->text, slot->expr->text);
	}

	if (!is_string(a) && !is_string(b))
		compare_numbers(code, node->kind, a, b);
	else if (is_string(a) && is_string(b) && node->kind == NODE_EQUAL && !a->term.masked &&
		 !b->term.masked)
		compare_strings(code, a, b);
	else
		die("--if '%s': a string can only be == or != another, such as name:string",
		    condition->text);

	if (node->inverted)
		emit_with(code, XOR, 1);
	for (const struct bound_term *operand = a; operand <= b; operand++) {
		if (operand->slot) {
			emit_arg(code, VALID, operand->index);
			emit(code, AND);
		}
	}
}

void condition_compile(const struct condition *condition, const slot_vec *slots,
		       struct fetch_code *code)
{
	vec_for_each(node, &condition->nodes) {
		if (node->kind == NODE_AND)
			emit(code, AND);
		else if (node->kind == NODE_OR)
			emit(code, OR);
		else
			compile_comparison(condition, node, slots, code);
	}
	emit(code, KEEP);
	if (!code_fits(code, 0))
		die("--if '%.200s' is too complex; use fewer comparisons or parentheses",
		    condition->text);
}
