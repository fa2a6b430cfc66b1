/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/inline_analysis.h"

/* Sets OWN_HEADER, CALLER_HEADER and inline_analysis.own_back_edges. */
void inline_classify_loops(struct inline_analysis *ctx);
bool inline_is_own_back_edge(const struct inline_analysis *ctx, const struct insn *from,
			     const struct insn *to);
/* The outermost loop of the inlined function that has @insn, or NULL. */
const struct loop *inline_get_own_loop(const struct inline_analysis *ctx, const struct insn *insn);
bool inline_has_entry_in_loop(const struct inline_analysis *ctx, const struct loop *loop);
/* Sets RESTARTS on the headers of the caller's loops.  Call it after inline_find_entries(). */
void inline_mark_restarts(struct inline_analysis *ctx);
