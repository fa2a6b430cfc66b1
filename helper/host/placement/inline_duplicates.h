/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/inline_analysis.h"

/* Whether @insn is a move or a jump that may have any source position. */
bool insn_is_incidental(const struct cfg *cfg, const struct insn *insn);
/*
 * The instance's first instruction in another block that has the source position of @insn and, if
 * @exact, is of the same kind; or NULL.
 */
const struct insn *inline_find_duplicate(const struct inline_analysis *ctx, const struct insn *insn,
					 bool exact);
/*
 * Whether one run appears to be several calls in an unrolled loop.  If so, appends to @iterations,
 * unless it is NULL, the instructions at which further calls provably begin.
 */
bool inline_is_unrolled(const struct inline_analysis *ctx, insn_vec *iterations);
/* Whether a caller's loop seems to do the work of several calls in each iteration, with vectors. */
bool inline_is_vectorised(const struct inline_analysis *ctx);
