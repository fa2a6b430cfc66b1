// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "budget.h"
#include "probestat.h"
#include "stack_copy.h"
#include "user_memory.h"

static unsigned long get_start_address(struct pt_regs *regs)
{
	return round_down(untagged_addr(user_stack_pointer(regs)), sizeof(u64));
}

/*
 * Returns the number of bytes from the stack pointer in @regs to the base of its stack, or
 * @max_size if no base is that near.  The main thread's frames end at its arguments, and those of
 * another thread below its control block.
 */
static size_t get_copy_size(struct pt_regs *regs, size_t max_size)
{
	const unsigned long bases[] = { READ_ONCE(current->mm->start_stack),
					untagged_addr(ps_get_thread_pointer()) };
	unsigned long start = get_start_address(regs);
	size_t size = max_size, i;

	for (i = 0; i < ARRAY_SIZE(bases); i++)
		if (bases[i] >= start && bases[i] - start < size)
			size = round_up(bases[i] - start, sizeof(u64));
	return size;
}

/*
 * Fills @stack with @size bytes, and no mappings.  With @is_bounded, all of them are known to be
 * stack, so frames may follow a page that is not present, such as one in a large local array.
 * Otherwise such a page ends the copy.
 */
static void copy_stack(struct probestat_stack *stack, struct pt_regs *regs, size_t size,
		       bool is_bounded)
{
	unsigned long start = get_start_address(regs);
	size_t done, part;
	unsigned int i;

	memset(stack, 0, sizeof(*stack));
	stack->ip = instruction_pointer(regs);
	/* With its tag, which the registers and the saved frame pointers have too. */
	stack->data_address = round_down(user_stack_pointer(regs), sizeof(u64));
	for (i = 0; ps_reg_is_valid(i); i++)
		stack->regs[i] = ps_get_reg(regs, i);

	pagefault_disable();
	for (done = 0; done < size; done += part) {
		part = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(start + done));
		if (!ps_copy_from_user_nmi(stack->data + done, (const void __user *)(start + done),
					   part))
			continue;
		if (!is_bounded)
			break;
		memset(stack->data + done, 0, part);
	}
	pagefault_enable();
	stack->data_size = done;
}

/* Fills @stack, which has room for @max_size bytes of data, in any context.  current has an mm. */
void ps_stack_copy_atomic(struct probestat_stack *stack, struct pt_regs *regs, size_t max_size)
{
	size_t size = get_copy_size(regs, max_size);

	copy_stack(stack, regs, size, size < max_size);
}

static size_t get_allocation_size(size_t data_size)
{
	return sizeof(struct probestat_stack) + data_size +
	       PROBESTAT_MAX_MAPPINGS * sizeof(struct probestat_mapping);
}

/* Returns a copy with room for PROBESTAT_MAX_MAPPINGS, or NULL.  May sleep. */
struct probestat_stack *ps_stack_alloc_copy(struct ps_budget *budget, struct pt_regs *regs,
					    size_t max_size)
{
	size_t size = min_t(size_t, get_copy_size(regs, max_size),
			    ps_get_mapped_size(get_start_address(regs)));
	struct probestat_stack *stack;

	/* Statistics and the records of calls come first, so stacks may fill half of the budget. */
	stack = ps_budget_alloc_share(budget, get_allocation_size(size), 2);
	if (stack)
		copy_stack(stack, regs, size, true);
	return stack;
}

/* Frees the result of ps_stack_alloc_copy(), which may be NULL. */
void ps_stack_free(struct ps_budget *budget, const struct probestat_stack *stack)
{
	if (stack)
		ps_budget_free(budget, stack, get_allocation_size(stack->data_size));
}
