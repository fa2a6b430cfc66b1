// SPDX-License-Identifier: GPL-2.0
/* Translates DWARF's stack operations.  Those that branch, and typed arithmetic, give null. */
#include <dwarf.h>

#include "host/cfg/frame.h"
#include "host/variables/global.h"
#include "host/variables/operation.h"

#define SIGNED BIT(0)
#define SWAPPED BIT(1)
#define INVERTED BIT(2)

static const struct binary_op {
	u8 atom;
	u8 op;
	u8 flags;
} binary_ops[] = {
	{ DW_OP_plus, PROBESTAT_FETCH_ADD, 0 },
	{ DW_OP_minus, PROBESTAT_FETCH_SUB, 0 },
	{ DW_OP_mul, PROBESTAT_FETCH_MUL, 0 },
	{ DW_OP_div, PROBESTAT_FETCH_DIV, SIGNED },
	{ DW_OP_mod, PROBESTAT_FETCH_MOD, 0 },
	{ DW_OP_and, PROBESTAT_FETCH_AND, 0 },
	{ DW_OP_or, PROBESTAT_FETCH_OR, 0 },
	{ DW_OP_xor, PROBESTAT_FETCH_XOR, 0 },
	{ DW_OP_shl, PROBESTAT_FETCH_SHL, 0 },
	{ DW_OP_shr, PROBESTAT_FETCH_SHR, 0 },
	{ DW_OP_shra, PROBESTAT_FETCH_SAR, SIGNED },
	{ DW_OP_eq, PROBESTAT_FETCH_EQ, 0 },
	{ DW_OP_ne, PROBESTAT_FETCH_EQ, INVERTED },
	{ DW_OP_lt, PROBESTAT_FETCH_LT, SIGNED },
	{ DW_OP_gt, PROBESTAT_FETCH_LT, SIGNED | SWAPPED },
	{ DW_OP_ge, PROBESTAT_FETCH_LT, SIGNED | INVERTED },
	{ DW_OP_le, PROBESTAT_FETCH_LT, SIGNED | SWAPPED | INVERTED },
};

/* DWARF's values are as wide as an address, and those of a fetch program have 64 bits. */
static unsigned int get_address_bits(struct compiler *c)
{
	return 8 * c->site->binary->address_size;
}

static bool emit_binary(struct compiler *c, u8 atom)
{
	for (const struct binary_op *op = binary_ops; op < binary_ops + ARRAY_SIZE(binary_ops);
	     op++) {
		if (op->atom != atom)
			continue;
		for (int i = 0; get_address_bits(c) < 64 && i < 2; i++) {
			emit_extend(&c->code, get_address_bits(c), op->flags & SIGNED);
			emit(&c->code, SWAP);
		}
		if (op->flags & SWAPPED)
			emit(&c->code, SWAP);
		emit_insn(&c->code, op->op, 0, 0);
		if (op->flags & INVERTED)
			emit_with(&c->code, XOR, 1);
		return true;
	}
	return false;
}

static void emit_frame_base(struct compiler *c, const Dwarf_Op *op)
{
	const Dwarf_Op *base = op->atom == DW_OP_fbreg ? scope_get_frame_base(&c->scope) : op;
	bool is_indirect = false, known;
	struct reg_offset at = {};

	if (base && base->atom == DW_OP_call_frame_cfa) {
		bool is_frameless = c->at_start || (c->at_return && !c->arch->return_pops_frame);
		struct frame frame = find_frame(c->site->binary, c->site->address, is_frameless);

		at = (struct reg_offset){ frame.reg, frame.offset };
		is_indirect = frame.is_indirect;
		known = frame.reg != NO_REG;
	} else {
		known = base && c->frame == FRAME_COMPLETE &&
			(op_is_register(base, &at.reg) || op_is_based(base, &at));
	}
	if (!known)
		set_absent(c, "its frame cannot be found here");
	emit_register(c, at.reg, at.offset);
	if (is_indirect)
		emit_load(&c->code, 0, c->site->binary->address_size);
	if (op->atom == DW_OP_fbreg)
		emit_add(&c->code, op->number);
}

/* Later in a call, only the caller's code could tell what a register held at the entry. */
static void emit_entry_value(struct compiler *c, struct location *location, Dwarf_Op *op)
{
	Dwarf_Attribute block;
	unsigned int reg = 0;
	Dwarf_Op *ops;
	size_t nr;

	if (!c->at_entry || dwarf_getlocation_attr(&location->attribute, op, &block) ||
	    dwarf_getlocation(&block, &ops, &nr) || nr != 1 || !op_is_register(ops, &reg))
		set_absent(c, OPTIMISED_OUT);
	emit_register(c, reg, 0);
}

