/* SPDX-License-Identifier: GPL-2.0 */
/* --kernel without the resolver: in the board's helper, and beside --plan. */
#pragma once

#include "cmd/listing.h"
#include "runtime/plan/plan.h"

/* Whether @options has operands, and all of them from @first on are kernel functions. */
bool has_only_kernel_functions(const struct options *options, size_t first);
/* Appends the operands, which must be kernel functions, with their $argN and $retval. */
void add_kernel_operands(struct plan *plan, const struct options *options);
/* Fills @listing for list functions --kernel. */
void list_kernel_functions(struct listing *listing);
