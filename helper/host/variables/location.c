// SPDX-License-Identifier: GPL-2.0
/* Reads part of a variable, wherever its pieces are at the site. */
#include <dwarf.h>
#include <sys/param.h>

#include "host/variables/location.h"
#include "host/variables/operation.h"
#include "host/variables/prologue.h"

/* The operations for @size bytes of a variable, from byte @start. */
struct location_piece {
	Dwarf_Die *variable;
	struct location location;
	Dwarf_Op *ops;
	size_t nr;
	u64 start;
	u64 size;
};

static bool is_piece(const Dwarf_Op *op)
{
	return op->atom == DW_OP_piece || op->atom == DW_OP_bit_piece;
}

/*
 * GCC locates a parameter that a clone no longer takes only from view 1, where the function's first
 * statement has yet to run.
 */
static bool find_location(struct compiler *c, Dwarf_Die *variable, struct location *location)
{
	if (location_find_at_view(variable, c->site->address, c->view, location))
		return true;
	return c->at_start && !c->view && dwarf_tag(variable) == DW_TAG_formal_parameter &&
	       scope_get_function(&c->scope) == c->scope.dies.items &&
	       dwarf_hasattr(variable, DW_AT_GNU_locviews) &&
	       location_find_at_view(variable, c->site->address, 1, location);
}

/* Finds the piece that holds byte @offset.  Returns false if that byte has no location. */
static bool find_piece(struct compiler *c, Dwarf_Die *variable, u64 offset,
		       struct location_piece *piece)
{
	struct location *location = &piece->location;
	Dwarf_Op *end;

	*piece = (struct location_piece){ .variable = variable, .size = UINT64_MAX };
	if ((s64)offset < 0 || !find_location(c, variable, location))
		return false;

	piece->ops = location->ops;
	end = location->ops + location->nr;
	for (Dwarf_Op *op = location->ops; op < end; op++) {
		if (!is_piece(op))
			continue;
		if (op->atom == DW_OP_bit_piece && (op->number % 8 || op->number2))
			return false;
		piece->size = op->atom == DW_OP_piece ? op->number : op->number / 8;
		piece->nr = op - piece->ops;
		if (offset - piece->start < piece->size)
			return piece->nr;
		piece->start += piece->size;
		piece->ops = op + 1;
	}
	piece->nr = location->nr;
	return piece->ops == location->ops;
}

static bool is_implicit_pointer(const Dwarf_Op *op)
{
	return op->atom == DW_OP_implicit_pointer || op->atom == DW_OP_GNU_implicit_pointer;
}

static bool is_in_memory(const struct location_piece *piece)
{
	const Dwarf_Op *last = &piece->ops[piece->nr - 1];
	unsigned int reg;

	return !op_is_register(last, &reg) && !is_implicit_pointer(last) &&
	       last->atom != DW_OP_stack_value && last->atom != DW_OP_implicit_value;
}

/* Whether it names a register or a slot that is right only between prologue and epilogue. */
static bool needs_frame(struct compiler *c, struct location_piece *piece)
{
	struct reg_offset based;

	if (c->frame == FRAME_COMPLETE)
		return false;
	/* A list can be trusted, except that no slot is filled before the first instruction. */
	if (location_is_list(&piece->location))
		return c->at_start && piece->ops->atom == DW_OP_fbreg && is_in_memory(piece);
	if (op_is_register(piece->ops, &based.reg) || op_is_based(piece->ops, &based))
		return based.reg < c->arch->nr_regs &&
		       !(c->arch->call_clobbers & REG_BIT(based.reg));
	return piece->ops->atom == DW_OP_fbreg;
}

/* At a return, a slot keeps its value only where a signal handler would not overwrite it. */
static bool outlives_frame(struct compiler *c, const struct location_piece *piece)
{
	const Dwarf_Op *base = scope_get_frame_base(&c->scope);
	int reach = c->arch->entry_cfa + (c->site->binary->kernel ? 0 : c->arch->red_zone);

	return c->at_return && piece->ops->atom == DW_OP_fbreg && base &&
	       base->atom == DW_OP_call_frame_cfa && (s64)piece->ops->number >= -reach;
}

static bool is_spill_pending(struct compiler *c, struct location_piece *piece)
{
	return c->frame == FRAME_IN_PROLOGUE && needs_frame(c, piece) && is_in_memory(piece) &&
	       dwarf_tag(piece->variable) == DW_TAG_formal_parameter;
}

static void check_frame(struct compiler *c, struct location_piece *piece)
{
	if (!needs_frame(c, piece))
		return;
	if (c->frame == FRAME_IN_PROLOGUE)
		set_absent(c, "not set yet");
	else if (!outlives_frame(c, piece))
		set_absent(c, "its frame is gone");
}

static void emit_piece_address(struct compiler *c, struct location_piece *piece)
{
	if (!is_spill_pending(c, piece)) {
		check_frame(c, piece);
		emit_operations(c, &piece->location, piece->ops, piece->nr);
	} else if (piece->nr == 1) {
		prologue_emit_address(c, piece->ops);
	} else if (piece->nr == 2 && piece->ops[1].atom == DW_OP_deref) {
		/* An object that is passed by its address. */
		prologue_emit_spill(c, piece->ops, 0, c->site->binary->address_size);
	} else {
		set_absent(c, TOO_COMPLEX);
	}
}

