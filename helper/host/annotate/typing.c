// SPDX-License-Identifier: GPL-2.0
/* Combines DWARF's variable locations with the abstract values of the registers. */
#include "host/annotate/globals.h"
#include "host/annotate/member_path.h"
#include "host/annotate/typing.h"

/* No program is linked lower than this, so smaller numbers are not addresses. */
#define LOWEST_ADDRESS 0x10000
#define MAX_HINTS 256

/* The innermost variable on the stack that covers @points_to, which becomes an offset in it. */
static const struct binding *find_stack_variable(struct tracker *tracker,
						 const struct abstract_state *state, size_t index,
						 struct points_to *points_to)
{
	const struct insn_locals *live = &tracker->locals.insns[index];

	for (size_t i = live->bindings.nr; i--;) {
		const struct binding *binding =
			&tracker->locals.bindings.items[live->bindings.items[i]];
		struct points_to base;
		u64 within;

		if (!binding->storage)
			continue;
		base = state_get_reg(state, binding->reg).points_to;
		within = (u64)points_to->offset - base.offset - binding->offset;
		if (base.base == BASE_STACK && base.frame == points_to->frame && !base.stride &&
		    within < binding->layout->size) {
			*points_to = points_to_make(binding->layout, within, points_to->stride);
			return binding;
		}
	}
	return NULL;
}

static bool is_static(const struct tracker *tracker, struct points_to points_to)
{
	return points_to.base == BASE_IMAGE ||
	       (points_to.base == BASE_ZERO && points_to.offset >= LOWEST_ADDRESS &&
		!tracker->program->binary->relocatable);
}

struct points_to points_to_apply_type(struct tracker *tracker, const struct abstract_state *state,
				      size_t index, struct points_to points_to)
{
	const struct global *global;

	if (points_to.base == BASE_STACK) {
		find_stack_variable(tracker, state, index, &points_to);
	} else if (is_static(tracker, points_to)) {
		global = program_find_global(tracker->program, points_to.offset);
		if (global)
			return points_to_make(global->layout, points_to.offset - global->address,
					      points_to.stride);
	}
	return points_to;
}

/* An address in a variable stays one unless @claim adds something, so that slots are found. */
void value_refine(struct tracker *tracker, const struct abstract_state *state, size_t index,
		  struct abstract_value *value, struct points_to claim)
{
	struct points_to known = points_to_apply_type(tracker, state, index, value->points_to);
	struct points_to best = points_to_refine(known, claim);

	if (!points_to_equal(&best, &known))
		value->points_to = best;
}

static void add_hint(struct tracker *tracker, struct symbolic_value address,
		     const struct binding *binding)
{
	address.offset += (u64)binding->offset;
	if (address.factor != 1 || tracker->hints.nr == MAX_HINTS)
		return;
	vec_for_each(hint, &tracker->hints)
		if (hint->layout == binding->layout && symbolic_value_equal(hint->address, address))
			return;
	*vec_add(&tracker->hints) = (struct hint){ address, binding->layout };
}

/* Applies @binding to its register, to copies of it, and to addresses in the same object. */
static void apply_binding(struct tracker *tracker, struct abstract_state *state, size_t index,
			  const struct binding *binding)
{
	struct points_to claim = points_to_make(binding->layout, -(u64)binding->offset, 0);
	struct abstract_value *source = &state->regs[binding->reg], before;

	if (tracker->collects_hints)
		add_hint(tracker, source->symbolic, binding);
	if (points_to_equal(&source->points_to, &claim) ||
	    (!source->symbolic.factor && !source->symbolic.offset))
		return;
	before = *source;
	/*
	 * A variable some way past a register tells nothing of what else is derived from that
	 * register.  Clang 14 even leaves the index out of such a location, in unrolled loops.
	 */
	if (binding->offset > 0 && before.points_to.base != BASE_TYPE)
		return;
	value_refine(tracker, state, index, source, claim);
	if (points_to_equal(&before.points_to, &source->points_to) || before.symbolic.factor != 1 ||
	    before.points_to.base == BASE_STACK || before.points_to.base == BASE_IMAGE)
		return;
	for (u32 i = 0; i < state->nr_regs + state->nr_slots; i++) {
		struct abstract_value *copy = i < state->nr_regs ?
						      &state->regs[i] :
						      &state->slots[i - state->nr_regs].value;
		struct points_to moved = source->points_to;

		if (copy->symbolic.symbol != before.symbolic.symbol || copy->symbolic.factor != 1)
			continue;
		moved.offset += (u64)copy->symbolic.offset - before.symbolic.offset;
		if (copy->symbolic.offset == before.symbolic.offset ||
		    (u64)moved.offset < moved.type->size ||
		    (moved.offset > 0 && copy->points_to.base == BASE_ZERO))
			copy->points_to = points_to_refine(copy->points_to, moved);
	}
}

