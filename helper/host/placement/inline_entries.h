/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/inline_analysis.h"

/* Fills inline_analysis.entries, and sets BEGINS or JOINS at each. */
void inline_find_entries(struct inline_analysis *ctx, const struct probe_location *location);
/* The element of ctx->entries at @insn, or NULL. */
struct inline_entry *inline_get_entry(const struct inline_analysis *ctx, const struct insn *insn);
