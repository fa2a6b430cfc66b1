/* SPDX-License-Identifier: GPL-2.0 */
/* Copies the user registers and stack of current, without handling a page fault. */
#ifndef PROBESTAT_LIB_STACK_COPY_H
#define PROBESTAT_LIB_STACK_COPY_H

#include <linux/types.h>

struct probestat_stack;
struct ps_budget;
struct pt_regs;

void ps_stack_copy_atomic(struct probestat_stack *stack, struct pt_regs *regs, size_t max_size);
struct probestat_stack *ps_stack_alloc_copy(struct ps_budget *budget, struct pt_regs *regs,
					    size_t max_size);
void ps_stack_free(struct ps_budget *budget, const struct probestat_stack *stack);

#endif
