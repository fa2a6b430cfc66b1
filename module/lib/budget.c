// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>

#include "budget.h"

/* Returns @size zeroed bytes, or NULL if @budget or the system's memory is exhausted. */
void *ps_budget_alloc(struct ps_budget *budget, size_t size)
{
	void *memory = NULL;

	if (atomic_long_add_return(size, &budget->bytes) <= budget->max_bytes)
		memory = kvzalloc(size, GFP_KERNEL | __GFP_NOWARN);
	if (!memory)
		atomic_long_sub(size, &budget->bytes);
	return memory;
}

/* Frees @memory, which may be NULL.  @size is the size that it was allocated with. */
void ps_budget_free(struct ps_budget *budget, const void *memory, size_t size)
{
	if (!memory)
		return;
	atomic_long_sub(size, &budget->bytes);
	kvfree(memory);
}

/* As ps_budget_alloc(), but fails if more than @quarters / 4 of @budget would then be used. */
void *ps_budget_alloc_share(struct ps_budget *budget, size_t size, unsigned int quarters)
{
	if (atomic_long_read(&budget->bytes) + size > budget->max_bytes / 4 * quarters)
		return NULL;
	return ps_budget_alloc(budget, size);
}
