// SPDX-License-Identifier: GPL-2.0
/* The transfer function of the data-flow pass: the effect of instructions on the abstract state. */
#include "host/annotate/globals.h"
#include "host/annotate/step.h"
#include "host/annotate/typing.h"

static struct abstract_value make_image_value(u64 address)
{
	return (struct abstract_value){
		.symbolic = { .symbol = SYMBOL_IMAGE, .factor = 1, .offset = address },
		.points_to = { .base = BASE_IMAGE, .offset = address },
	};
}

/* Returns @value + @reg * @factor, or @value if @reg is not a general register. */
static struct abstract_value add_register(const struct abstract_state *state,
					  struct abstract_value value, u8 reg, s64 factor,
					  u64 symbol)
{
	return reg < NR_REGS && factor ? value_add(value, state->regs[reg], factor, symbol) : value;
}

static struct abstract_value evaluate_operand(const struct abstract_state *state,
					      const struct insn_operand *operand, u64 symbol)
{
	struct abstract_value value = operand->pc_relative ? make_image_value(operand->offset) :
							     value_constant(operand->offset);

	value = add_register(state, value, operand->base, 1, symbol);
	return add_register(state, value, operand->index, 1ULL << operand->shift, symbol);
}

/* Whether @value is the entry value of a callee-saved register or of the link register. */
static bool is_callee_saved(const struct tracker *tracker, struct abstract_value value)
{
	const struct cfg *cfg = tracker->cfg;
	u8 reg = value.symbolic.symbol;

	return value.symbolic.symbol == SYMBOL_MERGE(tracker->entry, reg) && reg < NR_REGS &&
	       (reg == cfg->arch->link || !(cfg->arch->call_clobbers & REG_BIT(reg)));
}

/* Locations are valid only in the function body, so saving a register may appear to access one. */
static bool saves_or_restores(const struct tracker *tracker, struct abstract_state *state,
			      size_t index, struct points_to points_to)
{
	const struct insn *insn = tracker_get_insn(tracker, index);
	const struct stack_slot *slot = state_find_slot(state, points_to);

	if (points_to.base != BASE_STACK || insn->moved[0] == NO_REG)
		return false;
	if (insn->access & ACCESS_STORE)
		return is_callee_saved(tracker, state->regs[insn->moved[0]]);
	return slot && is_callee_saved(tracker, slot->value);
}

static void invalidate_slots(struct abstract_state *state, struct points_to points_to, u64 size)
{
	for (u32 i = state->nr_slots; points_to.base == BASE_STACK && i--;) {
		struct stack_slot *slot = &state->slots[i];

		if (slot->frame == points_to.frame &&
		    (u64)slot->offset - points_to.offset + 7 < size + 7)
			*slot = state->slots[--state->nr_slots];
	}
}

static struct points_to get_pointee(struct tracker *tracker, struct type_layout *pointer)
{
	if (!pointer || pointer->shape != SHAPE_POINTER)
		return POINTS_TO_UNKNOWN;
	return points_to_make(layout_get_inner(&tracker->program->layouts, pointer), 0, 0);
}

static struct abstract_value load_value(struct tracker *tracker, struct abstract_state *state,
					size_t index, struct points_to from, u64 symbol)
{
	const struct insn *insn = tracker_get_insn(tracker, index);
	struct abstract_value value = value_unknown(symbol);
	struct member_path path = { .leaf = NULL };
	const struct stack_slot *slot;
	u64 address;

	if (insn_get_element_size(insn) != sizeof(u64) || insn->access & ACCESS_THREAD)
		return value;
	slot = state_find_slot(state, from);
	if (slot)
		value = slot->value;
	if (points_to_resolve(tracker, state, index, from, &path) == ACCESS_STATUS_NO_VARIABLE &&
	    !from.stride) {
		address = program_read_got(tracker->program, from.offset);
		return address ? make_image_value(address) : value;
	}
	value_refine(tracker, state, index, &value, get_pointee(tracker, path.leaf));
	return value;
}

static void store_register(struct tracker *tracker, struct abstract_state *state, size_t index,
			   struct points_to to, u8 reg)
{
	const struct insn *insn = tracker_get_insn(tracker, index);
	struct member_path path;

	invalidate_slots(state, to, insn_get_element_size(insn));
	/* A variable may change behind a pointer, so it has only its declared type. */
	if (reg == NO_REG || insn_get_element_size(insn) != sizeof(u64) || to.base != BASE_STACK ||
	    to.stride || state->nr_slots == MAX_SLOTS ||
	    (!is_callee_saved(tracker, state->regs[reg]) &&
	     points_to_resolve(tracker, state, index, to, &path) != ACCESS_STATUS_STACK))
		return;
	state->slots[state->nr_slots++] = (struct stack_slot){ to.frame, to.offset,
							       state->regs[reg] };
}

/* @target is what an indirect call goes through. */
static void apply_call(struct tracker *tracker, struct abstract_state *state, size_t index,
		       struct points_to target)
{
	struct type_layout *result = tracker->locals.insns[index].result;

