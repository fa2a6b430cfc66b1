/* SPDX-License-Identifier: GPL-2.0 */
/* The memory layout of DWARF types, and paths from a type to one of its members. */
#pragma once

#include "host/dwarf/types.h"

enum layout_shape {
	SHAPE_OPAQUE, /* void, or only declared */
	SHAPE_SCALAR,
	SHAPE_POINTER,
	SHAPE_FUNCTION,
	SHAPE_ARRAY,
	SHAPE_STRUCT,
	SHAPE_UNION,
};

struct layout_field {
	struct member member;
	struct type_layout *layout;
	u64 size; /* for a bit-field, the number of bytes that it spans */
};

struct type_layout {
	Dwarf_Die die; /* without typedefs and qualifiers */
	Dwarf_Die named; /* @die, or the typedef that names an anonymous type */
	enum layout_shape shape;
	bool anonymous;
	bool open_ended; /* it ends in a flexible array, which may extend past @size */
	u64 size;
	u64 hash; /* equal for the copies of a type that different units have */
	u64 reach; /* the largest distance from its start to the end of a struct that embeds it */
	struct type_layout *
		inner; /* the element type of an array; otherwise the cache of layout_get_inner() */
	VEC(struct layout_field) fields;
};

struct layout_entry {
	u64 key; /* Dwarf_Die.addr */
	struct type_layout *layout;
};

/* The layouts of one binary. */
struct layouts {
	TABLE(struct layout_entry) by_die;
	struct type_layout opaque;
};

struct type_layout *layout_get(struct layouts *layouts, Dwarf_Die *type);
/* The layout of the type of the variable @die, or of the return type of the function @die. */
struct type_layout *layout_get_type_of(struct layouts *layouts, Dwarf_Die *die);
/* The pointee of a pointer type, or the return type of a function type. */
struct type_layout *layout_get_inner(struct layouts *layouts, struct type_layout *layout);
/* Completes layout.reach for the structs of the unit that @die is in. */
void layouts_survey(struct layouts *layouts, Dwarf_Die *die);

static inline bool layout_is_record(const struct type_layout *layout)
{
	return layout->shape == SHAPE_STRUCT || layout->shape == SHAPE_UNION;
}

/* Returns @layout without its array dimensions. */
static inline struct type_layout *layout_get_element(struct type_layout *layout)
{
	while (layout->shape == SHAPE_ARRAY)
		layout = layout->inner;
	return layout;
}

/* Whether @outer has an @inner that starts at @offset, at any depth. */
bool layout_embeds(const struct type_layout *outer, u64 offset, const struct type_layout *inner);

#define MAX_NESTING 16

/* The indexes of a field, or of a range of fields that share the accessed bytes. */
struct path_step {
	u32 first;
	u32 last;
};

/* The path from @type to a member.  An array subscript adds no step. */
struct member_path {
	struct type_layout *type;
	struct type_layout *leaf; /* the scalar that the access covers exactly, or NULL */
	bool in_bytes; /* it ends in an array of scalars, which may be untyped storage */
	u32 depth;
	struct path_step steps[MAX_NESTING];
};

enum path_result {
	PATH_FOUND,
	PATH_OUTSIDE, /* in padding, or past the type where nothing shows that it is an array */
	PATH_VARIES, /* the stride could take it to any member */
};
