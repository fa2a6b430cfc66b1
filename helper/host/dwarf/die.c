// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "host/dwarf/die.h"

bool die_follow_reference(Dwarf_Die *die, unsigned int name, Dwarf_Die *result)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), result);
}

u64 die_get_number(Dwarf_Die *die, unsigned int name, u64 default_value)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value))
		return default_value;
	return value;
}

const char *die_get_string(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

bool die_get_section_offset(Dwarf_Die *die, unsigned int name, Dwarf_Word *offset)
{
	Dwarf_Attribute attribute, *found = dwarf_attr(die, name, &attribute);
	u32 value;

	/* dwarf_formudata() knows only some of the sections that such an offset can be in. */
	if (!found || dwarf_whatform(found) != DW_FORM_sec_offset)
		return !dwarf_formudata(found, offset);
	memcpy(&value, found->valp, sizeof(value));
	*offset = value;
	return true;
}

bool die_has_flag(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	bool flag;

	return !dwarf_formflag(dwarf_attr(die, name, &attribute), &flag) && flag;
}

bool die_is_function(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

void for_each_unit_die(Dwarf *dwarf, bool (*visit)(Dwarf_Die *unit, void *arg), void *arg)
{
	Dwarf *files[] = { dwarf, dwarf_getalt(dwarf) };

	for (size_t i = 0; i < ARRAY_SIZE(files) && files[i]; i++) {
		Dwarf_CU *cu = NULL;
		Dwarf_Die die, split;
		u8 kind;

		while (!dwarf_get_units(files[i], cu, &cu, NULL, &kind, &die, &split)) {
			Dwarf_Die *unit = kind == DW_UT_skeleton ? &split : &die;

			if (unit->addr && visit(unit, arg))
				return;
		}
	}
}

range_vec die_get_ranges(Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	range_vec ranges = {};

	/* libdw takes far longer to find that there are none. */
	if (!dwarf_hasattr(die, DW_AT_low_pc) && !dwarf_hasattr(die, DW_AT_ranges))
		return ranges;
	/* Code that the linker discarded is left at address 0. */
	for (ptrdiff_t offset = 0; (offset = dwarf_ranges(die, offset, &base, &start, &end)) > 0;)
		if (start && start < end)
			*vec_add(&ranges) = (struct range){ start, end };
	return ranges;
}
