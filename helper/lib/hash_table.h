/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table that only grows. */
#pragma once

#include "lib/hash.h"
#include "lib/util.h"

/*
 * @type starts with a member named key, which has no padding.
 * The entries are in the order added, so vec_for_each() works.  All zeroes is an empty table.
 */
#define TABLE(type)              \
	struct {                 \
		type *items;     \
		size_t nr;       \
		size_t capacity; \
		u32 *slots;      \
	}

void *table_lookup(void *table, const void *key, size_t key_size, size_t size, bool add);

#define __table_lookup(table, value, add)                                           \
	({                                                                          \
		typeof((table)->items->key) __key = (value);                        \
		(typeof((table)->items))table_lookup(table, &__key, sizeof(__key),  \
						     sizeof(*(table)->items), add); \
	})

/* Returns the entry with @key, or NULL.  The pointer is valid until the next insertion. */
#define table_find(table, key) __table_lookup(table, key, false)
/* As table_find(), but inserts a missing entry, zeroed except for its key. */
#define table_get(table, key) __table_lookup(table, key, true)

#define table_free(table) (free((table)->items), free((table)->slots))
