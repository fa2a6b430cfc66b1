// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "host/dwarf/units.h"
#include "host/variables/scope.h"

void scope_open(struct scope *scope, struct binary *binary, u64 address, Dwarf_Die *function)
{
	die_vec around = binary_find_scopes(binary, address);
	bool reached = false;

	*scope = (struct scope){ .binary = binary, .address = address };
	for (size_t i = around.nr; i--;) {
		Dwarf_Die *die = &around.items[i];

		if (reached && die_is_function(die))
			break;
		if (dwarf_tag(die) == DW_TAG_subprogram)
			scope->dies.nr = 0;
		else if (!scope->dies.nr)
			continue;
		*vec_add(&scope->dies) = *die;
		reached |= function && die->addr == function->addr;
	}
	free(around.items);

	if (!function || reached)
		return;

	/* An inlined copy can begin outside its ranges; a folded function has another's code. */
	if (dwarf_tag(function) == DW_TAG_subprogram) {
		range_vec ranges = die_get_ranges(function);

		scope->dies.nr = 0;
		scope->lacks_addresses = !ranges_contain(&ranges, address) || !ranges.items->start;
		free(ranges.items);
	}
	*vec_add(&scope->dies) = *function;
}

void scope_close(struct scope *scope)
{
	free(scope->dies.items);
}

static bool has_instance(Dwarf_Die *block, Dwarf_Die *variable)
{
	Dwarf_Die child, origin;

	die_for_each_child(&child, block)
		if (die_follow_reference(&child, DW_AT_abstract_origin, &origin) &&
		    origin.addr == variable->addr)
			return true;
	return false;
}

/* Leaves out the variables that have an instance in @except, unless that is NULL. */
static bool visit_block(Dwarf_Die *block, Dwarf_Die *except,
			bool (*visit)(Dwarf_Die *variable, void *arg), void *arg)
{
	Dwarf_Die child;

	die_for_each_child(&child, block) {
		int tag = dwarf_tag(&child);

		if (tag != DW_TAG_variable && tag != DW_TAG_formal_parameter)
			continue;
		if (!(except && has_instance(except, &child)) && visit(&child, arg))
			return true;
	}
	return false;
}

bool scope_for_each_variable(struct scope *scope, bool (*visit)(Dwarf_Die *variable, void *arg),
			     void *arg)
{
	for (size_t i = scope->dies.nr; i--;) {
		Dwarf_Die *block = &scope->dies.items[i];
		Dwarf_Die origin;

		if (visit_block(block, NULL, visit, arg))
			return true;
		/* Static variables, and some that are optimised out, are only in the origin. */
		if (die_follow_reference(block, DW_AT_abstract_origin, &origin) &&
		    visit_block(&origin, block, visit, arg))
			return true;
		if (die_is_function(block))
			break;
	}
	return false;
}

const Dwarf_Op *scope_get_frame_base(struct scope *scope)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t nr;

	if (!scope->dies.nr || !dwarf_attr(scope->dies.items, DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation_addr(&attribute, scope->address, &ops, &nr, 1) != 1 || nr != 1)
		return NULL;
	return ops;
}

Dwarf_Die *scope_get_function(struct scope *scope)
{
	for (size_t i = scope->dies.nr; i--;)
		if (die_is_function(&scope->dies.items[i]))
			return &scope->dies.items[i];
	return NULL;
}
