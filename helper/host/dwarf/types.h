/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF types.  An output parameter may point to the same DIE as an input. */
#pragma once

#include "host/dwarf/die.h"

/* The type of a variable, member, function, pointer or array, as declared.  False for void. */
bool die_get_type(Dwarf_Die *die, Dwarf_Die *type);

/*
 * Strips typedefs and qualifiers, and goes from a struct that is only declared to its definition
 * if the file has one.  False for void.
 */
bool type_peel(Dwarf_Die *type, Dwarf_Die *peeled);

/* Clears the index that type_peel() builds.  Call it before closing an indexed file. */
void types_clear_cache(void);

/* The keyword of the qualifier DIE @type, such as "const"; NULL for any other DIE. */
const char *type_get_qualifier(Dwarf_Die *type);

/* These take a result of type_peel(). */
bool type_is_pointer(Dwarf_Die *type); /* or reference */
bool type_is_record(Dwarf_Die *type); /* struct, class or union */

/* The length of dimension @index of an array; 0 if it is not fixed.  False past the last one. */
bool array_get_dimension(Dwarf_Die *array, unsigned int index, u64 *length);

/* The size of @type in bytes, or 0 if it is unknown. */
u64 type_get_size(Dwarf_Die *type);

/**
 * struct member - a data member or a base class
 * @name: NULL for an anonymous member and for a base class
 * @type: as declared
 * @offset: bytes from the start of the record to the one that holds its first bit
 * @bit_offset: of a bit-field, from the lowest bit of that byte: 0 to 7
 * @bit_size: of a bit-field; else 0
 * @is_base: a base class
 */
struct member {
	const char *name;
	Dwarf_Die type;
	u64 offset;
	u32 bit_offset;
	u32 bit_size;
	bool is_base;
};

/* Fills @member from @child of a record.  False without a fixed offset: static or virtual. */
bool member_read(Dwarf_Die *child, struct member *member);
