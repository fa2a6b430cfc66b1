/* SPDX-License-Identifier: GPL-2.0 */
/* Accessors for DWARF debugging information entries (DIEs). */
#pragma once

#include "host/elf/binary.h"

/* The DIE that attribute @name of @die, or of its origin, refers to. */
bool die_follow_reference(Dwarf_Die *die, unsigned int name, Dwarf_Die *result);
/* The constant attribute @name of @die or of its origin, or @default_value. */
u64 die_get_number(Dwarf_Die *die, unsigned int name, u64 default_value);

/* The string attribute @name of @die or of its origin, or NULL. */
const char *die_get_string(Dwarf_Die *die, unsigned int name);
/* Reads attribute @name of @die as a 32-bit offset into a section.  False if it is absent. */
bool die_get_section_offset(Dwarf_Die *die, unsigned int name, Dwarf_Word *offset);
/* Whether the flag @name is set on @die itself. */
bool die_has_flag(Dwarf_Die *die, unsigned int name);
/* A subprogram, or an inlined instance of one. */
bool die_is_function(Dwarf_Die *die);

#define die_for_each_child(child, parent)                       \
	for (bool __more = !dwarf_child(parent, child); __more; \
	     __more = !dwarf_siblingof(child, child))

/* Visits each unit of @dwarf and of its dwz file, until @visit returns true. */
void for_each_unit_die(Dwarf *dwarf, bool (*visit)(Dwarf_Die *unit, void *arg), void *arg);

/* The non-empty ranges of @die, in DWARF's order.  The caller frees .items. */
range_vec die_get_ranges(Dwarf_Die *die);
