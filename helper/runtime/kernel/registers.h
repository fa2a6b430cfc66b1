/* SPDX-License-Identifier: GPL-2.0 */
/* The variables of a kernel function that need no debug information: $argN and $retval. */
#pragma once

#include "runtime/expression/expr.h"
#include "runtime/plan/plan.h"

/* Fetch instructions that leave a variable, or the address of a string, on the stack. */
struct register_fetch {
	struct probestat_fetch insns[8];
	u32 count; /* 0 if the function's copy may have another signature than its source */
	enum var_format format;
	u32 length; /* VAR_STRING: the most bytes to read */
};

/*
 * Compiles @expr for the entry of the symbol called @function or, for $retval, for its return.
 * Returns NULL, or why that is not possible.
 */
const char *compile_register_fetch(const struct expr *expr, const char *function,
				   struct register_fetch *fetch);
