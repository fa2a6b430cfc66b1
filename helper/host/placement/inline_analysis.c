// SPDX-License-Identifier: GPL-2.0
/* Finds where each run of an inlined instance begins, and which code it can reach. */
#include <sys/param.h>
#include <dwarf.h>

#include "host/dwarf/die.h"
#include "host/placement/inline_analysis.h"
#include "host/placement/inline_duplicates.h"
#include "host/placement/inline_entries.h"
#include "host/placement/inline_loops.h"
#include "host/placement/inline_starts.h"
#include "host/placement/merged_tails.h"

void inline_include_insn(struct inline_analysis *ctx, const struct insn *insn)
{
	ctx->first_rpo_index = MIN(ctx->first_rpo_index, get_rpo_index(ctx, insn));
	ctx->last_rpo_index = MAX(ctx->last_rpo_index, get_rpo_index(ctx, insn));
}

static void read_ranges(struct inline_analysis *ctx, const struct probe_location *location)
{
	const struct insn *insn;

	vec_for_each(range, &location->ranges) {
		cfg_for_each_in(insn, ctx->cfg, range) {
			/* That call has no position, so it gets the preceding destructor's. */
			if (insn->target && insn->target == ctx->map->unwind_resume)
				continue;
			*get_state(ctx, insn) = INSIDE;
			*vec_add(&ctx->code) = insn;
			ctx->has_lines |= get_source(ctx, insn)->operation &&
					  !(insn->flags & INSN_PADDING);
			inline_include_insn(ctx, insn);
		}
	}
}

static void add_shared_code(struct inline_analysis *ctx, const struct function_instance *owner)
{
	const struct insn *insn;

	vec_for_each(range, &owner->ranges) {
		cfg_for_each_in(insn, ctx->cfg, range) {
			*get_state(ctx, insn) |= INSIDE | SHARED_TAIL;
			inline_include_insn(ctx, insn);
		}
	}
}

/* Adds each instance whose merged tail this one enters.  Unreached code is removed later. */
static void add_merged_tails(struct inline_analysis *ctx, const struct probe_location *location)
{
	const struct cfg *cfg = ctx->cfg;
	const struct insn *insn, *next;

	vec_for_each(range, &location->ranges) {
		cfg_for_each_in(insn, cfg, range) {
			cfg_for_each_successor(next, cfg, insn) {
				struct function_instance *owner =
					find_merged_tail_owner(cfg, ctx->instance, insn, next);

				if (owner)
					add_shared_code(ctx, owner);
			}
		}
	}
}

bool inline_is_edge_from_other_instance(const struct inline_analysis *ctx, const struct insn *from,
					const struct insn *to)
{
	const struct inline_entry *entry = has_state(ctx, to, AFTER_OTHER_MARKER) ?
						   inline_get_entry(ctx, to) :
						   NULL;

	if (entry && from->branch == BRANCH_JUMP && !(from->flags & INSN_CONDITIONAL) &&
	    source_map_has_duplicate_marker(ctx->map, entry->marker, from->address,
					    insn_get_end(from)))
		return true;
	return enters_merged_tail(ctx->cfg, ctx->instance, from, to);
}

bool inline_continues(const struct inline_analysis *ctx, const struct insn *from,
		      const struct insn *to)
{
	return !has_state(ctx, to, BEGINS) &&
	       (!has_state(ctx, to, RESTARTS) || inline_is_own_back_edge(ctx, from, to));
}

static void mark_before(struct inline_analysis *ctx)
{
	const struct cfg *cfg = ctx->cfg;

	vec_for_each(entry, &ctx->entries)
		if (entry->insn)
			*vec_add(&ctx->run) = entry->insn;
	for (u32 rpo_index = ctx->first_rpo_index; rpo_index <= ctx->last_rpo_index; rpo_index++) {
		const struct insn *first = block_get_first(cfg,
							   &cfg->blocks.items[cfg->rpo[rpo_index]]);

		if (has_state(ctx, first, RESTARTS))
			*vec_add(&ctx->run) = first;
	}
	while (ctx->run.nr) {
		const struct insn *current = ctx->run.items[--ctx->run.nr], *from;

		cfg_for_each_predecessor(from, cfg, current) {
			if (has_state(ctx, from, BEFORE) || is_back_edge(cfg, from, current) ||
			    get_rpo_index(ctx, from) < ctx->first_rpo_index)
				continue;
			*get_state(ctx, from) |= BEFORE;
			*vec_add(&ctx->run) = from;
		}
	}
}

