// SPDX-License-Identifier: GPL-2.0
/* Builds the basic blocks and edges of a function, and sorts the blocks in reverse postorder. */
#include "host/cfg/atomic_sequences.h"
#include "host/cfg/cfg.h"
#include "host/cfg/exits.h"
#include "host/cfg/frame.h"
#include "host/cfg/jump_tables.h"
#include "host/cfg/stub.h"

#define NO_RPO_INDEX UINT32_MAX

/* An edge between two instructions, as indexes in cfg.insns. */
struct insn_edge {
	u32 from;
	u32 to;
};

typedef VEC(struct insn_edge) edge_vec;

struct insn *cfg_find_insn_from(const struct cfg *cfg, u64 address)
{
	return cfg->insns.items +
	       lower_bound(i, cfg->insns.nr, cfg->insns.items[i].address < address);
}

struct insn *cfg_find_insn(const struct cfg *cfg, u64 address)
{
	struct insn *insn = cfg->insns.items;

	/* Most lookups are for the target of a call. */
	if (!cfg->insns.nr || address < insn->address || address > insn[cfg->insns.nr - 1].address)
		return NULL;
	insn = cfg_find_insn_from(cfg, address);
	return insn->address == address ? insn : NULL;
}

const struct insn *cfg_get_successor(const struct cfg *cfg, const struct insn *insn, u32 nth)
{
	const struct block *block = cfg_get_block(cfg, insn);

	if (insn != block_get_last(cfg, block))
		return nth ? NULL : insn + 1;
	if (nth >= block->nr_successors)
		return NULL;
	return block_get_first(cfg, &cfg->blocks.items[cfg->edges.items[block->successors + nth]]);
}

const struct insn *cfg_get_predecessor(const struct cfg *cfg, const struct insn *insn, u32 nth)
{
	const struct block *block = cfg_get_block(cfg, insn);

	if (insn != block_get_first(cfg, block))
		return nth ? NULL : insn - 1;
	if (nth >= block->nr_predecessors)
		return NULL;
	return block_get_last(cfg, &cfg->blocks.items[cfg->edges.items[block->predecessors + nth]]);
}

bool cfg_precedes(const struct cfg *cfg, const struct insn *a, const struct insn *b)
{
	u32 left = cfg_get_block(cfg, a)->rpo_index, right = cfg_get_block(cfg, b)->rpo_index;

	return left == right ? a < b : left < right;
}

/* Whether control can pass from @insn to the next in the list. */
static bool falls_through(const struct cfg *cfg, const struct insn *insn)
{
	return insn_falls_through(insn) && insn + 1 < cfg->insns.items + cfg->insns.nr &&
	       insn[1].address == insn_get_end(insn) && insn[1].address != cfg->function->entry;
}

const struct insn *cfg_find_local_target(const struct cfg *cfg, const struct insn *insn)
{
	if (!insn->target ||
	    (insn->branch == BRANCH_CALL &&
	     (insn->target == cfg->function->entry || !cfg->arch->call_pushes_return_address)))
		return NULL;
	return cfg_find_insn(cfg, insn->target);
}

static void add_edge(const struct cfg *cfg, edge_vec *edges, const struct insn *from,
		     const struct insn *to)
{
	*vec_add(edges) = (struct insn_edge){ from - cfg->insns.items, to - cfg->insns.items };
}

static int compare_edges(const void *a, const void *b)
{
	const struct insn_edge *left = a, *right = b;

	return compare_u64(left->from, right->from) ?: compare_u64(left->to, right->to);
}

