// SPDX-License-Identifier: GPL-2.0
#include <linux/minmax.h>

#include "address_set.h"
#include "budget.h"

#define MIN_ADDRESS_SET_BITS 6

/*
 * Adds @address if @budget allows.  A full set is replaced by an empty one of four times the size,
 * to which the caller adds the earlier addresses again as it misses them.
 */
void ps_address_set_add(struct ps_address_set *set, unsigned long address, struct ps_budget *budget)
{
	if (ps_address_set_contains(set, address))
		return;
	if (!set->room) {
		u32 bits = max_t(u32, set->bits + 2, MIN_ADDRESS_SET_BITS);
		unsigned long *slots = ps_budget_alloc_share(budget, sizeof(*slots) << bits, 2);

		if (!slots)
			return;
		ps_address_set_clear(set, budget);
		*set = (struct ps_address_set){ slots, bits, BIT(bits - 1) };
	}
	*ps_address_set_find_slot(set, address) = address;
	set->room--;
}

/* Empties @set, and returns its memory to @budget. */
void ps_address_set_clear(struct ps_address_set *set, struct ps_budget *budget)
{
	ps_budget_free(budget, set->slots, sizeof(*set->slots) << set->bits);
	*set = (struct ps_address_set){};
}
