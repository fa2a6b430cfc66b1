// SPDX-License-Identifier: GPL-2.0
#include "host/cfg/loops.h"

#define MIN_VECTOR_SIZE 16

/* Walks back from the latches.  Inner loops are complete already, and become @loop's children. */
static void collect_loop(struct loops *loops, const struct cfg *cfg, struct loop *loop,
			 u32 *visited)
{
	const struct block *header = cfg_get_block(cfg, loop->header);
	VEC(const struct insn *) work = {};
	const struct insn *from;

	*vec_add(&work) = loop->header;
	visited[header - cfg->blocks.items] = header->rpo_index + 1;
	loops->innermost[header - cfg->blocks.items] = loop;
	while (work.nr) {
		const struct insn *first = work.items[--work.nr];

		cfg_for_each_predecessor(from, cfg, first) {
			const struct block *block = cfg_get_block(cfg, from);
			size_t index = block - cfg->blocks.items;

			if (block->rpo_index < header->rpo_index ||
			    visited[index] == header->rpo_index + 1)
				continue;
			visited[index] = header->rpo_index + 1;
			loops->innermost[index] = loops->innermost[index] ?: loop;
			loops->by_header[index].parent = loops->by_header[index].parent ?: loop;
			*vec_add(&work) = block_get_first(cfg, block);
		}
	}
	free(work.items);
}

struct loops *loops_build(const struct cfg *cfg)
{
	__autofree u32 *visited = xcalloc(cfg->blocks.nr, sizeof(*visited));
	struct loops *loops = xcalloc(1, sizeof(*loops));

	loops->by_header = xcalloc(cfg->blocks.nr, sizeof(*loops->by_header));
	loops->innermost = xcalloc(cfg->blocks.nr, sizeof(*loops->innermost));
	for (u32 rpo_index = cfg->blocks.nr; rpo_index--;) {
		const struct insn *first = block_get_first(cfg,
							   &cfg->blocks.items[cfg->rpo[rpo_index]]);
		struct loop *loop = &loops->by_header[cfg->rpo[rpo_index]];
		const struct insn *from;

		cfg_for_each_predecessor(from, cfg, first)
			if (is_back_edge(cfg, from, first))
				loop->header = first;
		if (loop->header)
			collect_loop(loops, cfg, loop, visited);
	}
	return loops;
}

void loops_free(struct loops *loops)
{
	if (!loops)
		return;
	free(loops->by_header);
	free(loops->innermost);
	free(loops);
}

bool loop_contains(const struct loops *loops, const struct cfg *cfg, const struct loop *loop,
		   const struct insn *insn)
{
	const struct loop *around = get_loop(loops, cfg, insn);

	while (around && around != loop)
		around = around->parent;
	return around;
}

static bool accesses_vector(const struct insn *insn)
{
	return insn->flags & (INSN_LOADS | INSN_STORES) && insn->operand.size >= MIN_VECTOR_SIZE;
}

/* A vectorised loop has no call, and no branch but the one that repeats it. */
bool is_vector_loop(const struct cfg *cfg, const struct block *block)
{
	const struct insn *first = block_get_first(cfg, block), *last = block_get_last(cfg, block);
	bool vectors = false;

	if (last->target != first->address)
		return false;
	for (const struct insn *insn = first; insn < last; insn++) {
		if (insn->branch == BRANCH_CALL)
			return false;
		vectors |= accesses_vector(insn) && insn->operand.base != NO_REG;
	}
	return vectors;
}
