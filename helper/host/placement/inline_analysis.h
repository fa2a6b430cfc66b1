/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Data-flow analysis of one inlined instance over the CFG of the function that contains it.  A run
 * is one execution of the instance.  The flags below are the state of an instruction.
 */
#pragma once

#include "host/placement/selector_state.h"

#define INSIDE BIT(0) /* it belongs to the instance */
#define BEFORE BIT(1) /* reaches an entry or a caller's loop without a back edge */
#define REACHED BIT(2) /* a run of the instance may be open here */
#define COVERED BIT(3) /* a run has begun on every path to here */
#define BEGINS BIT(4) /* a run starts here */
#define JOINS BIT(5) /* a run starts here unless one is open */
#define LIVE BIT(6) /* outside the instance, but the same run may re-enter it */
#define MARKED BIT(7) /* its PAUSE, END or CANCEL action has been added */
#define SHARED_TAIL BIT(8) /* it is in the merged tail of another instance */
#define OWN_HEADER BIT(9) /* it heads a loop of the inlined function */
#define CALLER_HEADER \
	BIT(10) /* it heads a loop that calls the inlined function in each iteration */
#define UNCERTAIN_HEADER BIT(11) /* the loop's owner is a heuristic guess */
#define RESTARTS BIT(12) /* only the callee's back edges continue a run here */
#define AFTER_OTHER_MARKER BIT(13) /* a jump leads here from another instance's marker */
#define AFTER_LOOP BIT(14) /* some path here has left a caller's loop that has calls */
#define CLEANUP BIT(15) /* the run began in code that only exceptions reach */

typedef VEC(const struct insn *) insn_vec;

/* Where debug information says that a call begins. */
struct inline_entry {
	const struct insn *insn;
	const struct entry_marker *marker; /* or NULL */
	u32 skipped; /* instructions of the instance that run just before @insn */
	u32 empty_calls; /* further calls that begin and end here, with no instruction */
};

struct inline_edge {
	const struct insn *from;
	const struct insn *to;
};

struct inline_analysis {
	const struct cfg *cfg;
	struct source_map *map;
	const struct loops *loops;
	struct function_instance *instance; /* or NULL */
	u16 *states; /* for each instruction */
	insn_vec code; /* the instructions in the instance's address ranges */
	insn_vec run; /* the instructions that are INSIDE, BEGINS, JOINS or LIVE */
	VEC(struct inline_entry) entries;
	VEC(struct inline_edge) own_back_edges;
	bool has_lines; /* some of @code has a source position */
	bool all_marked; /* @entries has each marker, rather than one or none */
	bool unrolled; /* it has no markers, and its code appears to be unrolled */
	u32 hints; /* HINT_* */
	bool approximate; /* the number of runs may differ from the number of calls */
	u32 first_rpo_index;
	u32 last_rpo_index;
};

static inline u16 *get_state(const struct inline_analysis *ctx, const struct insn *insn)
{
	return &ctx->states[insn - ctx->cfg->insns.items];
}

static inline bool has_state(const struct inline_analysis *ctx, const struct insn *insn, u16 any)
{
	return *get_state(ctx, insn) & any;
}

/* The first predecessor of @node for which @condition, which reads @pos, is true; or NULL. */
/* NOLINTBEGIN(bugprone-assignment-in-if-condition,bugprone-inc-dec-in-conditions) */
#define find_predecessor(pos, cfg, node, condition)      \
	({                                               \
		const struct insn *pos;                  \
		cfg_for_each_predecessor(pos, cfg, node) \
			if (condition)                   \
				break;                   \
		pos;                                     \
	})
/* NOLINTEND(bugprone-assignment-in-if-condition,bugprone-inc-dec-in-conditions) */

static inline u32 get_rpo_index(const struct inline_analysis *ctx, const struct insn *insn)
{
	return cfg_get_block(ctx->cfg, insn)->rpo_index;
}

static inline const struct insn_source *get_source(const struct inline_analysis *ctx,
						   const struct insn *insn)
{
	return &ctx->map->insns[insn - ctx->cfg->insns.items];
}

/* Fills @ctx for @location.  Returns NULL or an error message.  Always call inline_free(). */
const char *inline_analyse(struct inline_analysis *ctx, const struct function_info *info,
			   const struct probe_location *location);
void inline_free(struct inline_analysis *ctx);
/* Extends [first_rpo_index, last_rpo_index] to include the block of @insn. */
void inline_include_insn(struct inline_analysis *ctx, const struct insn *insn);
/* Whether a run that is open at @from is still the same one at @to. */
bool inline_continues(const struct inline_analysis *ctx, const struct insn *from,
		      const struct insn *to);
/* Whether another inlined instance runs through @from -> @to into a tail that is shared with it. */
bool inline_is_edge_from_other_instance(const struct inline_analysis *ctx, const struct insn *from,
					const struct insn *to);
