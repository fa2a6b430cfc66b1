/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF location expressions and location lists. */
#pragma once

#include "host/dwarf/die.h"

/* A register, by DWARF number, plus an offset. */
struct reg_offset {
	unsigned int reg;
	s64 offset;
};

/* Decodes DW_OP_regN and DW_OP_regx, or DW_OP_bregN and DW_OP_bregx.  False for other ops. */
bool op_is_register(const Dwarf_Op *op, unsigned int *reg);
bool op_is_based(const Dwarf_Op *op, struct reg_offset *based);
/* Likewise DW_OP_litN and the kinds of DW_OP_const. */
bool op_is_constant(const Dwarf_Op *op, u64 *value);

/* A DWARF expression.  libdw needs @attribute to read some operands. */
struct location {
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t nr;
};

/* The location of @variable before the instruction at @address runs.  False if it has none. */
bool location_find(Dwarf_Die *variable, u64 address, struct location *location);

/*
 * Statements without instructions share an address.  GCC distinguishes them by a view number: the
 * index of a row among the line table's rows at that address.
 */
#define LAST_VIEW UINT64_MAX
bool location_find_at_view(Dwarf_Die *variable, u64 address, u64 view, struct location *location);

/* Whether @location is from a location list.  Otherwise it ignores prologue and epilogue. */
bool location_is_list(struct location *location);

/* The operand of DW_OP_addr or DW_OP_addrx.  False for any other @op. */
bool location_get_address(struct location *location, Dwarf_Op *op, u64 *address);
