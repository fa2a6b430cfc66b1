/* SPDX-License-Identifier: GPL-2.0 */
/* The abstract state at an instruction, shared by the files of the data-flow pass. */
#pragma once

#include "host/annotate/track.h"
#include "host/annotate/value.h"

#define MAX_SLOTS 48

/* An 8-byte spill slot: stack memory that belongs to no variable. */
struct stack_slot {
	u64 frame;
	s64 offset;
	struct abstract_value value;
};

struct abstract_state {
	u8 nr_regs; /* those that the architecture has; the rest are never used */
	u32 nr_slots;
	struct abstract_value regs[NR_REGS];
	struct stack_slot slots[MAX_SLOTS];
};

static inline size_t state_get_size(const struct abstract_state *state)
{
	return offsetof(struct abstract_state, slots) + state->nr_slots * sizeof(*state->slots);
}

static inline void state_copy(struct abstract_state *to, const struct abstract_state *from)
{
	to->nr_regs = from->nr_regs;
	to->nr_slots = from->nr_slots;
	memcpy(to->regs, from->regs, from->nr_regs * sizeof(*from->regs));
	memcpy(to->slots, from->slots, from->nr_slots * sizeof(*from->slots));
}

/* At some instruction of the current block, DWARF has an object of type @layout at @address. */
struct hint {
	struct symbolic_value address;
	struct type_layout *layout;
};

struct tracker {
	struct program *program;
	const struct cfg *cfg;
	u32 entry; /* the block at which the function starts */
	struct locals locals;
	bool collects_hints;
	VEC(struct hint) hints; /* of the current block */
};

static inline const struct insn *tracker_get_insn(const struct tracker *tracker, size_t index)
{
	return &tracker->cfg->insns.items[index];
}

/* Values of symbolic_value.symbol.  @where is a register, or is derived from a slot's offset. */
#define SYMBOL_CFA 1
#define SYMBOL_IMAGE 2
#define SYMBOL_RESULT(insn, reg) (1ULL << 62 | (u64)(insn) << 8 | (reg))
#define SYMBOL_MERGE(block, where) (1ULL << 63 | (u64)(block) << 32 | (u32)(where))

static inline struct abstract_value state_get_reg(const struct abstract_state *state, u8 reg)
{
	if (reg == REG_CFA)
		return make_stack_value(SYMBOL_CFA, 0);
	return reg == NO_REG ? value_constant(0) : state->regs[reg];
}

static inline const struct stack_slot *state_find_slot(const struct abstract_state *state,
						       struct points_to points_to)
{
	for (u32 i = 0; points_to.base == BASE_STACK && !points_to.stride && i < state->nr_slots;
	     i++)
		if (state->slots[i].frame == points_to.frame &&
		    state->slots[i].offset == points_to.offset)
			return &state->slots[i];
	return NULL;
}
