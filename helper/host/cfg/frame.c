// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the canonical frame address (CFA) at an instruction.  Call frame information is not
 * sufficient: assembly often has none, and some compilers keep it accurate only at calls.
 */
#include <dwarf.h>

#include "host/cfg/frame.h"
#include "host/dwarf/location.h"
#include "host/elf/unwind.h"

#define UNKNOWN INT32_MIN

struct stack_state {
	s32 sp; /* CFA - sp, or UNKNOWN */
	s32 fp; /* CFA - fp, or UNKNOWN */
	u32 bases; /* REG_BIT() of the other registers at a fixed offset from the CFA */
	bool visited;
	bool guessed; /* not derived from the entry, so it never overrides a state that is */
};

struct frame get_entry_frame(const struct arch *arch)
{
	return (struct frame){
		.reg = arch->sp,
		.offset = arch->entry_cfa,
		.return_location = arch->call_pushes_return_address ? RETURN_SAVED : RETURN_IN_LINK,
		.return_offset = -arch->entry_cfa,
	};
}

/* A function that realigns its stack through a register (GCC's DRAP) saves the CFA in its frame. */
static void read_cfa_rule(struct frame *frame, Dwarf_Frame *cfi)
{
	struct reg_offset based;
	Dwarf_Op *ops;
	size_t nr;

	if (dwarf_frame_cfa(cfi, &ops, &nr) || !nr || nr > 2 || !op_is_based(ops, &based) ||
	    based.reg >= NR_REGS || (nr == 2 && ops[1].atom != DW_OP_deref))
		return;
	frame->reg = based.reg;
	frame->offset = based.offset;
	frame->is_indirect = nr == 2;
}

static void read_return_rule(struct frame *frame, Dwarf_Frame *cfi, const struct arch *arch)
{
	Dwarf_Op buffer[3], *ops;
	size_t nr;
	bool signal;
	int column = dwarf_frame_info(cfi, NULL, NULL, &signal);

	if (column < 0 || (!arch->call_pushes_return_address && column != arch->link && !signal) ||
	    dwarf_frame_register(cfi, column, buffer, &ops, &nr))
		return;
	if (signal || (!nr && ops)) {
		frame->return_location = RETURN_NONE;
	} else if (!nr) {
		frame->return_location = RETURN_IN_LINK;
	} else if (nr == 2 && ops[0].atom == DW_OP_call_frame_cfa &&
		   ops[1].atom == DW_OP_plus_uconst) {
		frame->return_location = RETURN_SAVED;
		frame->return_offset = ops[1].number;
	}
}

struct frame find_frame(struct binary *binary, u64 address, bool is_frameless)
{
	const struct arch *arch = arch_find(binary->machine);
	Dwarf_Frame *cfi = is_frameless ? nullptr : binary_get_cfi_frame(binary, address);
	struct frame frame = { .reg = NO_REG };

	if (is_frameless)
		return get_entry_frame(arch);
	if (!cfi)
		return frame;
	read_cfa_rule(&frame, cfi);
	read_return_rule(&frame, cfi, arch);
	free(cfi);
	return frame;
}

static s32 subtract_offset(s32 state, s64 amount)
{
	return state == UNKNOWN || amount != (s32)amount ? UNKNOWN : (s32)(state - amount);
}

static bool is_in_frame(const struct arch *arch, const struct insn_operand *operand, u32 bases)
{
	return operand->index == NO_REG && REG_BIT(operand->base) & (bases | REG_BIT(arch->sp));
}

static struct stack_state step_stack_state(const struct arch *arch, const struct insn *insn,
					   struct stack_state before)
{
	struct stack_state after = before;
	s32 result = UNKNOWN;

	/*
	 * A predicated instruction that changes the frame precedes a return with the same
	 * condition.
	 */
	if (insn->flags & INSN_PREDICATED)
		return before;
	if (insn->op == OP_SUM && insn->operand.index == NO_REG) {
		if (insn->operand.base == arch->sp)
			result = subtract_offset(before.sp, insn->operand.offset);
		else if (insn->operand.base == arch->fp)
			result = subtract_offset(before.fp, insn->operand.offset);
	}
	after.sp = subtract_offset(before.sp, insn->stack);
	if (insn->writes & REG_BIT(arch->sp))
		after.sp = insn->dst == arch->sp ? result : UNKNOWN;
	if (insn->writes & REG_BIT(arch->fp))
		after.fp = insn->dst == arch->fp ? result : UNKNOWN;

	after.bases &= ~(insn->writes | (insn->branch == BRANCH_CALL ? arch->call_clobbers : 0));
	if (insn->op == OP_SUM && insn->dst != insn->operand.base &&
	    is_in_frame(arch, &insn->operand, before.bases))
		after.bases |= REG_BIT(insn->dst);
	return after;
}

/* Returns whether @into changed. */
static bool merge_stack_state(struct stack_state *into, struct stack_state from)
{
	struct stack_state old = *into;

	if (!old.visited) {
		*into = from;
		return true;
	}
	if (from.guessed && !old.guessed)
		return false;
	if (into->sp != from.sp)
		into->sp = UNKNOWN;
	if (into->fp != from.fp)
		into->fp = UNKNOWN;
	into->bases &= from.bases;
	return into->sp != old.sp || into->fp != old.fp || into->bases != old.bases;
}

