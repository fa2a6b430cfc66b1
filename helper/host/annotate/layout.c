// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "host/annotate/layout.h"

/* Sizes beyond this come from damaged DWARF.  It keeps sums of offsets from overflowing. */
#define MAX_SIZE (1ULL << 48)

static u64 hash_number(u64 hash, u64 number)
{
	return hash_bytes(hash, &number, sizeof(number));
}

static void extend_reach(struct type_layout *layout, u64 reach)
{
	if (!layout_is_record(layout) || reach <= layout->reach)
		return;
	layout->reach = reach;
	vec_for_each(field, &layout->fields)
		if (field->member.offset < reach)
			extend_reach(field->layout, reach - field->member.offset);
}

static void read_fields(struct layouts *layouts, struct type_layout *layout, bool is_union)
{
	struct member member;
	Dwarf_Die child;

	die_for_each_child(&child, &layout->die) {
		struct layout_field *field;

		if (!member_read(&child, &member) || member.offset > layout->size)
			continue;
		field = vec_add(&layout->fields);
		field->member = member;
		field->layout = layout_get(layouts, &member.type);
		field->size = member.bit_size ? (member.bit_offset + member.bit_size + 7) / 8 :
						field->layout->size;
		layout->hash = hash_number(hash_string(layout->hash, member.name),
					   member.offset ^ field->layout->hash);
		layout->open_ended = field->layout->open_ended || (is_union && layout->open_ended);
	}
	vec_for_each(field, &layout->fields)
		extend_reach(field->layout,
			     layout->open_ended ? MAX_SIZE : layout->size - field->member.offset);
}

/* The shape is set last, so a type that claims to contain itself finds something opaque. */
static enum layout_shape read_shape(struct layouts *layouts, struct type_layout *layout)
{
	int tag = dwarf_tag(&layout->die);

	if (tag == DW_TAG_subroutine_type || tag == DW_TAG_subprogram)
		return SHAPE_FUNCTION;
	if (tag == DW_TAG_array_type) {
		layout->inner = layout_get_type_of(layouts, &layout->die);
		layout->hash = hash_number(layout->hash, layout->inner->hash);
		/* Before C99, a length of one meant the same as none. */
		layout->open_ended = layout->size <= layout->inner->size;
		return layout->inner->shape != SHAPE_OPAQUE && layout->inner->size ? SHAPE_ARRAY :
										     SHAPE_OPAQUE;
	}
	if (!layout->size)
		return SHAPE_OPAQUE;
	if (!type_is_record(&layout->die))
		return type_is_pointer(&layout->die) ? SHAPE_POINTER : SHAPE_SCALAR;
	read_fields(layouts, layout, tag == DW_TAG_union_type);
	return tag == DW_TAG_union_type ? SHAPE_UNION : SHAPE_STRUCT;
}

static struct type_layout *layout_new(struct layouts *layouts, Dwarf_Die *peeled)
{
	struct type_layout *layout = xcalloc(1, sizeof(*layout));

	table_get(&layouts->by_die, (uintptr_t)peeled->addr)->layout = layout;
	layout->die = *peeled;
	layout->named = *peeled;
	layout->size = type_get_size(peeled) < MAX_SIZE ? type_get_size(peeled) : 0;
	layout->anonymous = !dwarf_diename(peeled);
	layout->hash = hash_string(layout->size, dwarf_diename(peeled));
	layout->shape = read_shape(layouts, layout);
	return layout;
}

/* Finds the typedef nearest to an anonymous type, on the way to it from @type. */
static void find_typedef_name(struct type_layout *layout, Dwarf_Die type)
{
	if (!layout_is_record(layout) || dwarf_diename(&layout->named))
		return;
	for (int i = 0; i < MAX_NESTING && type.addr != layout->die.addr; i++) {
		if (dwarf_tag(&type) == DW_TAG_typedef)
			layout->named = type;
		if (!die_get_type(&type, &type))
			break;
	}
}

struct type_layout *layout_get(struct layouts *layouts, Dwarf_Die *type)
{
	struct layout_entry *entry = table_find(&layouts->by_die, (uintptr_t)type->addr);
	struct type_layout *layout;
	Dwarf_Die peeled;

	if (entry)
		return entry->layout;
	if (!type_peel(type, &peeled))
		return &layouts->opaque;
	entry = table_find(&layouts->by_die, (uintptr_t)peeled.addr);
	layout = entry ? entry->layout : layout_new(layouts, &peeled);
	table_get(&layouts->by_die, (uintptr_t)type->addr)->layout = layout;
	find_typedef_name(layout, *type);
	return layout;
}

struct type_layout *layout_get_type_of(struct layouts *layouts, Dwarf_Die *die)
{
	Dwarf_Die type;

	return die_get_type(die, &type) ? layout_get(layouts, &type) : &layouts->opaque;
}

struct type_layout *layout_get_inner(struct layouts *layouts, struct type_layout *layout)
{
	if (!layout->inner)
		layout->inner = layout_get_type_of(layouts, &layout->die);
	return layout->inner;
}

static void survey_children(struct layouts *layouts, Dwarf_Die *parent, unsigned int depth)
{
	Dwarf_Die child, unit;

	if (depth > MAX_NESTING || table_find(&layouts->by_die, (uintptr_t)parent->addr))
		return;
	table_get(&layouts->by_die, (uintptr_t)parent->addr)->layout = &layouts->opaque;
	die_for_each_child(&child, parent) {
		if (type_is_record(&child) && !dwarf_hasattr(&child, DW_AT_declaration))
			layout_get(layouts, &child);
		else if (dwarf_tag(&child) == DW_TAG_namespace)
			survey_children(layouts, &child, depth + 1);
		else if (dwarf_tag(&child) == DW_TAG_imported_unit &&
			 die_follow_reference(&child, DW_AT_import, &unit))
			survey_children(layouts, &unit, depth + 1);
	}
}

void layouts_survey(struct layouts *layouts, Dwarf_Die *die)
{
	Dwarf_Die unit;

	if (dwarf_diecu(die, &unit, NULL, NULL))
		survey_children(layouts, &unit, 0);
}

bool layout_embeds(const struct type_layout *outer, u64 offset, const struct type_layout *inner)
{
	if (!offset && outer->hash == inner->hash)
		return true;
	if (outer->shape == SHAPE_ARRAY)
		return layout_embeds(outer->inner, offset % outer->inner->size, inner);
	if (!layout_is_record(outer))
		return false;
	vec_for_each(field, &outer->fields) {
		u64 within = offset - field->member.offset;

		if (offset >= field->member.offset &&
		    (within < field->size || field->layout->open_ended) &&
		    layout_embeds(field->layout, within, inner))
			return true;
	}
	return false;
}
