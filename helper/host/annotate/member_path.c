// SPDX-License-Identifier: GPL-2.0
/* From an offset in a type to a member. */
#include "host/annotate/member_path.h"

struct byte_access {
	u64 offset;
	u64 stride;
	u64 size;
};

static enum path_result descend_layout(struct member_path *path, struct type_layout *layout,
				       struct byte_access access);

static bool overlaps_field(const struct type_layout *record, const struct layout_field *field,
			   struct byte_access access)
{
	bool last = record->shape == SHAPE_UNION ||
		    field == &record->fields.items[record->fields.nr - 1];

	return field->member.offset < access.offset + access.size &&
	       (access.offset < field->member.offset + field->size ||
		(last && field->layout->open_ended));
}

static enum path_result append_step(struct member_path *path, u32 first, u32 last,
				    struct byte_access access)
{
	path->steps[path->depth++] = (struct path_step){ first, last };
	return access.stride ? PATH_VARIES : PATH_FOUND;
}

/* Leaves @path as it was unless it finds something. */
static enum path_result descend_field(struct member_path *path, struct type_layout *record,
				      u32 index, struct byte_access access)
{
	struct layout_field *field = &record->fields.items[index];
	u32 depth = path->depth;
	enum path_result result = append_step(path, index, index, access);

	if (access.offset >= field->member.offset && !field->member.bit_size) {
		access.offset -= field->member.offset;
		result = descend_layout(path, field->layout, access);
	}
	if (result != PATH_FOUND)
		path->depth = depth;
	return result;
}

/*
 * A wide access counts for the member that it starts in.  Bit-fields are reached through the word
 * around them, so there it counts for all that it covers, as one.
 */
static enum path_result descend_struct(struct member_path *path, struct type_layout *record,
				       struct byte_access access)
{
	u32 first = UINT32_MAX, last = 0;
	bool bits = false;

	for (u32 i = 0; i < record->fields.nr; i++) {
		if (!overlaps_field(record, &record->fields.items[i], access))
			continue;
		first = i < first ? i : first;
		last = i;
		bits |= record->fields.items[i].member.bit_size;
	}
	if (bits && access.size <= sizeof(u64) && !record->fields.items[first].member.is_base)
		return append_step(path, first, last, access);
	/* An empty base class, or the padding at the end of one, overlaps what follows it. */
	for (u32 i = first; i <= last; i++) {
		enum path_result result = PATH_OUTSIDE;

		if (overlaps_field(record, &record->fields.items[i], access))
			result = descend_field(path, record, i, access);
		if (result != PATH_OUTSIDE)
			return result;
	}
	return PATH_OUTSIDE;
}

/* Only the offset and the size of an access distinguish the members of a union. */
static enum path_result descend_union(struct member_path *path, struct type_layout *record,
				      struct byte_access access)
{
	u32 covering = 0, exact = 0;
	struct member_path best = *path;

	for (u32 i = 0; i < record->fields.nr; i++) {
		struct member_path trial = *path;

		if (!overlaps_field(record, &record->fields.items[i], access) ||
		    descend_field(&trial, record, i, access) != PATH_FOUND)
			continue;
		covering++;
		exact += !!trial.leaf;
		if (trial.leaf || !exact)
			best = trial;
	}
	if (!covering)
		return access.stride ? PATH_VARIES : PATH_OUTSIDE;
	if (exact == 1 || covering == 1)
		*path = best;
	else
		append_step(path, 0, record->fields.nr - 1, access);
	return PATH_FOUND;
}

/* An array accounts for a varying offset, even if that then leaves open where in an element. */
static enum path_result descend_array(struct member_path *path, struct type_layout *array,
				      struct byte_access access)
{
	struct type_layout *element = layout_get_element(array);
	u32 depth = path->depth;

	access.offset %= element->size;
	if (!(access.stride % element->size) || !layout_is_record(element))
		access.stride = 0;
	path->in_bytes = !layout_is_record(element);
	if (descend_layout(path, element, access) != PATH_FOUND)
		path->depth = depth;
	return PATH_FOUND;
}

static enum path_result descend_layout(struct member_path *path, struct type_layout *layout,
				       struct byte_access access)
{
	if (path->depth < MAX_NESTING) {
		if (layout->shape == SHAPE_STRUCT)
			return descend_struct(path, layout, access);
		if (layout->shape == SHAPE_UNION)
			return descend_union(path, layout, access);
		if (layout->shape == SHAPE_ARRAY)
			return descend_array(path, layout, access);
	}
	if (access.stride)
		return PATH_VARIES;
	if (!access.offset && access.size == layout->size)
		path->leaf = layout;
	return PATH_FOUND;
}

static u64 get_floor_modulo(s64 offset, s64 size)
{
	return (offset % size + size) % size;
}

/*
 * A fixed offset past a struct is another element of an array, as in an unrolled loop, or else a
 * cast to a larger struct that starts with this one.  It counts as the first only if the unit has
 * no such larger struct, and the access fits a member.
 */
static enum path_result find_path_past_end(struct member_path *path, struct type_layout *type,
					   s64 offset, u64 size)
{
	struct byte_access access = { get_floor_modulo(offset, type->size), 0, size };

	if (offset < 0 || (u64)offset < type->reach ||
	    descend_layout(path, type, access) != PATH_FOUND)
		return PATH_OUTSIDE;
	return path->leaf || size > sizeof(u64) ? PATH_FOUND : PATH_OUTSIDE;
}

enum path_result path_find(struct member_path *path, struct type_layout *type, s64 offset,
			   u64 stride, u64 size)
{
	struct byte_access access = { offset, stride, size ?: 1 };

	path->type = type;
	path->leaf = NULL;
	path->depth = 0;
	path->in_bytes = !layout_is_record(type);
	if (!type->size)
		return PATH_OUTSIDE;
	if (!layout_is_record(type) || !(stride % type->size))
		access.stride = 0;
	if (offset < 0 || ((u64)offset >= type->size && !type->open_ended)) {
		if (!stride && layout_is_record(type))
			return find_path_past_end(path, type, offset, access.size);
		access.offset = get_floor_modulo(offset, type->size);
	}
	return descend_layout(path, type, access);
}
