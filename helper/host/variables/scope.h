/* SPDX-License-Identifier: GPL-2.0 */
/* The variables in scope at an address. */
#pragma once

#include "host/dwarf/die.h"

/* @dies runs from the subprogram through its blocks and inlined copies; empty without DWARF. */
struct scope {
	struct binary *binary;
	u64 address;
	VEC(Dwarf_Die) dies;
	bool lacks_addresses; /* the function was folded, so its location lists are invalid */
};

/*
 * Fills @scope with the DIEs that contain @address.  Unless @function is NULL, it is the innermost
 * function of @scope, and the instances that are inlined into it are omitted.
 */
void scope_open(struct scope *scope, struct binary *binary, u64 address, Dwarf_Die *function);
void scope_close(struct scope *scope);

/* The innermost function or inlined copy, or NULL. */
Dwarf_Die *scope_get_function(struct scope *scope);
/* Calls @visit for each variable, innermost first.  Stops and returns true if @visit does. */
bool scope_for_each_variable(struct scope *scope, bool (*visit)(Dwarf_Die *variable, void *arg),
			     void *arg);
/* What DW_OP_fbreg is relative to, or NULL if that is not a single operation. */
const Dwarf_Op *scope_get_frame_base(struct scope *scope);
