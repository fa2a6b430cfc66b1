// SPDX-License-Identifier: GPL-2.0
/*
 * A loop that has code of an inlined instance is either the callee's, and so part of one call, or a
 * caller's, with a call in each iteration.  Compilers move code out of loops, hardly ever into
 * them.
 */
#include "host/placement/inline_duplicates.h"
#include "host/placement/inline_loops.h"

enum loop_owner {
	LOOP_OWN,
	LOOP_PROBABLY_OWN,
	LOOP_PROBABLY_CALLERS,
	LOOP_CALLERS,
};

struct loop_scan {
	const struct inline_analysis *ctx;
	bool own_branch; /* one was found between the latch and here */
	enum loop_owner owner;
};

static void scan_instruction(struct loop_scan *scan, const struct insn *insn)
{
	const struct insn_source *source = get_source(scan->ctx, insn);
	bool branch = insn->branch == BRANCH_JUMP &&
		      insn->flags & (INSN_CONDITIONAL | INSN_INDIRECT);
	enum loop_owner owner = LOOP_PROBABLY_OWN;

	if (has_state(scan->ctx, insn, INSIDE)) {
		scan->own_branch |= branch;
		return;
	}
	if (insn->branch == BRANCH_CALL || insn_is_non_spill_store(insn) ||
	    (branch && !scan->own_branch && source->operation))
		owner = LOOP_CALLERS;
	else if (branch || source->statement)
		owner = LOOP_PROBABLY_CALLERS;
	else if (!source->operation || insn->branch == BRANCH_JUMP ||
		 insn->flags & (INSN_PADDING | INSN_SPILL))
		return;
	if (owner > scan->owner)
		scan->owner = owner;
}

/* Scans backward from @latch, so the first branch found is the one that repeats the loop. */
static enum loop_owner find_owner(const struct inline_analysis *ctx, const struct insn *latch,
				  const struct insn *header)
{
	const struct cfg *cfg = ctx->cfg;
	__autofree bool *visited = xcalloc(cfg->blocks.nr, sizeof(*visited));
	struct loop_scan scan = { .ctx = ctx };
	insn_vec work = {};

	*vec_add(&work) = latch;
	for (size_t i = 0; i < work.nr && scan.owner != LOOP_CALLERS; i++) {
		const struct block *block = cfg_get_block(cfg, work.items[i]);
		const struct insn *first = block_get_first(cfg, block), *from;

		if (visited[block - cfg->blocks.items] ||
		    block->rpo_index < get_rpo_index(ctx, header))
			continue;
		visited[block - cfg->blocks.items] = true;
		for (size_t count = block->count; count--;)
			scan_instruction(&scan, first + count);
		if (first != header)
			cfg_for_each_predecessor(from, cfg, first)
				*vec_add(&work) = from;
	}
	free(work.items);
	return scan.owner;
}

static void classify_loop(struct inline_analysis *ctx, const struct insn *header)
{
	const struct insn *latch;

	cfg_for_each_predecessor(latch, ctx->cfg, header) {
		enum loop_owner owner;

		if (!is_back_edge(ctx->cfg, latch, header))
			continue;
		owner = find_owner(ctx, latch, header);
		if (owner == LOOP_PROBABLY_OWN || owner == LOOP_PROBABLY_CALLERS)
			*get_state(ctx, header) |= UNCERTAIN_HEADER;
		*get_state(ctx, header) |= owner <= LOOP_PROBABLY_OWN ? OWN_HEADER : CALLER_HEADER;
		if (owner <= LOOP_PROBABLY_OWN)
			*vec_add(&ctx->own_back_edges) = (struct inline_edge){ latch, header };
	}
}

void inline_classify_loops(struct inline_analysis *ctx)
{
	vec_for_each(insn, &ctx->code) {
		const struct loop *loop = get_loop(ctx->loops, ctx->cfg, *insn);

		if ((*insn)->flags & INSN_PADDING)
			continue;
		for (; loop && !has_state(ctx, loop->header, OWN_HEADER | CALLER_HEADER);
		     loop = loop->parent)
			classify_loop(ctx, loop->header);
	}
}

bool inline_is_own_back_edge(const struct inline_analysis *ctx, const struct insn *from,
			     const struct insn *to)
{
	return vec_find(edge, &ctx->own_back_edges, edge->from == from && edge->to == to);
}

const struct loop *inline_get_own_loop(const struct inline_analysis *ctx, const struct insn *insn)
{
	const struct loop *loop = get_loop(ctx->loops, ctx->cfg, insn), *own = NULL;

	for (; loop; loop = loop->parent)
		if (has_state(ctx, loop->header, OWN_HEADER))
			own = loop;
	return own;
}

bool inline_has_entry_in_loop(const struct inline_analysis *ctx, const struct loop *loop)
{
	return vec_find(entry, &ctx->entries,
			entry->insn && loop_contains(ctx->loops, ctx->cfg, loop, entry->insn));
}

/* Each pass of a caller's loop is a new call, even if no marker in the loop says so. */
void inline_mark_restarts(struct inline_analysis *ctx)
{
	vec_for_each(code_insn, &ctx->code) {
		const struct insn *insn = *code_insn;
		const struct loop *loop = get_loop(ctx->loops, ctx->cfg, insn);

		for (; loop && !(insn->flags & INSN_PADDING); loop = loop->parent) {
			const struct insn *header = loop->header;
			bool uncertain = has_state(ctx, header, UNCERTAIN_HEADER);

			if (has_state(ctx, header, OWN_HEADER))
				inline_include_insn(ctx, header);
			if (uncertain && !ctx->all_marked)
				ctx->approximate = true;
			if (ctx->all_marked && !has_state(ctx, header, JOINS) &&
			    inline_has_entry_in_loop(ctx, loop)) {
				ctx->hints |= uncertain ? HINT_ENTRY_IN_UNCERTAIN_LOOP : 0;
				continue;
			}
			if (!has_state(ctx, header, CALLER_HEADER)) {
				ctx->hints |= HINT_OWN_LOOP;
				continue;
			}
			if (has_state(ctx, header, JOINS) ||
			    (ctx->entries.nr && insn_is_incidental(ctx->cfg, insn)))
				continue;
			if (ctx->all_marked)
				ctx->approximate = true;
			if (!ctx->all_marked || !uncertain)
				*get_state(ctx, header) |= RESTARTS;
		}
	}
}