static bool emit_push(struct compiler *c, struct location *location, Dwarf_Op *op)
{
	struct reg_offset based;
	u64 number;

	if (op_is_based(op, &based))
		emit_register(c, based.reg, based.offset);
	else if (location_get_address(location, op, &number))
		global_emit_address(c, number);
	else if (op_is_constant(op, &number))
		emit_imm(&c->code, CONST, number);
	else if (op->atom == DW_OP_fbreg || op->atom == DW_OP_call_frame_cfa)
		emit_frame_base(c, op);
	else if (op->atom == DW_OP_entry_value || op->atom == DW_OP_GNU_entry_value)
		emit_entry_value(c, location, op);
	else
		return false;
	return true;
}

static void emit_absolute(struct compiler *c)
{
	emit_extend(&c->code, get_address_bits(c), true);
	emit_arg(&c->code, PICK, 0);
	emit_with(&c->code, SAR, 63);
	emit_with(&c->code, OR, 1);
	emit(&c->code, MUL);
}

/* @depth is how many values the expression has on the stack: at least one. */
static bool emit_stack_operation(struct compiler *c, const Dwarf_Op *op, unsigned int depth)
{
	struct fetch_code *code = &c->code;

	switch (op->atom) {
	case DW_OP_deref:
		emit_load(code, 0, get_address_bits(c) / 8);
		return true;
	case DW_OP_deref_size:
		emit_load(code, 0, op->number);
		return op->number >= 1 && op->number <= sizeof(u64);
	case DW_OP_plus_uconst:
		emit_add(code, op->number);
		return true;
	case DW_OP_neg:
		emit_with(code, MUL, -1);
		return true;
	case DW_OP_not:
		emit_with(code, XOR, -1);
		return true;
	case DW_OP_abs:
		emit_absolute(c);
		return true;
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		global_emit_tls(c);
		emit(code, ADD);
		return true;
	case DW_OP_dup:
		emit_arg(code, PICK, 0);
		return true;
	case DW_OP_over:
		emit_arg(code, PICK, 1);
		return depth >= 2;
	case DW_OP_pick:
		emit_arg(code, PICK, op->number);
		return depth > op->number;
	case DW_OP_drop:
		emit(code, DROP);
		return true;
	case DW_OP_swap:
		emit(code, SWAP);
		return depth >= 2;
	case DW_OP_rot:
		emit(code, ROT);
		return depth >= 3;
	default:
		return depth >= 2 && emit_binary(c, op->atom);
	}
}

/* Arithmetic on the result would need its type, so only the last operations may be these. */
static void emit_conversion(struct compiler *c, struct location *location, Dwarf_Op *op)
{
	u64 encoding = 0, bits = get_address_bits(c);
	Dwarf_Die type;

	if (!op->number)
		return;
	if (!dwarf_getlocation_die(&location->attribute, op, &type)) {
		encoding = die_get_number(&type, DW_AT_encoding, 0);
		/* clang gives its one-bit type a size of zero. */
		bits = 8 * die_get_number(&type, DW_AT_byte_size, 0) ?: 1;
	}
	if ((encoding != DW_ATE_signed && encoding != DW_ATE_unsigned) ||
	    bits > get_address_bits(c))
		set_absent(c, TOO_COMPLEX);
	else
		emit_extend(&c->code, bits, encoding == DW_ATE_signed);
}

static bool is_conversion(const Dwarf_Op *op)
{
	return op->atom == DW_OP_convert || op->atom == DW_OP_GNU_convert;
}

/* The operations may use the values above depth @floor, and replace them with one. */
static void emit_expression(struct compiler *c, struct location *location, Dwarf_Op *ops, size_t nr,
			    int floor)
{
	Dwarf_Op *conversions = ops + nr;

	while (conversions > ops && is_conversion(conversions - 1))
		conversions--;
	for (Dwarf_Op *op = ops; op < conversions && !c->absent; op++) {
		if (op->atom == DW_OP_GNU_parameter_ref || op->atom == DW_OP_GNU_uninit)
			set_absent(c, OPTIMISED_OUT);
		else if (!emit_push(c, location, op) &&
			 (c->code.depth == floor ||
			  !emit_stack_operation(c, op, c->code.depth - floor)))
			set_absent(c, TOO_COMPLEX);
	}
	if (c->code.depth <= floor)
		set_absent(c, OPTIMISED_OUT);
	for (Dwarf_Op *op = conversions; op < ops + nr; op++)
		emit_conversion(c, location, op);
	while (c->code.depth > floor + 1) {
		emit(&c->code, SWAP);
		emit(&c->code, DROP);
	}
}

void emit_operations(struct compiler *c, struct location *location, Dwarf_Op *ops, size_t nr)
{
	emit_expression(c, location, ops, nr, c->code.depth);
}

void emit_operations_on_top(struct compiler *c, struct location *location)
{
	emit_expression(c, location, location->ops, location->nr, c->code.depth - 1);
}
