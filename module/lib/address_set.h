/* SPDX-License-Identifier: GPL-2.0 */
/* A cache of non-zero addresses that grows until it holds all that are in use.  It has no lock. */
#ifndef PROBESTAT_LIB_ADDRESS_SET_H
#define PROBESTAT_LIB_ADDRESS_SET_H

#include <linux/hash.h>
#include <linux/types.h>

struct ps_budget;

/**
 * struct ps_address_set - a hash table with linear probing; empty if zeroed
 * @slots: NULL, or 1 << @bits addresses, of which at least half are 0
 * @bits: log2 of the length of @slots
 * @room: the number of addresses that can still be added to @slots
 */
struct ps_address_set {
	unsigned long *slots;
	u32 bits;
	u32 room;
};

/* Returns the slot that has @address, or else the free one for it.  set->slots is not NULL. */
static __always_inline unsigned long *ps_address_set_find_slot(const struct ps_address_set *set,
							       unsigned long address)
{
	size_t index = hash_long(address, set->bits);

	while (set->slots[index] != address && set->slots[index])
		index = (index + 1) & (BIT(set->bits) - 1);
	return &set->slots[index];
}

static __always_inline bool ps_address_set_contains(const struct ps_address_set *set,
						    unsigned long address)
{
	return set->slots && *ps_address_set_find_slot(set, address);
}

void ps_address_set_add(struct ps_address_set *set, unsigned long address,
			struct ps_budget *budget);
void ps_address_set_clear(struct ps_address_set *set, struct ps_budget *budget);

#endif
