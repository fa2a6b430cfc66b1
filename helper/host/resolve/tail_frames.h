/* SPDX-License-Identifier: GPL-2.0 */
/* Recovers the frames of a stack that tail calls have replaced. */
#pragma once

#include "runtime/stack/unwind.h"

/*
 * Appends to @stack the frames between those at @callee and at @caller, innermost first.  As in
 * gdb, that needs DWARF, and exactly one chain of direct tail calls that can connect the two.
 */
void describe_tail_calls(struct stack *stack, const struct code_location *callee,
			 const struct code_location *caller);
