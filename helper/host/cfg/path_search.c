// SPDX-License-Identifier: GPL-2.0
#include "host/cfg/path_search.h"

#define SEARCH_VISITED BIT(2)

void search_reset(struct search *search, const struct cfg *cfg)
{
	search->cfg = cfg;
	search->marks = xrealloc(search->marks, cfg->insns.nr, 1);
	memset(search->marks, 0, cfg->insns.nr);
	search->work.nr = 0;
}

void search_mark(struct search *search, const struct insn *insn, u8 mark)
{
	search->marks[insn - search->cfg->insns.items] |= mark;
}

static bool is_boundary(const struct cfg *cfg, const struct insn *insn,
			enum search_direction direction)
{
	const struct block *block = cfg_get_block(cfg, insn);

	if (direction == SEARCH_TO_ENTRY)
		return insn == block_get_first(cfg, block) &&
		       block->flags & (BLOCK_ENTRY | BLOCK_LANDING_PAD | BLOCK_UNREACHABLE);
	return direction == SEARCH_TO_EXIT && insn == block_get_last(cfg, block) &&
	       block->nr_successors <= !!(insn->flags & INSN_CONDITIONAL);
}

bool search_reaches_target(struct search *search, const struct insn *start,
			   enum search_direction direction)
{
	typeof(cfg_get_successor) *step = direction == SEARCH_TO_ENTRY ? cfg_get_predecessor :
									 cfg_get_successor;
	const struct cfg *cfg = search->cfg;

	*vec_add(&search->work) = start;
	while (search->work.nr) {
		const struct insn *at = search->work.items[--search->work.nr], *next;

		if (is_boundary(cfg, at, direction))
			return true;
		for (u32 i = 0; (next = step(cfg, at, i)); i++) {
			u8 *mark = &search->marks[next - cfg->insns.items];

			if (*mark & SEARCH_TARGET)
				return true;
			if (!*mark)
				*vec_add(&search->work) = next;
			*mark |= SEARCH_VISITED;
		}
	}
	return false;
}

void search_free(struct search *search)
{
	free(search->marks);
	free(search->work.items);
}

bool cfg_reaches(const struct cfg *cfg, const struct insn *from, const struct insn *to)
{
	struct search search = {};
	bool reaches;

	search_reset(&search, cfg);
	search_mark(&search, to, SEARCH_TARGET);
	reaches = search_reaches_target(&search, from, SEARCH_FORWARD);
	search_free(&search);
	return reaches;
}
