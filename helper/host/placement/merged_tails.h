/* SPDX-License-Identifier: GPL-2.0 */
/* Detects tail merging, where a call that began in one inlined instance ends in another's code. */
#pragma once

#include "host/cfg/cfg.h"
#include "host/dwarf/units.h"

/* The instance whose tail @source, which may be NULL, enters on the edge @from -> @to; or NULL. */
struct function_instance *find_merged_tail_owner(const struct cfg *cfg,
						 struct function_instance *source,
						 const struct insn *from, const struct insn *to);

/* Whether another instance enters the tail of @owner, which may be NULL, on that edge. */
bool enters_merged_tail(const struct cfg *cfg, struct function_instance *owner,
			const struct insn *from, const struct insn *to);
