/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/inline_analysis.h"

/* Returns BEGINS, JOINS or 0 for @insn, which some path reaches with no run open. */
u16 inline_classify_start(struct inline_analysis *ctx, const struct insn *insn);
bool inline_has_partial_call(const struct inline_analysis *ctx);
