// SPDX-License-Identifier: GPL-2.0
/* Looks for duplicated code in an inlined instance, where no marker says what it is. */
#include <sys/param.h>

#include "host/cfg/path_search.h"
#include "host/placement/inline_duplicates.h"
#include "host/placement/inline_loops.h"

/* Unrolled loops are shorter than this, in instructions for each iteration. */
#define MAX_PERIOD 256

struct operation {
	u64 key; /* the source's operation, and the kind of instruction */
	const struct insn *insn;
	const struct cfg *cfg;
};

typedef VEC(struct operation) operation_vec;

/* A register allocator adds these as it likes, at any position. */
bool insn_is_incidental(const struct cfg *cfg, const struct insn *insn)
{
	if (insn->branch == BRANCH_JUMP && !(insn->flags & INSN_CONDITIONAL))
		return cfg_get_successor(cfg, insn, 0) && !(insn->flags & INSN_INDIRECT);
	if (insn->branch != BRANCH_NONE)
		return insn->branch == BRANCH_RETURN;
	if (insn->flags & (INSN_PADDING | INSN_SPILL))
		return true;
	if (insn->flags & INSN_STORES)
		return false;
	if (insn->flags & INSN_LOADS)
		return insn->operand.base == cfg->arch->sp || insn->operand.base == NO_REG;
	return insn->op == OP_SUM && insn->operand.index == NO_REG &&
	       (!insn->operand.offset || insn->operand.base == NO_REG);
}

static u64 hash_operation(const struct inline_analysis *ctx, const struct insn *insn)
{
	u64 kind[] = {
		insn->branch,  insn->op,	   insn->flags & (INSN_LOADS | INSN_STORES),
		!insn->writes, insn->operand.size, insn->branch == BRANCH_CALL ? insn->target : 0
	};

	return hash_bytes(get_source(ctx, insn)->operation, kind, sizeof(kind));
}

static bool are_duplicates(const struct inline_analysis *ctx, const struct insn *a,
			   const struct insn *b)
{
	return get_source(ctx, a)->operation &&
	       get_source(ctx, a)->operation == get_source(ctx, b)->operation &&
	       hash_operation(ctx, a) == hash_operation(ctx, b);
}

const struct insn *inline_find_duplicate(const struct inline_analysis *ctx, const struct insn *insn,
					 bool exact)
{
	u64 operation = get_source(ctx, insn)->operation;
	const struct insn *first = NULL;

	vec_for_each(other, &ctx->code)
		if (get_rpo_index(ctx, *other) != get_rpo_index(ctx, insn) &&
		    get_source(ctx, *other)->operation == operation &&
		    (!exact || are_duplicates(ctx, insn, *other)) &&
		    (!first || cfg_precedes(ctx->cfg, *other, first)))
			first = *other;
	return first;
}

static int compare_operations(const void *a, const void *b)
{
	const struct operation *left = a, *right = b;

	if (left->key != right->key || left->insn == right->insn)
		return compare_u64(left->key, right->key);
	return cfg_precedes(left->cfg, left->insn, right->insn) ? -1 : 1;
}

static bool are_in_one_run(const struct inline_analysis *ctx, const struct insn *from,
			   const struct insn *to)
{
	struct search search = {};
	bool found;

	search_reset(&search, ctx->cfg);
	vec_for_each(insn, &ctx->run) {
		const struct insn *next;

		cfg_for_each_successor(next, ctx->cfg, *insn)
			if (!has_state(ctx, next, INSIDE | LIVE) ||
			    !inline_continues(ctx, *insn, next))
				search_mark(&search, next, SEARCH_BARRIER);
	}
	search_mark(&search, to, SEARCH_TARGET);
	found = !has_state(ctx, to, BEGINS) && search_reaches_target(&search, from, SEARCH_FORWARD);
	search_free(&search);
	return found;
}

/* One loop of the callee explains duplicates: its first test, or a peeled iteration. */
static bool is_repeated(const struct inline_analysis *ctx, const struct operation *first,
			const struct operation *end)
{
	const struct insn *previous = NULL;
	bool loops = false;

	for (const struct operation *each = first; each < end; each++)
		loops |= !!inline_get_own_loop(ctx, each->insn);
	for (const struct operation *each = first; each < end; each++) {
		const struct loop *loop = inline_get_own_loop(ctx, each->insn);

		if (loops && !loop)
			continue;
		if (previous && (!loop || loop != inline_get_own_loop(ctx, previous)) &&
		    are_in_one_run(ctx, previous, each->insn))
			return true;
		previous = each->insn;
	}
	return false;
}