/* @starts first flags the block leaders, then becomes cfg.insn_blocks. */
static void make_blocks(struct cfg *cfg, edge_vec *edges)
{
	u32 *starts = xcalloc(cfg->insns.nr + 1, sizeof(*starts));
	const struct insn *insns = cfg->insns.items;

	starts[0] = true;
	vec_for_each(edge, edges) {
		starts[edge->from + 1] = true;
		starts[edge->to] = true;
	}
	vec_for_each(call_site, &cfg->call_sites)
		starts[cfg_find_insn_from(cfg, call_site->pad) - insns] = true;

	cfg->blocks.nr = 0;
	for (u32 i = 0; i < cfg->insns.nr; i++) {
		bool has_fallthrough = falls_through(cfg, &insns[i]);

		if (starts[i])
			*vec_add(&cfg->blocks) = (struct block){ .first = i,
								 .rpo_index = NO_RPO_INDEX };
		cfg->blocks.items[cfg->blocks.nr - 1].count++;
		starts[i] = cfg->blocks.nr - 1;
		starts[i + 1] |= !has_fallthrough || insns[i].branch > BRANCH_CALL;
		if (starts[i + 1] && has_fallthrough)
			add_edge(cfg, edges, &insns[i], &insns[i + 1]);
	}
	free(cfg->insn_blocks);
	cfg->insn_blocks = starts;
}

static void make_edges(struct cfg *cfg, edge_vec *edges)
{
	struct block *blocks = cfg->blocks.items;
	u32 nr = 0, next = 0;

	vec_sort(edges, compare_edges);
	vec_for_each(edge, edges)
		if (!nr || compare_edges(edge, &edges->items[nr - 1]))
			edges->items[nr++] = *edge;
	edges->nr = nr;

	vec_for_each(edge, edges)
		blocks[cfg->insn_blocks[edge->to]].nr_predecessors++;
	vec_for_each(block, &cfg->blocks) {
		block->predecessors = nr + next;
		next += block->nr_predecessors;
		block->nr_predecessors = 0;
	}
	cfg->edges.items = xrealloc(cfg->edges.items, 2 * nr + 1, sizeof(u32));
	cfg->edges.nr = 2 * nr;
	cfg->edges.capacity = 2 * nr + 1;
	for (u32 i = 0; i < nr; i++) {
		struct block *from = &blocks[cfg->insn_blocks[edges->items[i].from]];
		struct block *to = &blocks[cfg->insn_blocks[edges->items[i].to]];

		if (!from->nr_successors++)
			from->successors = i;
		cfg->edges.items[i] = to - blocks;
		cfg->edges.items[to->predecessors + to->nr_predecessors++] = from - blocks;
	}
}

/* Appends to cfg.rpo, in reverse postorder, the unvisited blocks reachable from @root. */
static void order_blocks_from(struct cfg *cfg, struct block *root, u32 flags, u32 *ordered_count)
{
	VEC(struct block *) path = {};
	u32 *order = cfg->rpo + *ordered_count, nr = 0;

	if (root->rpo_index != NO_RPO_INDEX)
		return;
	/* While a block is on @path, its rpo_index counts the visited successors. */
	root->rpo_index = 0;
	*vec_add(&path) = root;
	while (path.nr) {
		struct block *block = path.items[path.nr - 1], *next;

		if (block->rpo_index == block->nr_successors) {
			order[nr++] = block - cfg->blocks.items;
			path.nr--;
			continue;
		}
		next = &cfg->blocks
				.items[cfg->edges.items[block->successors + block->nr_successors -
							++block->rpo_index]];
		if (next->rpo_index == NO_RPO_INDEX) {
			next->rpo_index = 0;
			*vec_add(&path) = next;
		}
	}
	for (u32 i = 0; i < nr / 2; i++) {
		u32 other = order[nr - 1 - i];

		order[nr - 1 - i] = order[i];
		order[i] = other;
	}
	for (u32 i = 0; i < nr; i++) {
		cfg->blocks.items[order[i]].rpo_index = (*ordered_count)++;
		cfg->blocks.items[order[i]].flags |= flags;
	}
	free(path.items);
}