	for (u8 reg = 0; reg < state->nr_regs; reg++) {
		if (!(tracker->cfg->arch->call_clobbers & REG_BIT(reg)))
			continue;
		invalidate_slots(state, state->regs[reg].points_to, sizeof(u64));
		state->regs[reg] = value_unknown(SYMBOL_RESULT(index, reg));
	}
	if (!result && target.base == BASE_TYPE && target.type->shape == SHAPE_FUNCTION)
		result = layout_get_inner(&tracker->program->layouts, target.type);
	state->regs[tracker->cfg->arch->result_regs[0]].points_to = get_pointee(tracker, result);
}

/* Returns the value that instruction @index writes to insn.dst. */
static struct abstract_value compute_result(struct tracker *tracker,
					    const struct abstract_state *state, size_t index,
					    struct abstract_value loaded)
{
	const struct insn *insn = tracker_get_insn(tracker, index);
	u64 symbol = SYMBOL_RESULT(index, insn->dst);
	struct abstract_value zero = value_constant(0), result = value_unknown(symbol), a, b;

	if (insn->op == OP_SUM && insn->operand.base != OTHER_REG && insn->operand.shift < 32)
		return evaluate_operand(state, &insn->operand, symbol);
	/* A negative mask may be aligning a pointer. */
	if (insn->op == OP_MASK && insn->immediate > 0)
		return value_add(zero, result, insn->immediate & -insn->immediate, symbol);

	switch (insn->alu) {
	case ALU_NONE:
		break;
	case ALU_ADD_CONSTANT:
		return add_register(state, value_constant(insn->immediate), insn->src[0], 1,
				    symbol);
	case ALU_ADD_SCALED:
		result = add_register(state, zero, insn->src[0], 1, symbol);
		return add_register(state, result, insn->src[1], insn->immediate, symbol);
	case ALU_ADD_PRODUCT:
		result = add_register(state, zero, insn->src[0], 1, symbol);
		a = state_get_reg(state, insn->src[1]);
		b = state_get_reg(state, insn->src[2]);
		if (a.symbolic.factor && b.symbolic.factor)
			return value_add(result, value_unknown(SYMBOL_RESULT(index, NR_REGS)), 1,
					 symbol);
		return value_add(result, a.symbolic.factor ? a : b,
				 (u64)insn->immediate * (a.symbolic.factor ? b : a).symbolic.offset,
				 symbol);
	case ALU_ADD_LOADED:
		return value_add(state->regs[insn->dst], loaded, 1, symbol);
	case ALU_SELECT:
		a = state_get_reg(state, insn->src[0]);
		b = state_get_reg(state, insn->src[1]);
		result.points_to =
			points_to_merge(points_to_apply_type(tracker, state, index, a.points_to),
					points_to_apply_type(tracker, state, index, b.points_to));
		break;
	case ALU_MULTIPLE:
		return value_add(zero, result, insn->immediate, symbol);
	case ALU_INSERT:
		a = state->regs[insn->dst];
		if (!a.symbolic.factor)
			return value_constant(
				(a.symbolic.offset & ~(0xffffULL << insn->insert_shift)) |
				(u64)insn->immediate << insn->insert_shift);
	}
	return result;
}

static enum access_status classify_access(struct tracker *tracker, struct abstract_state *state,
					  size_t index, struct points_to points_to,
					  struct member_path *path)
{
	const struct insn *insn = tracker_get_insn(tracker, index);

	if (!insn->access)
		return ACCESS_STATUS_NO_ACCESS;
	if (insn->access & ACCESS_STACK || saves_or_restores(tracker, state, index, points_to))
		return ACCESS_STATUS_STACK;
	if (insn->access & ACCESS_SEVERAL)
		return ACCESS_STATUS_SEVERAL;
	if (insn->access & ACCESS_THREAD)
		return ACCESS_STATUS_THREAD_LOCAL;
	if (insn->access & ACCESS_REPEATED)
		points_to.stride = 1;
	return points_to_resolve(tracker, state, index, points_to, path);
}

static bool lacks_type(enum access_status status)
{
	return status == ACCESS_STATUS_UNTYPED || status == ACCESS_STATUS_OUTSIDE;
}

/* Tries each hint for the access's base register, and takes the largest type that it falls in. */
static void use_hints(struct tracker *tracker, struct abstract_state *state, size_t index,
		      struct points_to *points_to, struct access *access)
{
	const struct insn_operand *address = &tracker_get_insn(tracker, index)->operand;
	struct sum sum = sum_from_operand(address);
	struct abstract_value *base = &state->regs[sum.terms[0].reg];
	struct points_to known = base->points_to, best = known;
	struct member_path path;

