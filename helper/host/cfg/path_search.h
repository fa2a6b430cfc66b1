/* SPDX-License-Identifier: GPL-2.0 */
/* Reachability queries on the instructions of a CFG. */
#pragma once

#include "host/cfg/cfg.h"

#define SEARCH_BARRIER BIT(0) /* paths stop at this instruction */
#define SEARCH_TARGET BIT(1) /* takes precedence over SEARCH_BARRIER */

enum search_direction {
	SEARCH_FORWARD,
	SEARCH_TO_EXIT, /* forward; every exit of the function is a target too */
	SEARCH_TO_ENTRY, /* backward; every entry of the function is a target too */
};

struct search {
	const struct cfg *cfg;
	u8 *marks; /* for each instruction */
	VEC(const struct insn *) work;
};

/* Clears all marks.  @search must be zeroed before its first use. */
void search_reset(struct search *search, const struct cfg *cfg);
void search_mark(struct search *search, const struct insn *insn, u8 mark);
/* Whether a path of at least one edge leads from @start to a target.  Invalidates the marks. */
bool search_reaches_target(struct search *search, const struct insn *start,
			   enum search_direction direction);
void search_free(struct search *search);

bool cfg_reaches(const struct cfg *cfg, const struct insn *from, const struct insn *to);