static void order_blocks(struct cfg *cfg)
{
	struct block *entry = cfg_get_block(cfg, cfg_find_insn(cfg, cfg->function->entry));
	u32 ordered_count = 0;

	cfg->rpo = xrealloc(cfg->rpo, cfg->blocks.nr, sizeof(*cfg->rpo));
	entry->flags |= BLOCK_ENTRY;
	order_blocks_from(cfg, entry, 0, &ordered_count);
	vec_for_each(call_site, &cfg->call_sites) {
		const struct insn *pad = cfg_find_insn(cfg, call_site->pad);

		if (pad)
			order_blocks_from(cfg, cfg_get_block(cfg, pad), BLOCK_UNWINDING,
					  &ordered_count);
	}
	vec_for_each(block, &cfg->blocks) {
		if (block->rpo_index == NO_RPO_INDEX) {
			block->flags |= BLOCK_UNREACHABLE;
			order_blocks_from(cfg, block, BLOCK_AFTER_UNREACHABLE, &ordered_count);
		}
	}
}

/*
 * Whether @edge is the fall-through edge of a noreturn call.  It would make exception handling code
 * appear reachable from normal code.  No instruction falls through into a landing pad, so a call
 * before one is noreturn.
 */
static bool is_noreturn_edge(const struct cfg *cfg, const struct insn_edge *edge)
{
	const struct insn *from = &cfg->insns.items[edge->from];
	const struct insn *first = block_get_first(cfg, cfg_get_block(cfg, from));

	if (edge->to != edge->from + 1 || !cfg->call_sites.nr)
		return false;
	while (from > first && from->flags & INSN_PADDING)
		from--;
	return from->branch == BRANCH_CALL &&
	       (cfg->blocks.items[cfg->insn_blocks[edge->to]].flags & BLOCK_LANDING_PAD ||
		call_never_returns(cfg->binary, from));
}

static void remove_noreturn_edges(struct cfg *cfg, edge_vec *edges)
{
	size_t nr = 0;

	vec_for_each(call_site, &cfg->call_sites) {
		const struct insn *pad = cfg_find_insn(cfg, call_site->pad);

		if (pad)
			cfg_get_block(cfg, pad)->flags |= BLOCK_LANDING_PAD;
	}
	vec_for_each(edge, edges)
		if (!is_noreturn_edge(cfg, edge))
			edges->items[nr++] = *edge;
	edges->nr = nr;
}

static void build_graph(struct disassembler *disasm)
{
	struct cfg *cfg = disasm->cfg;
	edge_vec edges = {};

	disasm_collect_insns(disasm);
	vec_for_each(insn, &cfg->insns) {
		const struct insn *target = cfg_find_local_target(cfg, insn);

		if (target)
			add_edge(cfg, &edges, insn, target);
	}
	vec_for_each(edge, &disasm->cases) {
		const struct insn *jump = cfg_find_insn(cfg, edge->jump);

		if (jump)
			add_edge(cfg, &edges, jump, cfg_find_insn(cfg, edge->target));
	}
	make_blocks(cfg, &edges);
	remove_noreturn_edges(cfg, &edges);
	make_edges(cfg, &edges);
	order_blocks(cfg);
	free(edges.items);

	vec_for_each(table, &disasm->tables) {
		struct insn *jump = cfg_find_insn(cfg, table->jump);

		if (jump && table->read)
			cfg_get_block(cfg, jump)->flags |= BLOCK_JUMP_TABLE;
		if (jump && (table->read || disasm_find_region(disasm, table->base)))
			jump->flags |= INSN_LOCAL;
	}
}

/* Iterates to a fixed point: each jump table adds edges, which may reveal another table. */
static void read_graph(struct disassembler *disasm)
{
	disasm_start(disasm);
	if (!disasm->error && !disasm->insns.nr)
		disasm->error = "it has no code";
	if (disasm->error)
		return;
	build_graph(disasm);
	jump_tables_find(disasm);
	disasm_linear_sweep(disasm);
	if (!disasm->tables.nr && disasm->nr_followed == disasm->insns.nr)
		return;
	do {
		jump_tables_read(disasm);
		if (disasm->error || disasm->stale)
			return;
		build_graph(disasm);
	} while (jump_tables_find(disasm) || jump_tables_extend(disasm));
}

