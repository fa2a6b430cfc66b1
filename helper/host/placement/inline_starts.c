// SPDX-License-Identifier: GPL-2.0
/* Decides whether code of an inlined instance begins a call, where no marker says so. */
#include "host/placement/inline_duplicates.h"
#include "host/placement/inline_entries.h"
#include "host/placement/inline_loops.h"
#include "host/placement/inline_starts.h"

/* The instance's first call, store or jump that always follows @start, or NULL. */
static const struct insn *find_effect(const struct inline_analysis *ctx, const struct insn *start)
{
	for (const struct insn *insn = start, *next; insn; insn = next) {
		next = cfg_get_successor(ctx->cfg, insn, 0);
		if (has_state(ctx, insn, INSIDE) && insn_has_effect(insn) &&
		    !insn_is_incidental(ctx->cfg, insn))
			return insn;
		if (insn == block_get_last(ctx->cfg, cfg_get_block(ctx->cfg, insn)) &&
		    (ctx->entries.nr || cfg_get_successor(ctx->cfg, insn, 1) ||
		     (next && is_back_edge(ctx->cfg, insn, next))))
			break;
	}
	return NULL;
}

struct block_part {
	bool has_line; /* or the whole instance has none; otherwise such code shows no call */
	bool computes; /* it is more than moves and jumps */
	bool duplicated; /* another block has such an instruction for one of its operations */
	const struct insn *same_position; /* one in another block with the same position, or NULL */
};

/* Describes the instance's instructions from @start to the end of its block. */
static struct block_part describe_part(const struct inline_analysis *ctx, const struct insn *start)
{
	const struct insn *last = block_get_last(ctx->cfg, cfg_get_block(ctx->cfg, start));
	struct block_part part = { .has_line = !ctx->has_lines };

	for (const struct insn *insn = start; insn <= last && !part.duplicated; insn++) {
		if (!has_state(ctx, insn, INSIDE) || insn->flags & INSN_PADDING ||
		    !get_source(ctx, insn)->operation)
			continue;
		part.has_line = true;
		part.same_position = part.same_position ?: inline_find_duplicate(ctx, insn, false);
		if (insn_is_incidental(ctx->cfg, insn))
			continue;
		part.computes = true;
		part.duplicated = inline_find_duplicate(ctx, insn, true);
	}
	return part;
}

/* Whether @start may have been moved above the caller's branch, because both paths need it. */
static bool may_be_common_load(const struct inline_analysis *ctx, const struct insn *start)
{
	const struct insn *last = block_get_last(ctx->cfg, cfg_get_block(ctx->cfg, start));
	const struct insn *next;

	if (!(last->flags & INSN_CONDITIONAL) || has_state(ctx, last, INSIDE))
		return false;
	cfg_for_each_successor(next, ctx->cfg, last)
		if (has_state(ctx, next, INSIDE) && !is_back_edge(ctx->cfg, last, next))
			return true;
	return false;
}

/* If the instance has a known entry, only code that cannot be speculated proves another. */
static bool is_additional_entry(struct inline_analysis *ctx, const struct insn *start,
				bool duplicated)
{
	const struct insn *effect = find_effect(ctx, start);
	bool reached = has_state(ctx, start, REACHED), begins;

	begins = effect &&
		 (!reached || effect->branch == BRANCH_CALL || insn_is_non_spill_store(effect));
	if (begins ? ctx->all_marked : duplicated && !reached && !has_state(ctx, start, BEFORE))
		ctx->approximate = true;
	return begins;
}

/*
 * Control can come to @start, which is the instance's, without passing a known entry.  The compiler
 * has either duplicated the entry and left no marker, or moved the instruction.
 */
static bool is_unmarked_entry(struct inline_analysis *ctx, const struct insn *start)
{
	struct block_part part;

	if (has_state(ctx, start, SHARED_TAIL))
		return false;
	/* A NOP is alignment, unless it starts a statement of a source that has only NOPs. */
	if (start->flags & INSN_PADDING && (ctx->has_lines || !get_source(ctx, start)->statement))
		return false;
	part = describe_part(ctx, start);
	/* What was hoisted out of a loop, or sunk below it, has no duplicate in the loop. */
	if (has_state(ctx, start, BEFORE) &&
	    !(ctx->entries.nr ? part.duplicated : !!part.same_position)) {
		if (!ctx->entries.nr && part.computes &&
		    (!ctx->map->has_markers || find_effect(ctx, start)))
			ctx->approximate = true;
		return false;
	}
	if (has_state(ctx, start, AFTER_LOOP) && !part.duplicated && !ctx->all_marked) {
		if (part.same_position && !(start->flags & INSN_STORES) && !ctx->entries.nr)
			ctx->approximate = true;
		return false;
	}
	if (ctx->entries.nr)
		return is_additional_entry(ctx, start, part.duplicated);
	/* GCC lets an instruction that it speculates keep its position.  LLVM seldom does. */
	if (!ctx->map->has_markers) {
		if (part.has_line && !part.computes && may_be_common_load(ctx, start))
			ctx->approximate = true;
		if (!part.has_line && start->flags & INSN_STORES && !has_state(ctx, start, REACHED))
			ctx->approximate = true;
		return part.has_line;
	}
	if (has_state(ctx, start, REACHED))
		return is_additional_entry(ctx, start, part.duplicated);
	if (!find_effect(ctx, start) &&
	    (ctx->instance || !source_map_marks_line_in_block(ctx->map, ctx->cfg, start)))
		ctx->approximate = true;
	return true;
}

/* A loop that was rotated in the middle of a call has only the first half of one before it. */
bool inline_has_partial_call(const struct inline_analysis *ctx)
{
	vec_for_each(start, &ctx->run) {
		const struct insn *insn, *first;
		struct block_part part;

		if (!has_state(ctx, *start, BEGINS | JOINS) || !has_state(ctx, *start, BEFORE) ||
		    inline_get_entry(ctx, *start))
			continue;
		part = describe_part(ctx, *start);
		insn = part.same_position;
		if (!insn)
			continue;
		if (!part.duplicated)
			return true;
		first = block_get_first(ctx->cfg, cfg_get_block(ctx->cfg, insn));
		while (insn > first && !has_state(ctx, insn, BEGINS | JOINS))
			insn--;
		if (!has_state(ctx, insn, BEGINS | JOINS))
			return true;
	}
	return false;
}

u16 inline_classify_start(struct inline_analysis *ctx, const struct insn *insn)
{
	if (has_state(ctx, insn, OWN_HEADER) &&
	    !(ctx->entries.nr && has_state(ctx, insn, BEFORE)) &&
	    !inline_has_entry_in_loop(ctx, get_loop(ctx->loops, ctx->cfg, insn))) {
		if (ctx->all_marked)
			ctx->approximate = true;
		return JOINS | (has_state(ctx, insn, REACHED) ? 0 : RESTARTS);
	}
	if (!has_state(ctx, insn, INSIDE) || !is_unmarked_entry(ctx, insn))
		return 0;
	return has_state(ctx, insn, REACHED) ? JOINS : BEGINS;
}