static void emit_bytes(struct compiler *c, const Dwarf_Block *block, u64 offset, unsigned int size)
{
	u64 value = 0;

	if (offset > block->length || size > block->length - offset)
		set_absent(c, OPTIMISED_OUT);
	while (!c->absent && size--)
		value = value << 8 | block->data[offset + size];
	emit_imm(&c->code, CONST, value);
}

static bool shares_register(struct compiler *c, Dwarf_Die *parameter, unsigned int reg)
{
	struct location_piece piece;
	unsigned int other;
	Dwarf_Die child;

	die_for_each_child(&child, scope_get_function(&c->scope))
		if (dwarf_tag(&child) == DW_TAG_formal_parameter && child.addr != parameter->addr &&
		    find_piece(c, &child, 0, &piece) && op_is_register(piece.ops, &other) &&
		    other == reg)
			return true;
	return false;
}

/*
 * Without views, a parameter's first location already has the changes that need no code of their
 * own.  After "a += 5" clang says that a is its register plus 5 from the entry on, and after
 * "a = b" that both are in one register.
 */
static bool is_changed_argument(struct compiler *c, struct location_piece *piece)
{
	struct reg_offset based;

	if (c->view || !c->at_start || dwarf_tag(piece->variable) != DW_TAG_formal_parameter ||
	    dwarf_hasattr(piece->variable, DW_AT_GNU_locviews) || !scope_get_function(&c->scope))
		return false;
	if (op_is_register(piece->ops, &based.reg))
		return location_is_list(&piece->location) &&
		       shares_register(c, piece->variable, based.reg);
	for (const Dwarf_Op *op = piece->ops; op < piece->ops + piece->nr; op++) {
		bool computes = op->atom > DW_OP_and && op->atom <= DW_OP_xor;

		if (computes || (op_is_based(op, &based) && based.offset))
			return true;
	}
	return false;
}

/* The bytes above the @size that are asked for may be anything. */
static void emit_piece_value(struct compiler *c, struct location_piece *piece, u64 offset,
			     unsigned int size)
{
	Dwarf_Op *last = &piece->ops[piece->nr - 1];
	Dwarf_Block block;
	unsigned int reg;

	if (is_spill_pending(c, piece) && piece->nr == 1) {
		prologue_emit_spill(c, piece->ops, offset, size);
		return;
	}
	if (is_in_memory(piece)) {
		emit_piece_address(c, piece);
		emit_load(&c->code, offset, size);
		return;
	}
	if (!dwarf_getlocation_implicit_value(&piece->location.attribute, last, &block)) {
		emit_bytes(c, &block, offset, size);
		return;
	}

	check_frame(c, piece);
	if (is_changed_argument(c, piece))
		set_absent(c, "the debug information has only a later value");
	if (op_is_register(last, &reg) && piece->nr == 1)
		emit_register(c, reg, 0);
	else if (last->atom == DW_OP_stack_value)
		emit_operations(c, &piece->location, piece->ops, piece->nr - 1);
	else
		set_absent(c, OPTIMISED_OUT);
	if (offset >= sizeof(u64) || offset + size > c->site->binary->address_size)
		set_absent(c, TOO_COMPLEX);
	if (offset)
		emit_with(&c->code, SHR, 8 * offset);
}

static bool emit_constant(struct compiler *c, Dwarf_Die *variable, u64 offset, unsigned int size)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	Dwarf_Word value;

	if (!dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
		return false;
	if (!dwarf_formblock(&attribute, &block))
		emit_bytes(c, &block, offset, size);
	else if (!dwarf_formudata(&attribute, &value) && offset <= sizeof(value) - size)
		emit_imm(&c->code, CONST, value >> (8 * offset));
	else
		return false;
	return true;
}

void location_emit_value(struct compiler *c, Dwarf_Die *variable, u64 offset, unsigned int size)
{
	if (!dwarf_hasattr(variable, DW_AT_location) && emit_constant(c, variable, offset, size))
		return;

	for (unsigned int done = 0, part; done < size; done += part) {
		struct location_piece piece;
		u64 within;

		if (!find_piece(c, variable, offset + done, &piece)) {
			set_absent(c, OPTIMISED_OUT);
			return;
		}
		within = offset + done - piece.start;
		part = MIN(size - done, piece.size - within);
		emit_piece_value(c, &piece, within, part);
		if (done + part < size)
			emit_extend(&c->code, 8 * part, false);
		if (done) {
			emit_with(&c->code, SHL, 8 * done);
			emit(&c->code, OR);
		}
	}
}

void location_emit_address(struct compiler *c, Dwarf_Die *variable, u64 offset)
{
	struct location_piece piece;

	if (!find_piece(c, variable, offset, &piece)) {
		set_absent(c, OPTIMISED_OUT);
	} else if (piece.size != UINT64_MAX || !is_in_memory(&piece)) {
		set_absent(c, "not in memory");
	} else {
		emit_piece_address(c, &piece);
		emit_add(&c->code, offset);
	}
}

bool location_follow_implicit_pointer(struct compiler *c, Dwarf_Die *variable, u64 *offset)
{
	struct location_piece piece;

	if (!find_piece(c, variable, *offset, &piece) || piece.start != *offset ||
	    !is_implicit_pointer(piece.ops) ||
	    dwarf_getlocation_die(&piece.location.attribute, piece.ops, variable))
		return false;
	*offset = piece.ops->number2;
	return true;
}