static bool is_unresolved(const struct cfg *cfg, const struct block *block)
{
	const struct insn *jump = block_get_last(cfg, block);

	return jump_may_be_local(jump) && !(block->flags & BLOCK_JUMP_TABLE);
}

/*
 * Code that only the linear sweep found belongs to the function if an unresolved indirect jump can
 * reach it.  Otherwise it may be data, unless it is compiler output.  Returns whether edges were
 * added from such jumps to the unreachable blocks.
 */
static bool classify_unreachable_blocks(struct disassembler *disasm)
{
	struct cfg *cfg = disasm->cfg;
	bool is_reachable = has_hidden_entries(cfg), has_unreachable = false;
	size_t old_count = disasm->cases.nr;

	vec_for_each(block, &cfg->blocks) {
		has_unreachable |= block->flags & BLOCK_AFTER_UNREACHABLE;
		is_reachable |= is_unresolved(cfg, block) &&
				!(block->flags & BLOCK_AFTER_UNREACHABLE);
	}
	if (!has_unreachable)
		return false;
	is_reachable = is_reachable || is_compiled(cfg);

	vec_for_each(block, &cfg->blocks) {
		const struct insn *last = block_get_last(cfg, block);

		if (is_reachable && is_unresolved(cfg, block)) {
			vec_for_each(unreachable, &cfg->blocks)
				if (unreachable->flags & BLOCK_UNREACHABLE)
					*vec_add(&disasm->cases) = (struct jump_case){
						last->address,
						block_get_first(cfg, unreachable)->address
					};
		} else if (!is_reachable && block->flags & BLOCK_AFTER_UNREACHABLE) {
			for (const struct insn *insn = block_get_first(cfg, block); insn <= last;
			     insn++)
				disasm_discard_insn(disasm, insn);
		}
	}
	if (is_reachable)
		disasm_validate_sweep(disasm);
	build_graph(disasm);
	return disasm->cases.nr > old_count;
}

/*
 * An unresolved indirect jump is a tail call if the frame is popped, and may target the unreachable
 * blocks if there are any.  Both can hold.  If neither does, it is a longjmp() or a computed goto.
 */
static void mark_unknown_targets(struct cfg *cfg, bool has_unreachable)
{
	vec_for_each(block, &cfg->blocks) {
		const struct insn *jump = block_get_last(cfg, block);

		if (is_unresolved(cfg, block) && (has_unreachable || jump->flags & INSN_LOCAL ||
						  !frame_is_popped(cfg, jump, 0))) {
			block->flags |= BLOCK_UNKNOWN_TARGETS;
			cfg->has_unknown_targets = true;
		}
	}
}

const char *cfg_build(struct cfg *cfg, struct binary *binary, const struct function *function)
{
	/* Its vectors keep their capacity for the next function. */
	static struct disassembler disasm;

	*cfg = (struct cfg){
		.arch = arch_find(binary->machine),
		.binary = binary,
		.function = function,
	};
	if (!cfg->arch)
		return "its architecture is not supported";
	if (function->thumb)
		return THUMB_REFUSAL;

	disasm.cfg = cfg;
	disasm.data.nr = 0;
	do
		read_graph(&disasm);
	while (disasm.stale);
	if (!disasm.error) {
		mark_unknown_targets(cfg, classify_unreachable_blocks(&disasm));
		exits_find(&disasm);
		mark_atomic_sequences(cfg);
	}
	disasm_trim(&disasm);
	return disasm.error;
}

void cfg_free(struct cfg *cfg)
{
	free(cfg->insns.items);
	free(cfg->blocks.items);
	free(cfg->edges.items);
	free(cfg->insn_blocks);
	free(cfg->rpo);
	free(cfg->exits.items);
	free(cfg->call_sites.items);
	free(cfg->stack_states);
}