static bool leaves_callers_loop(const struct inline_analysis *ctx, const struct insn *from,
				const struct insn *to)
{
	const struct loop *loop = get_loop(ctx->loops, ctx->cfg, from);

	for (; loop && !loop_contains(ctx->loops, ctx->cfg, loop, to); loop = loop->parent)
		if (has_state(ctx, loop->header, CALLER_HEADER))
			return true;
	return false;
}

static bool can_throw_to(const struct inline_analysis *ctx, const struct insn *pad)
{
	const struct insn *insn;

	vec_for_each(call_site, &ctx->cfg->call_sites)
		if (call_site->pad == pad->address)
			cfg_for_each_in(insn, ctx->cfg, call_site)
				if (has_state(ctx, insn, INSIDE) && has_state(ctx, insn, REACHED))
					return true;
	return false;
}

static u16 get_inherited_state(struct inline_analysis *ctx, const struct insn *insn)
{
	const struct block *block = cfg_get_block(ctx->cfg, insn);
	const struct insn *from;
	u16 covered = COVERED, reached = 0;

	if (has_state(ctx, insn, RESTARTS))
		return 0;
	if (insn == block_get_first(ctx->cfg, block)) {
		if (block->flags & BLOCK_LANDING_PAD ?
			    can_throw_to(ctx, insn) :
			    block->flags & BLOCK_UNREACHABLE && ctx->run.nr)
			reached = REACHED;
		else if (block->flags & (BLOCK_ENTRY | BLOCK_LANDING_PAD | BLOCK_UNREACHABLE))
			covered = 0;
	}
	cfg_for_each_predecessor(from, ctx->cfg, insn) {
		if (is_back_edge(ctx->cfg, from, insn) ||
		    inline_is_edge_from_other_instance(ctx, from, insn))
			continue;
		covered &= *get_state(ctx, from);
		reached |= *get_state(ctx, from) & (REACHED | AFTER_LOOP | CLEANUP);
		if (insn == block_get_first(ctx->cfg, block) &&
		    leaves_callers_loop(ctx, from, insn))
			reached |= AFTER_LOOP;
	}
	return covered | reached;
}

/* Long nops cannot be probed, and their owner is arbitrary, so they follow their predecessor. */
static void assign_padding(struct inline_analysis *ctx, const struct insn *insn)
{
	const struct cfg *cfg = ctx->cfg;

	if (insn->flags & INSN_PADDING && insn->probe >= PROBE_REFUSED &&
	    !has_state(ctx, insn, BEGINS | JOINS) &&
	    insn > block_get_first(cfg, cfg_get_block(cfg, insn)))
		*get_state(ctx, insn) = (*get_state(ctx, insn) & ~INSIDE) |
					(*get_state(ctx, insn - 1) & INSIDE);
}

static void mark_reached(struct inline_analysis *ctx)
{
	const struct cfg *cfg = ctx->cfg;

	for (u32 rpo_index = ctx->first_rpo_index; rpo_index <= ctx->last_rpo_index; rpo_index++) {
		const struct block *block = &cfg->blocks.items[cfg->rpo[rpo_index]];
		const struct insn *insn = block_get_first(cfg, block), *from;

		for (; insn <= block_get_last(cfg, block); insn++) {
			u16 *state = get_state(ctx, insn);

			assign_padding(ctx, insn);
			*state |= get_inherited_state(ctx, insn);
			if (!(*state & (COVERED | BEGINS | JOINS)))
				*state |= inline_classify_start(ctx, insn);
			if (*state & BEGINS || (*state & (JOINS | REACHED)) == JOINS)
				*state |= block->flags & BLOCK_UNWINDING ? CLEANUP : 0;
			if (*state & (BEGINS | JOINS))
				*state |= REACHED | COVERED;
			if (!(*state & REACHED))
				*state &= ~INSIDE;
			if (*state & (INSIDE | BEGINS | JOINS))
				*vec_add(&ctx->run) = insn;
		}
		/* A loop within the instance may end in code that is not the instance's. */
		insn = block_get_first(cfg, block);
		if (has_state(ctx, insn, REACHED) && !has_state(ctx, insn, BEGINS))
			cfg_for_each_predecessor(from, cfg, insn)
				if (get_rpo_index(ctx, from) > ctx->last_rpo_index)
					ctx->last_rpo_index = get_rpo_index(ctx, from);
	}
}