/* Whether the caller repeats an operation along with the instance's, at @first and @second. */
static bool is_repeated_by_caller(const struct inline_analysis *ctx, const struct insn *first,
				  const struct insn *second)
{
	const struct insn *low = ctx->cfg->insns.items, *high = low + ctx->cfg->insns.nr;
	ptrdiff_t period = second - first;

	if (period < 0 || period > MAX_PERIOD)
		return false;
	low += MAX(first - low - period, 0);
	high -= MAX(high - second - period, 0);
	for (const struct insn *between = first; between < second; between++) {
		if (has_state(ctx, between, INSIDE) || insn_is_incidental(ctx->cfg, between))
			continue;
		for (const struct insn *other = low; other < high; other++)
			if ((other < first || other > second) &&
			    are_duplicates(ctx, between, other))
				return true;
	}
	return false;
}

/* The instance's operations, with duplicates together and in the order in which they run. */
static operation_vec collect_operations(const struct inline_analysis *ctx)
{
	operation_vec all = {};

	vec_for_each(code_insn, &ctx->code) {
		const struct insn *insn = *code_insn;

		if (has_state(ctx, insn, INSIDE) && get_source(ctx, insn)->operation &&
		    !insn_is_incidental(ctx->cfg, insn))
			*vec_add(&all) = (struct operation){ hash_operation(ctx, insn), insn,
							     ctx->cfg };
	}
	vec_sort(&all, compare_operations);
	return all;
}

/* Moves may come before the first operation of a call, and may have been taken for its start. */
static const struct insn *find_iteration_start(const struct inline_analysis *ctx,
					       const struct insn *operation)
{
	const struct insn *first = block_get_first(ctx->cfg, cfg_get_block(ctx->cfg, operation));

	for (const struct insn *insn = operation; insn-- > first;) {
		if (has_state(ctx, insn, INSIDE) && !insn_is_incidental(ctx->cfg, insn))
			break;
		if (has_state(ctx, insn, JOINS))
			return insn;
	}
	return operation;
}

/* Adds each repetition of the operation at @first, if the caller's code shows its loop. */
static void add_iterations(const struct inline_analysis *ctx, const struct operation *first,
			   const struct operation *end, insn_vec *iterations)
{
	for (const struct operation *each = first + 1; each < end && each->key == first->key;
	     each++)
		if (are_in_one_run(ctx, each[-1].insn, each->insn) &&
		    !inline_get_own_loop(ctx, each->insn) &&
		    is_repeated_by_caller(ctx, each[-1].insn, each->insn))
			*vec_add(iterations) = find_iteration_start(ctx, each->insn);
}

/* Unrolling a caller's loop repeats all but the invariant part of the instance. */
bool inline_is_unrolled(const struct inline_analysis *ctx, insn_vec *iterations)
{
	operation_vec all = collect_operations(ctx);
	size_t operation_count = 0, repeated_count = 0;
	const struct operation *leader = NULL;
	bool unrolled;

	for (size_t first = 0, end = 0; first < all.nr; first = end) {
		while (end < all.nr && all.items[end].key == all.items[first].key)
			end++;
		operation_count++;
		repeated_count += is_repeated(ctx, &all.items[first], &all.items[end]);
		if (!leader || cfg_precedes(ctx->cfg, all.items[first].insn, leader->insn))
			leader = &all.items[first];
	}
	unrolled = repeated_count && 2 * repeated_count >= operation_count;
	if (unrolled && iterations)
		add_iterations(ctx, leader, all.items + all.nr, iterations);
	free(all.items);
	return unrolled;
}

bool inline_is_vectorised(const struct inline_analysis *ctx)
{
	const struct block *checked = NULL;

	vec_for_each(insn, &ctx->code) {
		const struct block *block = cfg_get_block(ctx->cfg, *insn);

		if (get_source(ctx, *insn)->vectorised &&
		    !(ctx->instance && inline_get_own_loop(ctx, *insn)))
			return true;
		if (block != checked && is_vector_loop(ctx->cfg, block) &&
		    (!ctx->instance || !has_state(ctx, block_get_last(ctx->cfg, block), INSIDE)))
			return true;
		checked = block;
	}
	return false;
}
