// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "host/dwarf/types.h"

/* Damaged DWARF can have cycles. */
#define MAX_NESTING 32

bool die_get_type(Dwarf_Die *die, Dwarf_Die *type)
{
	if (!die_follow_reference(die, DW_AT_type, type))
		return false;
	/* A stub refers to a type in a type unit. */
	if (dwarf_hasattr(type, DW_AT_signature))
		die_follow_reference(type, DW_AT_signature, type);
	return true;
}

bool type_is_pointer(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

bool type_is_record(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

struct definition {
	u64 key; /* a hash of its name and of those around it */
	Dwarf_Die die;
	bool ambiguous; /* source files disagree on it */
};

struct declaration {
	u64 key; /* the address of its DIE */
	u64 hash;
};

/* An index of the named records of each file in @indexed. */
static VEC(Dwarf *) indexed;
static TABLE(struct definition) definitions;
static TABLE(struct declaration) declarations;

static void index_record(Dwarf_Die *record, u64 hash)
{
	struct definition *entry;

	if (die_has_flag(record, DW_AT_declaration)) {
		table_get(&declarations, (uintptr_t)record->addr)->hash = hash;
		return;
	}
	entry = table_get(&definitions, hash);
	if (!entry->die.addr)
		entry->die = *record;
	else if (dwarf_bytesize(&entry->die) != dwarf_bytesize(record) ||
		 die_get_number(&entry->die, DW_AT_decl_line, 0) !=
			 die_get_number(record, DW_AT_decl_line, 0))
		entry->ambiguous = true;
}

static void index_children(Dwarf_Die *parent, u64 outer, int depth)
{
	Dwarf_Die child;

	die_for_each_child(&child, parent) {
		bool is_record = type_is_record(&child);
		u64 hash;

		if ((!is_record && dwarf_tag(&child) != DW_TAG_namespace) || !dwarf_diename(&child))
			continue;
		hash = hash_string(outer, dwarf_diename(&child));
		if (is_record)
			index_record(&child, hash);
		if (depth < MAX_NESTING)
			index_children(&child, hash, depth + 1);
	}
}

static bool index_unit(Dwarf_Die *unit, void *dwarf)
{
	index_children(unit, (uintptr_t)dwarf, 0);
	return false;
}

/* A dwz file is indexed as part of the one that refers to it. */
static void index_file(Dwarf *dwarf)
{
	if (vec_find(entry, &indexed, *entry == dwarf || dwarf_getalt(*entry) == dwarf))
		return;
	*vec_add(&indexed) = dwarf;
	for_each_unit_die(dwarf, index_unit, dwarf);
}

void types_clear_cache(void)
{
	table_free(&definitions);
	table_free(&declarations);
	memset(&definitions, 0, sizeof(definitions));
	memset(&declarations, 0, sizeof(declarations));
	indexed.nr = 0;
}

static void find_definition(Dwarf_Die *type)
{
	const struct declaration *declaration;
	const struct definition *definition;

	index_file(dwarf_cu_getdwarf(type->cu));
	declaration = table_find(&declarations, (uintptr_t)type->addr);
	definition = declaration ? table_find(&definitions, declaration->hash) : NULL;
	if (definition && !definition->ambiguous)
		*type = definition->die;
}

const char *type_get_qualifier(Dwarf_Die *type)
{
	switch (dwarf_tag(type)) {
	case DW_TAG_const_type:
		return "const";
	case DW_TAG_volatile_type:
		return "volatile";
	case DW_TAG_restrict_type:
		return "restrict";
	case DW_TAG_atomic_type:
		return "_Atomic";
	default:
		return NULL;
	}
}

bool type_peel(Dwarf_Die *type, Dwarf_Die *peeled)
{
	*peeled = *type;
	for (int depth = 0; type_get_qualifier(peeled) || dwarf_tag(peeled) == DW_TAG_typedef;
	     depth++)
		if (depth == MAX_NESTING || !die_get_type(peeled, peeled))
			return false;
	if (type_is_record(peeled) && die_has_flag(peeled, DW_AT_declaration))
		find_definition(peeled);
	return true;
}

bool array_get_dimension(Dwarf_Die *array, unsigned int index, u64 *length)
{
	Dwarf_Die child;

	die_for_each_child(&child, array) {
		if (dwarf_tag(&child) != DW_TAG_subrange_type || index--)
			continue;
		*length = die_get_number(&child, DW_AT_count,
					 die_get_number(&child, DW_AT_upper_bound, UINT64_MAX) + 1);
		return true;
	}
	return false;
}

u64 type_get_size(Dwarf_Die *type)
{
	u64 count = 1, length;
	Dwarf_Word size;
	Dwarf_Die peeled;

	if (!type_peel(type, &peeled))
		return 0;
	for (int depth = 0; dwarf_tag(&peeled) == DW_TAG_array_type; depth++) {
		for (unsigned int i = 0; array_get_dimension(&peeled, i, &length); i++)
			count *= length;
		if (depth == MAX_NESTING || !die_get_type(&peeled, &peeled) ||
		    !type_peel(&peeled, &peeled))
			return 0;
	}
	return dwarf_aggregate_size(&peeled, &size) ? 0 : count * size;
}

static bool read_member_offset(Dwarf_Die *child, u64 *offset)
{
	Dwarf_Attribute attribute;
	Dwarf_Word constant = 0;
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_attr(child, DW_AT_data_member_location, &attribute) &&
	    dwarf_formudata(&attribute, &constant)) {
		if (dwarf_getlocation(&attribute, &ops, &nr) || nr != 1 ||
		    ops->atom != DW_OP_plus_uconst)
			return false;
		constant = ops->number;
	}
	*offset = constant;
	return true;
}

bool member_read(Dwarf_Die *child, struct member *member)
{
	int tag = dwarf_tag(child);
	u64 bit;

	if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
	    die_has_flag(child, DW_AT_declaration))
		return false;
	if (!die_get_type(child, &member->type) || !read_member_offset(child, &member->offset))
		return false;
	member->is_base = tag == DW_TAG_inheritance;
	member->name = member->is_base ? NULL : dwarf_diename(child);
	member->bit_size = die_get_number(child, DW_AT_bit_size, 0);

	bit = 8 * member->offset + die_get_number(child, DW_AT_data_bit_offset, 0);
	/* The older attribute counts from the top of a storage unit, and can be negative. */
	if (dwarf_hasattr(child, DW_AT_bit_offset))
		bit += 8 * die_get_number(child, DW_AT_byte_size, type_get_size(&member->type)) -
		       die_get_number(child, DW_AT_bit_offset, 0) - member->bit_size;
	member->offset = bit / 8;
	member->bit_offset = bit % 8;
	return true;
}
