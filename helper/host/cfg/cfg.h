/* SPDX-License-Identifier: GPL-2.0 */
/* The control-flow graph (CFG) of one function: its instructions, basic blocks and exits. */
#pragma once

#include "host/arch/arch.h"

struct binary;
struct function;

/* Control enters the block from outside the graph: from the caller, or from the unwinder. */
#define BLOCK_ENTRY BIT(0)
#define BLOCK_LANDING_PAD BIT(1)
/* No known edge leads to the block, but an indirect jump or a language runtime may. */
#define BLOCK_UNREACHABLE BIT(2)
/* The block ends in an indirect jump within the function, whose targets are unknown. */
#define BLOCK_UNKNOWN_TARGETS BIT(3)
/* The block ends in an indirect jump whose targets were read from a jump table. */
#define BLOCK_JUMP_TABLE BIT(4)
/* The block is reachable only from a landing pad. */
#define BLOCK_UNWINDING BIT(5)
/* The block has BLOCK_UNREACHABLE, or is reachable only from blocks that have it. */
#define BLOCK_AFTER_UNREACHABLE BIT(6)

/* A call does not end a basic block, so a noreturn call usually appears to fall through. */
struct block {
	u32 first; /* index in cfg.insns */
	u32 count;
	u32 successors; /* index in cfg.edges of nr_successors block numbers */
	u32 nr_successors;
	u32 predecessors; /* likewise */
	u32 nr_predecessors;
	u32 rpo_index; /* index in cfg.rpo */
	u32 flags; /* BLOCK_* */
};

enum exit_kind {
	EXIT_RETURN,
	EXIT_JUMP, /* a tail call */
	EXIT_FALLTHROUGH, /* execution continues into the next function */
};

struct cfg_exit {
	const struct insn *insn;
	enum exit_kind kind;
	u64 target; /* 0 if it is not known */
};

/* An exception thrown by a call in [@start, @end) is handled by the landing pad at @pad. */
struct lsda_call_site {
	u64 start;
	u64 end;
	u64 pad;
};

typedef VEC(struct lsda_call_site) lsda_call_site_vec;

struct cfg {
	const struct arch *arch;
	struct binary *binary;
	const struct function *function;
	VEC(struct insn) insns; /* sorted by address; padding and data are omitted */
	VEC(struct block) blocks; /* likewise */
	VEC(u32) edges;
	u32 *insn_blocks; /* the block of each instruction */
	u32 *rpo; /* the block indexes in reverse postorder */
	VEC(struct cfg_exit) exits;
	lsda_call_site_vec call_sites;
	bool has_unknown_targets; /* some block has BLOCK_UNKNOWN_TARGETS */
	struct stack_state *stack_states; /* private to frame.c */
};

/* Returns NULL, or the reason why @function cannot be analyzed.  Always call cfg_free(). */
const char *cfg_build(struct cfg *cfg, struct binary *binary, const struct function *function);
void cfg_free(struct cfg *cfg);

/* The first instruction at or after @address; one past the last if there is none. */
struct insn *cfg_find_insn_from(const struct cfg *cfg, u64 address);
/* The instruction that starts at @address, or NULL. */
struct insn *cfg_find_insn(const struct cfg *cfg, u64 address);

static inline struct block *cfg_get_block(const struct cfg *cfg, const struct insn *insn)
{
	return &cfg->blocks.items[cfg->insn_blocks[insn - cfg->insns.items]];
}

static inline struct insn *block_get_first(const struct cfg *cfg, const struct block *block)
{
	return &cfg->insns.items[block->first];
}

static inline struct insn *block_get_last(const struct cfg *cfg, const struct block *block)
{
	return &cfg->insns.items[block->first + block->count - 1];
}

/* The @nth successor or predecessor of @insn, from 0; NULL if it has fewer. */
const struct insn *cfg_get_successor(const struct cfg *cfg, const struct insn *insn, u32 nth);
const struct insn *cfg_get_predecessor(const struct cfg *cfg, const struct insn *insn, u32 nth);

#define cfg_for_each_successor(pos, cfg, insn) \
	for (u32 __n = 0; ((pos) = cfg_get_successor(cfg, insn, __n)); __n++)
#define cfg_for_each_predecessor(pos, cfg, insn) \
	for (u32 __n = 0; ((pos) = cfg_get_predecessor(cfg, insn, __n)); __n++)

/* Iterates over the instructions whose address is in [@range->start, @range->end). */
#define cfg_for_each_in(pos, cfg, range)                                                    \
	for ((pos) = cfg_find_insn_from(cfg, (range)->start);                               \
	     (pos) < (cfg)->insns.items + (cfg)->insns.nr && (pos)->address < (range)->end; \
	     (pos)++)

/* Whether @a comes before @b in cfg.rpo. */
bool cfg_precedes(const struct cfg *cfg, const struct insn *a, const struct insn *b);

/* The target within the function of a direct jump, or of a call such as a retpoline's. */
const struct insn *cfg_find_local_target(const struct cfg *cfg, const struct insn *insn);
