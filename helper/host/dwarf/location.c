// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "host/dwarf/die.h"
#include "host/dwarf/location.h"
#include "host/elf/cursor.h"

bool op_is_register(const Dwarf_Op *op, unsigned int *reg)
{
	*reg = op->atom == DW_OP_regx ? op->number : (unsigned int)op->atom - DW_OP_reg0;
	return op->atom == DW_OP_regx || (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31);
}

bool op_is_based(const Dwarf_Op *op, struct reg_offset *based)
{
	if (op->atom == DW_OP_bregx)
		*based = (struct reg_offset){ op->number, op->number2 };
	else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		*based = (struct reg_offset){ op->atom - DW_OP_breg0, op->number };
	else
		return false;
	return true;
}

bool op_is_constant(const Dwarf_Op *op, u64 *value)
{
	bool literal = op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31;

	*value = literal ? (u64)op->atom - DW_OP_lit0 : op->number;
	return literal || (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts);
}

bool location_is_list(struct location *location)
{
	unsigned int form = dwarf_whatform(&location->attribute);

	return form == DW_FORM_sec_offset || form == DW_FORM_loclistx || form == DW_FORM_data4 ||
	       form == DW_FORM_data8;
}

bool location_find(Dwarf_Die *variable, u64 address, struct location *location)
{
	return dwarf_attr_integrate(variable, DW_AT_location, &location->attribute) &&
	       dwarf_getlocation_addr(&location->attribute, address, &location->ops, &location->nr,
				      1) == 1 &&
	       location->nr;
}

/* A cursor over the first and last view of each entry of @variable's location list. */
static struct cursor open_view_list(Dwarf_Die *variable)
{
	Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(variable->cu));
	Dwarf_Word offset;
	Dwarf_Half version;

	if (!die_get_section_offset(variable, DW_AT_GNU_locviews, &offset) ||
	    dwarf_cu_info(variable->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL))
		return (struct cursor){ .failed = true };
	return cursor_at_offset(cursor_from_section(elf,
						    version < 5 ? ".debug_loc" : ".debug_loclists"),
				offset);
}

bool location_find_at_view(Dwarf_Die *variable, u64 address, u64 view, struct location *location)
{
	Dwarf_Addr base, start, end;
	struct cursor views;
	ptrdiff_t next = 0;
	bool has_views;

	if (view == LAST_VIEW || !dwarf_attr(variable, DW_AT_location, &location->attribute))
		return location_find(variable, address, location);

	views = open_view_list(variable);
	has_views = !views.failed;
	while ((next = dwarf_getlocations(&location->attribute, next, &base, &start, &end,
					  &location->ops, &location->nr)) > 0) {
		u64 first = has_views ? cursor_read_uleb(&views) : 0;
		/* Without numbers, an empty range can only be told to hold the first view. */
		u64 last = has_views ? cursor_read_uleb(&views) : start == end;

		if ((start < address || (start == address && first <= view)) &&
		    (address < end || (address == end && view < last)))
			return location->nr;
	}
	return false;
}

bool location_get_address(struct location *location, Dwarf_Op *op, u64 *address)
{
	Dwarf_Attribute operand;
	Dwarf_Addr value = op->number;

	if (op->atom == DW_OP_addrx || op->atom == DW_OP_GNU_addr_index) {
		if (dwarf_getlocation_attr(&location->attribute, op, &operand) ||
		    dwarf_formaddr(&operand, &value))
			return false;
	} else if (op->atom != DW_OP_addr) {
		return false;
	}
	*address = value;
	return true;
}