	if (sum.terms[0].factor != 1 || base->symbolic.factor != 1)
		return;
	vec_for_each(hint, &tracker->hints) {
		struct points_to trial;

		if (hint->address.symbol != base->symbolic.symbol ||
		    (access->status == ACCESS_STATUS_RESOLVED &&
		     hint->layout->size <= best.type->size))
			continue;
		base->points_to = points_to_make(hint->layout,
						 (u64)base->symbolic.offset - hint->address.offset,
						 0);
		trial = evaluate_operand(state, address, 0).points_to;
		if (trial.base != BASE_TYPE ||
		    classify_access(tracker, state, index, trial, &path) != ACCESS_STATUS_RESOLVED)
			continue;
		/* Only a register of no other type, at an element, reaches other elements. */
		if ((trial.stride || (u64)trial.offset >= trial.type->size) &&
		    !trial.type->open_ended &&
		    (known.base == BASE_TYPE || base->points_to.offset < 0))
			continue;
		best = base->points_to;
		*points_to = trial;
		access->status = ACCESS_STATUS_RESOLVED;
		access->path = path;
	}
	base->points_to = known.base == BASE_TYPE || best.offset < 0 ? known : best;
}

static bool only_loads(const struct insn *insn)
{
	return (insn->access & (ACCESS_LOAD | ACCESS_STORE)) == ACCESS_LOAD;
}

/* @loaded has the values that instruction @index loads, if any. */
static void write_registers(struct tracker *tracker, struct abstract_state *state, size_t index,
			    const struct abstract_value loaded[2])
{
	const struct insn *insn = tracker_get_insn(tracker, index);
	bool has_result = insn->writes & REG_BIT(insn->dst) && !(insn->flags & INSN_NARROW);
	u8 sp = tracker->cfg->arch->sp, base = insn->stack ? sp : insn->operand.base;
	s32 writeback = insn->stack ?: insn->operand.writeback;
	struct abstract_value result = {}, new_base = {};

	if (has_result)
		result = compute_result(tracker, state, index, loaded[0]);
	if (writeback)
		new_base = add_register(state, value_constant(writeback), base, 1,
					SYMBOL_RESULT(index, base));
	for (u32 rest = insn->writes; rest; rest &= rest - 1)
		state->regs[__builtin_ctz(rest)] =
			value_unknown(SYMBOL_RESULT(index, __builtin_ctz(rest)));
	if (has_result)
		state->regs[insn->dst] = result;
	for (int i = 0; only_loads(insn) && i < 2; i++)
		if (insn->moved[i] != NO_REG)
			state->regs[insn->moved[i]] = loaded[i];
	if (writeback)
		state->regs[base] = new_base;
	/* After alloca() or realignment, the stack pointer is the base of a new frame. */
	if (state->regs[sp].points_to.base != BASE_STACK || state->regs[sp].points_to.stride)
		state->regs[sp] = make_stack_value(SYMBOL_RESULT(index, sp), 0);
}

static void step_insn(struct tracker *tracker, struct abstract_state *state, size_t index,
		      struct access *access)
{
	const struct insn *insn = tracker_get_insn(tracker, index);
	int element_count = insn->access & ACCESS_PAIR ?
				    2 :
				    insn->access && !(insn->access & ACCESS_STACK);
	struct abstract_value loaded[2] = {};
	struct points_to points_to = {};

	apply_bindings(tracker, state, index);
	if (insn->access)
		points_to = points_to_from_computed(
			tracker, state, index,
			evaluate_operand(state, &insn->operand, 0).points_to);
	access->status = classify_access(tracker, state, index, points_to, &access->path);
	if (lacks_type(access->status))
		use_hints(tracker, state, index, &points_to, access);

	for (int i = 0; i < element_count; i++) {
		if (!only_loads(insn))
			store_register(tracker, state, index, points_to, insn->moved[i]);
		else if (insn->moved[i] != NO_REG || insn->alu == ALU_ADD_LOADED ||
			 insn->branch == BRANCH_CALL)
			loaded[i] = load_value(tracker, state, index, points_to,
					       SYMBOL_RESULT(index, NR_REGS + i));
		points_to.offset += (u64)insn_get_element_size(insn);
	}
	if (insn->branch != BRANCH_CALL)
		write_registers(tracker, state, index, loaded);
	else if ((insn->flags & (INSN_INDIRECT | INSN_LOADS)) == INSN_INDIRECT)
		apply_call(tracker, state, index, state->regs[insn->operand.base].points_to);
	else
		apply_call(tracker, state, index, loaded[0].points_to);
}

/*
 * Instructions are often scheduled ahead of the point from which DWARF gives a variable.  So if an
 * access has no type, a second run gathers what DWARF says anywhere in the block, and a third uses
 * that.  It goes no further than the block, since another path may cast the pointer otherwise.
 */
bool step_block(struct tracker *tracker, struct abstract_state *state, const struct block *block,
		struct access *accesses)
{
	bool returns = true, lacking = true;
	struct abstract_state start;

	state_copy(&start, state);
	tracker->hints.nr = 0;
	for (int run = 0; lacking && (run < 2 || (run == 2 && tracker->hints.nr)); run++) {
		if (run)
			state_copy(state, &start);
		tracker->collects_hints = run == 1;
		lacking = false;
		for (size_t i = block->first; i < block->first + block->count; i++) {
			step_insn(tracker, state, i, &accesses[i]);
			lacking |= lacks_type(accesses[i].status);
			returns &= !tracker->locals.insns[i].never_returns;
		}
	}
	return returns;
}