void apply_bindings(struct tracker *tracker, struct abstract_state *state, size_t index)
{
	const struct arch *arch = tracker->cfg->arch;

	vec_for_each(number, &tracker->locals.insns[index].bindings) {
		const struct binding *binding = &tracker->locals.bindings.items[*number];

		if (binding->reg >= NR_REGS || binding->reg == arch->sp)
			continue;
		/* A struct that is passed or returned in memory is said to be at a register. */
		if (!binding->storage ||
		    (binding->layout->shape >= SHAPE_ARRAY && !binding->offset &&
		     state->regs[binding->reg].points_to.base != BASE_STACK))
			apply_binding(tracker, state, index, binding);
	}
}

enum access_status points_to_resolve(struct tracker *tracker, const struct abstract_state *state,
				     size_t index, struct points_to points_to,
				     struct member_path *path)
{
	static const enum access_status access_statuses[] = {
		[PATH_FOUND] = ACCESS_STATUS_RESOLVED,
		[PATH_OUTSIDE] = ACCESS_STATUS_OUTSIDE,
		[PATH_VARIES] = ACCESS_STATUS_VARIES,
	};
	const struct binding *variable = NULL;
	enum path_result result;

	if (points_to.base == BASE_STACK) {
		variable = find_stack_variable(tracker, state, index, &points_to);
		if (!variable)
			return ACCESS_STATUS_STACK;
	}
	points_to = points_to_apply_type(tracker, state, index, points_to);

	if (points_to.base != BASE_TYPE)
		return is_static(tracker, points_to) ? ACCESS_STATUS_NO_VARIABLE :
						       ACCESS_STATUS_UNTYPED;
	if ((u64)points_to.offset >= points_to.type->size && !points_to.type->open_ended) {
		if (points_to.is_single)
			return ACCESS_STATUS_OUTSIDE;
		/* After link-time optimisation, types are not in the unit of their code. */
		if (layout_is_record(points_to.type) && !points_to.stride)
			layouts_survey(&tracker->program->layouts, &points_to.type->die);
	}
	result = path_find(path, points_to.type, points_to.offset, points_to.stride,
			   insn_get_element_size(tracker_get_insn(tracker, index)));
	return variable && variable->spilled ? ACCESS_STATUS_STACK : access_statuses[result];
}

/* Whether @a - @b is the same whatever the registers hold. */
static bool find_constant_distance(const struct abstract_state *state, const struct sum *a,
				   const struct sum *b, u64 *distance)
{
	struct symbolic_value parts[4];

	*distance = (u64)a->offset - b->offset;
	for (int i = 0; i < 4; i++) {
		const struct sum *sum = i < 2 ? a : b;
		u64 factor = sum->terms[i % 2].factor * (i < 2 ? 1 : UINT64_MAX);

		parts[i] = state->regs[sum->terms[i % 2].reg].symbolic;
		parts[i].factor *= factor;
		*distance += parts[i].offset * factor;
	}
	for (int i = 0; i < 4; i++) {
		u64 total = 0;

		for (int j = 0; j < 4; j++)
			total += parts[j].symbol == parts[i].symbol ? parts[j].factor : 0;
		if (total)
			return false;
	}
	return true;
}

struct points_to points_to_from_computed(struct tracker *tracker,
					 const struct abstract_state *state, size_t index,
					 struct points_to points_to)
{
	const struct insn_operand *operand = &tracker_get_insn(tracker, index)->operand;
	struct sum address = sum_from_operand(operand);

	vec_for_each(number, &tracker->locals.insns[index].bindings) {
		const struct binding *binding = &tracker->locals.bindings.items[*number];
		u64 distance;

		if (binding->reg == NO_REG && !operand->pc_relative &&
		    find_constant_distance(state, &address, &binding->computed, &distance) &&
		    distance < binding->layout->size)
			points_to = points_to_refine(points_to_apply_type(tracker, state, index,
									  points_to),
						     points_to_make(binding->layout, distance, 0));
	}
	return points_to;
}
