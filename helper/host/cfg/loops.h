/* SPDX-License-Identifier: GPL-2.0 */
/* The natural loops of a function.  Back edges to one header make one loop. */
#pragma once

#include "host/cfg/cfg.h"

struct loop {
	const struct insn *header;
	const struct loop *parent; /* or NULL */
};

struct loops {
	struct loop *by_header; /* for each block; @header is NULL unless it is one */
	const struct loop **innermost; /* for each block, or NULL */
};

struct loops *loops_build(const struct cfg *cfg);
void loops_free(struct loops *loops);

static inline bool is_back_edge(const struct cfg *cfg, const struct insn *from,
				const struct insn *to)
{
	return !cfg_precedes(cfg, from, to);
}

/* The innermost loop that contains @insn, or NULL. */
static inline const struct loop *get_loop(const struct loops *loops, const struct cfg *cfg,
					  const struct insn *insn)
{
	return loops->innermost[cfg_get_block(cfg, insn) - cfg->blocks.items];
}

bool loop_contains(const struct loops *loops, const struct cfg *cfg, const struct loop *loop,
		   const struct insn *insn);
/* Whether @block is a single-block loop that appears to be vectorised. */
bool is_vector_loop(const struct cfg *cfg, const struct block *block);
