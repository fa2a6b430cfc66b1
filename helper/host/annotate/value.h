/* SPDX-License-Identifier: GPL-2.0 */
/* The abstract value of a register or a stack slot. */
#pragma once

#include "host/annotate/layout.h"

enum base {
	BASE_ZERO, /* an integer, or a pointer with an unknown target */
	BASE_IMAGE, /* the binary's load address */
	BASE_STACK, /* the stack address whose symbol is @frame */
	BASE_TYPE, /* the start of an object of type @type */
};

/* An address: @base + @offset + an unknown multiple of @stride. */
struct points_to {
	union {
		struct type_layout *type;
		u64 frame;
	};
	s64 offset;
	u32 stride;
	u8 base; /* enum base */
	bool is_single; /* the pointer advances by partial elements, so this is no array */
};

#define POINTS_TO_UNKNOWN ((struct points_to){ .stride = 1 })

/* The greatest common divisor of |@a| and |@b|, or 1 if that exceeds 32 bits. */
u32 get_common_stride(u64 a, u64 b);

/*
 * Exactly @symbol * @factor + @offset, where a symbol identifies one result of one instruction.
 * This shows which registers are copies of each other, and the multiplier of a sequence of shifts
 * and adds.  A constant has a @factor of 0.
 */
struct symbolic_value {
	u64 symbol;
	s64 factor;
	s64 offset;
};

struct abstract_value {
	struct symbolic_value symbolic;
	struct points_to points_to;
};

static inline struct abstract_value value_unknown(u64 symbol)
{
	return (struct abstract_value){ .symbolic = { .symbol = symbol, .factor = 1 },
					.points_to = POINTS_TO_UNKNOWN };
}

static inline struct abstract_value value_constant(s64 number)
{
	return (struct abstract_value){ .symbolic.offset = number, .points_to.offset = number };
}

/* The stack address with the symbol @frame, plus @offset. */
struct abstract_value make_stack_value(u64 frame, s64 offset);
/* Returns @a + @b * @factor.  If @a and @b have different symbols, the result gets @symbol. */
struct abstract_value value_add(struct abstract_value a, struct abstract_value b, s64 factor,
				u64 symbol);

static inline bool symbolic_value_equal(struct symbolic_value a, struct symbolic_value b)
{
	return a.symbol == b.symbol && a.factor == b.factor && a.offset == b.offset;
}

static inline bool points_to_same_base(const struct points_to *a, const struct points_to *b)
{
	if (a->base != b->base)
		return false;
	if (a->base == BASE_TYPE)
		return a->type == b->type ||
		       (a->type->hash == b->type->hash && !a->type->anonymous);
	return a->frame == b->frame;
}

static inline bool points_to_equal(const struct points_to *a, const struct points_to *b)
{
	return a->offset == b->offset && a->stride == b->stride && points_to_same_base(a, b) &&
	       a->is_single == b->is_single;
}

static inline bool value_equal(const struct abstract_value *a, const struct abstract_value *b)
{
	return symbolic_value_equal(a->symbolic, b->symbolic) &&
	       points_to_equal(&a->points_to, &b->points_to);
}

/* @offset from the start of a @type, or of an array of them. */
static inline struct points_to points_to_make(struct type_layout *type, s64 offset, u32 stride)
{
	struct type_layout *element = layout_get_element(type);

	if (element->shape == SHAPE_OPAQUE)
		return POINTS_TO_UNKNOWN;
	if (element != type)
		stride = get_common_stride(stride, element->size);
	return (struct points_to){
		.base = BASE_TYPE, .type = element, .offset = offset, .stride = stride
	};
}

/* The join of @a and @b: a description that is true of either. */
struct points_to points_to_merge(struct points_to a, struct points_to b);
/* The more precise of two descriptions of one address: @known from data flow, @claim from DWARF. */
struct points_to points_to_refine(struct points_to known, struct points_to claim);
