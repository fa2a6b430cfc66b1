// SPDX-License-Identifier: GPL-2.0
/* Reads the DWARF expressions that multiply and add registers, as optimised loops have them. */
#include <dwarf.h>

#include "host/annotate/linear.h"
#include "host/dwarf/location.h"

#define MAX_DEPTH 8

static bool is_constant(const struct sum *sum)
{
	return !sum->terms[0].factor;
}

static void scale_sum(struct sum *sum, u64 factor)
{
	sum->terms[0].factor *= factor;
	sum->terms[1].factor *= factor;
	sum->offset *= factor;
}

static bool add_sums(struct sum *sum, const struct sum *more)
{
	for (size_t i = 0; i < ARRAY_SIZE(more->terms) && more->terms[i].factor; i++) {
		if (sum->terms[1].factor)
			return false;
		sum_add(sum, more->terms[i].reg, more->terms[i].factor);
	}
	sum->offset += (u64)more->offset;
	return true;
}

static bool read_operand(struct sum *sum, const Dwarf_Op *op, u8 nr_regs)
{
	struct reg_offset based;
	u64 constant;

	if (op_is_based(op, &based) && based.reg < nr_regs)
		*sum = (struct sum){ .terms[0] = { based.reg, 1 }, .offset = based.offset };
	else if (op_is_constant(op, &constant))
		*sum = (struct sum){ .offset = constant };
	else
		return false;
	return true;
}

static bool apply_operator(struct sum *a, struct sum b, u8 atom)
{
	if (atom == DW_OP_minus)
		scale_sum(&b, -1);
	if (atom == DW_OP_plus || atom == DW_OP_minus)
		return add_sums(a, &b);
	if (!is_constant(&b) || (atom != DW_OP_mul && (atom != DW_OP_shl || (u64)b.offset > 31)))
		return false;
	scale_sum(a, atom == DW_OP_mul ? b.offset : 1LL << b.offset);
	return true;
}

/* Clang gets a count from an offset by an exact division, and multiplies it out again. */
static bool is_rescaling(const Dwarf_Op *op, const Dwarf_Op *end)
{
	return end - op >= 4 && op[0].atom == DW_OP_consts && op[1].atom == DW_OP_div &&
	       op[2].atom == DW_OP_consts && op[3].atom == DW_OP_mul && (s64)op[0].number > 0 &&
	       !((s64)op[2].number % (s64)op[0].number);
}

bool sum_from_dwarf(struct sum *sum, const Dwarf_Op *ops, size_t nr, u8 nr_regs)
{
	struct sum stack[MAX_DEPTH];
	size_t depth = 0;

	for (const Dwarf_Op *op = ops; op < ops + nr; op++) {
		if (depth && is_rescaling(op, ops + nr)) {
			scale_sum(&stack[depth - 1], (s64)op[2].number / (s64)op[0].number);
			op += 3;
		} else if (depth && op->atom == DW_OP_plus_uconst) {
			stack[depth - 1].offset += op->number;
		} else if (depth < MAX_DEPTH && read_operand(&stack[depth], op, nr_regs)) {
			depth++;
		} else if (depth >= 2 &&
			   apply_operator(&stack[depth - 2], stack[depth - 1], op->atom)) {
			depth--;
		} else {
			return false;
		}
	}
	if (depth != 1 || is_constant(stack))
		return false;
	*sum = stack[0];
	return true;
}