/* Skips the fall-through edge of a call: if it is noreturn, the next block has another frame. */
static void propagate_stack_state(struct cfg *cfg, const struct block *start)
{
	VEC(u32) work = {};

	*vec_add(&work) = start - cfg->blocks.items;
	while (work.nr) {
		const struct block *block = &cfg->blocks.items[work.items[--work.nr]];
		const struct insn *last = block_get_last(cfg, block), *next;
		struct stack_state *state = &cfg->stack_states[block->first];

		for (const struct insn *insn = block_get_first(cfg, block); insn < last; insn++) {
			state[1] = step_stack_state(cfg->arch, insn, state[0]);
			state++;
		}
		cfg_for_each_successor(next, cfg, last) {
			struct stack_state after = step_stack_state(cfg->arch, last, *state);

			if (last->branch == BRANCH_CALL && next->address != last->target)
				continue;
			if (last->branch == BRANCH_CALL)
				after.sp = subtract_offset(after.sp, -cfg->arch->entry_cfa);
			if (merge_stack_state(&cfg->stack_states[next - cfg->insns.items], after))
				*vec_add(&work) = cfg->insn_blocks[next - cfg->insns.items];
		}
	}
	free(work.items);
}

static const struct insn *find_preceding_call(const struct cfg *cfg, const struct block *block)
{
	const struct insn *first = block_get_first(cfg, block), *insn;

	if (!(block->flags & BLOCK_LANDING_PAD))
		return cfg_get_predecessor(cfg, first, 0);
	vec_for_each(call_site, &cfg->call_sites) {
		if (call_site->pad != first->address)
			continue;
		insn = cfg_find_insn_from(cfg, call_site->end);
		if (insn > cfg->insns.items && insn[-1].address >= call_site->start)
			return insn - 1;
	}
	return NULL;
}

/* The initial state of a block reached only by a return, the unwinder or an unresolved jump. */
static struct stack_state seed_stack_state(const struct cfg *cfg, const struct block *block)
{
	const struct insn *call = find_preceding_call(cfg, block);
	struct frame cfi = find_frame(cfg->binary, block_get_first(cfg, block)->address, false);
	struct stack_state state = {
		.sp = UNKNOWN, .fp = UNKNOWN, .visited = true, .guessed = true
	};

	if (call && cfg->stack_states[call - cfg->insns.items].visited)
		state = cfg->stack_states[call - cfg->insns.items];
	state.guessed |= !!(block->flags & (BLOCK_LANDING_PAD | BLOCK_UNREACHABLE));
	/* The unwinder also takes a call's arguments off the stack. */
	if (frame_is_based_on(cfi, cfg->arch->sp) && (state.guessed || state.sp == UNKNOWN))
		state.sp = cfi.offset;
	else if (block->flags & BLOCK_LANDING_PAD && cfg->arch->call_pushes_return_address)
		state.sp = UNKNOWN;
	if (frame_is_based_on(cfi, cfg->arch->fp))
		state.fp = cfi.offset;
	state.bases = (state.bases & ~cfg->arch->call_clobbers) | REG_BIT(cfi.reg);
	return state;
}

static void track_stack_states(struct cfg *cfg)
{
	if (cfg->stack_states)
		return;
	cfg->stack_states = xcalloc(cfg->insns.nr, sizeof(*cfg->stack_states));
	for (size_t i = 0; i < cfg->blocks.nr; i++) {
		const struct block *block = &cfg->blocks.items[cfg->rpo[i]];
		struct stack_state *state = &cfg->stack_states[block->first];

		if (state->visited)
			continue;
		if (block->flags & BLOCK_ENTRY)
			*state = (struct stack_state){ cfg->arch->entry_cfa, UNKNOWN,
						       .visited = true };
		else
			*state = seed_stack_state(cfg, block);
		propagate_stack_state(cfg, block);
	}
}

struct frame cfg_get_frame(struct cfg *cfg, const struct insn *insn)
{
	const struct arch *arch = cfg->arch;
	struct frame frame;
	struct stack_state state;

	if (insn->address == cfg->function->entry)
		return get_entry_frame(arch);
	track_stack_states(cfg);
	state = cfg->stack_states[insn - cfg->insns.items];
	frame = find_frame(cfg->binary, insn->address, false);

	if (frame_is_based_on(frame, arch->fp) && frame.offset == state.fp)
		return frame;
	if (state.sp != UNKNOWN &&
	    (!frame_is_based_on(frame, arch->sp) || frame.offset != state.sp))
		frame = (struct frame){ .reg = arch->sp, .offset = state.sp };
	else if (frame.reg == NO_REG && state.fp != UNKNOWN)
		frame = (struct frame){ .reg = arch->fp, .offset = state.fp };

	if (frame_is_based_on(frame, arch->sp) && frame.offset == arch->entry_cfa)
		return get_entry_frame(arch);
	if (frame.reg != NO_REG && arch->call_pushes_return_address) {
		frame.return_location = RETURN_SAVED;
		frame.return_offset = -arch->entry_cfa;
	}
	return frame;
}

bool frame_is_popped(struct cfg *cfg, const struct insn *insn, s32 extra)
{
	struct frame frame = cfg_get_frame(cfg, insn);

	return frame_is_based_on(frame, cfg->arch->sp) &&
	       frame.offset == cfg->arch->entry_cfa + extra;
}

void frame_mark_spills(struct cfg *cfg)
{
	track_stack_states(cfg);
	vec_for_each(insn, &cfg->insns) {
		u32 bases = cfg->stack_states[insn - cfg->insns.items].bases;

		if (insn_may_spill(insn) &&
		    (insn->stack || is_in_frame(cfg->arch, &insn->operand, bases)))
			insn->flags |= INSN_SPILL;
	}
}
