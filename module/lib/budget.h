/* SPDX-License-Identifier: GPL-2.0 */
/* Memory allocation that is charged against a per-session limit. */
#ifndef PROBESTAT_LIB_BUDGET_H
#define PROBESTAT_LIB_BUDGET_H

#include <linux/atomic.h>

/**
 * struct ps_budget - limits the memory that targets can make a session allocate
 * @bytes: currently charged
 * @max_bytes: an allocation that would exceed this fails
 */
struct ps_budget {
	atomic_long_t bytes;
	long max_bytes;
};

void *ps_budget_alloc(struct ps_budget *budget, size_t size);
void *ps_budget_alloc_share(struct ps_budget *budget, size_t size, unsigned int quarters);
void ps_budget_free(struct ps_budget *budget, const void *memory, size_t size);

#endif
