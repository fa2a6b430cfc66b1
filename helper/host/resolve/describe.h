/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/plan/plan.h"
#include "runtime/stack/unwind.h"

/* Prints each probe with its sites, for --dry-run.  @plan must come from resolve_plan(). */
void resolve_print_sites(const struct plan *plan, FILE *out);

/*
 * Formats the caller @key of the probe with index @probe as "function file:line", or as the parts
 * that are known.  @fd is the file that @key refers to, and stays open.  The caller frees the
 * result.
 */
char *resolve_caller(const struct plan *plan, u32 probe, int fd, u64 key);

/*
 * Appends the frames of @location to @stack: the inlined ones, innermost first, then the function
 * that contains them.  The board's stub is stack_add_location().
 */
void describe_location(struct stack *stack, const struct code_location *location);
