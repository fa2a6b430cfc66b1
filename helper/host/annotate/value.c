// SPDX-License-Identifier: GPL-2.0
/* Arithmetic is done on unsigned numbers, so it wraps as the machine's does. */
#include "host/annotate/member_path.h"
#include "host/annotate/value.h"

static u64 get_magnitude(u64 number)
{
	return (s64)number < 0 ? -number : number;
}

u32 get_common_stride(u64 a, u64 b)
{
	for (a = get_magnitude(a), b = get_magnitude(b); b;) {
		u64 rest = a % b;

		a = b;
		b = rest;
	}
	return a <= UINT32_MAX ? a : 1;
}

struct abstract_value make_stack_value(u64 frame, s64 offset)
{
	return (struct abstract_value){
		.symbolic = { .symbol = frame, .factor = 1, .offset = offset },
		.points_to = { .base = BASE_STACK, .frame = frame, .offset = offset },
	};
}

static struct points_to points_to_add(struct points_to a, struct points_to b, u64 factor)
{
	if (b.base != BASE_ZERO && a.base == BASE_ZERO && factor == 1)
		return points_to_add(b, a, 1);
	/* The difference of two pointers, or a scaled pointer, is an integer. */
	if (b.base != BASE_ZERO)
		return points_to_add(a.base == BASE_ZERO ? a : POINTS_TO_UNKNOWN, POINTS_TO_UNKNOWN,
				     factor);
	a.offset += b.offset * factor;
	a.stride = get_common_stride(a.stride, b.stride * factor);
	return a;
}

/* The number @sum may be a multiple of its @part, which shows a larger stride than adding does. */
static void refine_stride(struct abstract_value *sum, struct abstract_value part)
{
	u64 times = part.symbolic.factor > 0 ? sum->symbolic.factor / part.symbolic.factor : 0;
	u32 stride = get_common_stride(times * part.points_to.stride, 0);

	if (part.points_to.base != BASE_ZERO ||
	    times * part.symbolic.factor != (u64)sum->symbolic.factor || !sum->points_to.stride ||
	    stride <= sum->points_to.stride)
		return;
	sum->points_to.stride = stride;
	sum->points_to.offset = ((u64)part.points_to.offset - part.symbolic.offset) * times +
				sum->symbolic.offset;
}

struct abstract_value value_add(struct abstract_value a, struct abstract_value b, s64 factor,
				u64 symbol)
{
	struct abstract_value sum = {
		.symbolic = a.symbolic, .points_to = points_to_add(a.points_to, b.points_to, factor)
	};

	if (a.symbolic.factor && b.symbolic.factor && a.symbolic.symbol != b.symbolic.symbol) {
		sum.symbolic = value_unknown(symbol).symbolic;
		return sum;
	}
	sum.symbolic.symbol = a.symbolic.factor ? a.symbolic.symbol : b.symbolic.symbol;
	sum.symbolic.factor += (u64)b.symbolic.factor * factor;
	sum.symbolic.offset += (u64)b.symbolic.offset * factor;
	if (!sum.symbolic.factor)
		return value_constant(sum.symbolic.offset);
	if (sum.points_to.base == BASE_ZERO) {
		refine_stride(&sum, value_unknown(sum.symbolic.symbol));
		refine_stride(&sum, a);
		refine_stride(&sum, b);
	}
	return sum;
}

/* Whether the type of @inner is a part of that of @outer, if both describe one address. */
static bool points_to_embeds(struct points_to outer, struct points_to inner)
{
	s64 start = (u64)outer.offset - inner.offset, size = outer.type->size;

	if (outer.stride && size && !outer.type->open_ended)
		start = (start % size + size) % size;
	return start >= 0 && layout_embeds(outer.type, start, inner.type);
}

static bool is_null(struct points_to points_to)
{
	return points_to.base == BASE_ZERO && !points_to.offset && !points_to.stride;
}

struct points_to points_to_merge(struct points_to a, struct points_to b)
{
	if (points_to_same_base(&a, &b)) {
		a.is_single |= b.is_single;
		a.stride = get_common_stride(get_common_stride(a.stride, b.stride),
					     (u64)a.offset - b.offset);
		/* Such an offset carries no information, and would prevent convergence. */
		return a.base == BASE_ZERO && a.stride == 1 && a.offset < 4096 ? POINTS_TO_UNKNOWN :
										 a;
	}
	/* Nothing is accessed through NULL. */
	if (is_null(a) || is_null(b))
		return is_null(a) ? b : a;
	if (a.base != BASE_TYPE || b.base != BASE_TYPE)
		return POINTS_TO_UNKNOWN;
	if (points_to_embeds(a, b) && (!a.stride || !(a.stride % (b.type->size ?: 1))))
		return b;
	if (points_to_embeds(b, a) && (!b.stride || !(b.stride % (a.type->size ?: 1))))
		return a;
	return POINTS_TO_UNKNOWN;
}

struct points_to points_to_refine(struct points_to known, struct points_to claim)
{
	struct member_path path;
	s64 size;

	if (known.base != BASE_TYPE || claim.base != BASE_TYPE)
		return claim.base == BASE_TYPE ? claim : known;
	size = claim.type->size;
	if (points_to_same_base(&known, &claim)) {
		u32 moved = get_common_stride(known.stride, (u64)known.offset - claim.offset);

		/* A pointer that has moved on by whole elements is in an array. */
		claim.is_single |= known.is_single || (size && moved % size);
		if (moved && !claim.is_single)
			claim.stride = get_common_stride(claim.stride, size);
		return claim;
	}
	/* A variable that is computed from this address, and lies elsewhere, says little of it. */
	if (claim.offset < 0 || (claim.offset && claim.offset >= size))
		return known;
	if (!layout_is_record(known.type) ||
	    path_find(&path, known.type, known.offset, known.stride, 1) != PATH_FOUND)
		return claim;
	/* An enclosing type is more precise than its member, and than a byte array. */
	if (layout_is_record(claim.type) ?
		    points_to_embeds(known, claim) :
		    known.stride || known.offset < (s64)known.type->size || known.type->open_ended)
		return known;
	return claim;
}