static void mark_live(struct inline_analysis *ctx)
{
	for (size_t i = 0; i < ctx->run.nr; i++) {
		const struct insn *current = ctx->run.items[i], *from;

		cfg_for_each_predecessor(from, ctx->cfg, current) {
			if (!has_state(ctx, from, REACHED) || has_state(ctx, from, INSIDE | LIVE) ||
			    !inline_continues(ctx, from, current))
				continue;
			if (!has_state(ctx, from, BEGINS | JOINS))
				*vec_add(&ctx->run) = from;
			*get_state(ctx, from) |= LIVE;
		}
	}
}

/* LLVM describes code merged from several calls as another instance, called from line 0. */
static bool is_merged_instance(struct function_instance *instance)
{
	for (; instance && instance->parent_distance; instance -= instance->parent_distance)
		if (!die_get_number(&instance->die, DW_AT_call_line, 1))
			return true;
	return false;
}

static void mark_runs(struct inline_analysis *ctx)
{
	mark_reached(ctx);
	mark_live(ctx);
}

/* Without markers, the iterations of an unrolled loop are told apart by what they repeat. */
static void split_unrolled(struct inline_analysis *ctx)
{
	insn_vec passes = {};

	ctx->unrolled = inline_is_unrolled(ctx, &passes);
	if (ctx->unrolled && !passes.nr)
		ctx->approximate = true;
	if (!passes.nr)
		return;
	vec_for_each(insn, &passes)
		*get_state(ctx, *insn) = (*get_state(ctx, *insn) & ~JOINS) | BEGINS;
	vec_for_each(insn, &ctx->run)
		*get_state(ctx, *insn) &= ~LIVE;
	ctx->run.nr = 0;
	mark_runs(ctx);
	if (inline_is_unrolled(ctx, NULL))
		ctx->approximate = true;
	free(passes.items);
}

const char *inline_analyse(struct inline_analysis *ctx, const struct function_info *info,
			   const struct probe_location *location)
{
	const struct cfg *cfg = info->cfg;

	*ctx = (struct inline_analysis){
		.cfg = cfg,
		.map = info->source_map,
		.loops = info->natural_loops,
		.instance = location->instance,
		.states = xcalloc(cfg->insns.nr, sizeof(*ctx->states)),
		.first_rpo_index = UINT32_MAX,
	};
	read_ranges(ctx, location);
	inline_classify_loops(ctx);
	inline_find_entries(ctx, location);
	inline_mark_restarts(ctx);
	add_merged_tails(ctx, location);
	mark_before(ctx);
	mark_runs(ctx);
	if (!ctx->all_marked) {
		split_unrolled(ctx);
		ctx->approximate |= inline_has_partial_call(ctx);
	}
	ctx->approximate |= (!ctx->run.nr &&
			     vec_find(insn, &ctx->code, !((*insn)->flags & INSN_PADDING))) ||
			    inline_is_vectorised(ctx) || is_merged_instance(ctx->instance) ||
			    location->part_call_only;
	/* An empty instance of the same call may have had its code attributed to the caller. */
	ctx->approximate |= ctx->instance &&
			    instance_has_empty_duplicate(cfg->binary, ctx->instance);

	vec_for_each(current, &ctx->run) {
		const struct block *block = cfg_get_block(cfg, *current);

		if (has_state(ctx, *current, INSIDE) && block->flags & BLOCK_UNKNOWN_TARGETS &&
		    *current == block_get_last(cfg, block))
			return format_refusal(
				"it is inlined around a jump, at %#llx, whose targets are not known",
				(*current)->address);
	}
	return NULL;
}

void inline_free(struct inline_analysis *ctx)
{
	free(ctx->states);
	free(ctx->code.items);
	free(ctx->run.items);
	free(ctx->entries.items);
	free(ctx->own_back_edges.items);
}
