/* SPDX-License-Identifier: GPL-2.0 */
/* Dynamic arrays, and binary search. */
#pragma once

#include "lib/alloc.h"

/* A growing array.  All zeroes is an empty one. */
#define VEC(type)                \
	struct {                 \
		type *items;     \
		size_t nr;       \
		size_t capacity; \
	}

void *vec_append(void *vec, size_t size);

/* Appends a zeroed element and returns its address, which is valid until the next append. */
#define vec_add(vec) \
	((typeof((vec)->items))vec_append((void *)&(vec)->items, sizeof(*(vec)->items)))

#define vec_for_each(pos, vec) \
	for (typeof(*(vec)->items) *pos = (vec)->items; pos < (vec)->items + (vec)->nr; pos++)

/* The first element for which @condition, an expression that reads @pos, is true; or NULL. */
/* NOLINTBEGIN(bugprone-assignment-in-if-condition,bugprone-inc-dec-in-conditions) */
#define vec_find(pos, vec, condition)                  \
	({                                             \
		typeof(*(vec)->items) *__found = NULL; \
		vec_for_each(pos, vec) {               \
			if (condition) {               \
				__found = pos;         \
				break;                 \
			}                              \
		}                                      \
		__found;                               \
	})
/* NOLINTEND(bugprone-assignment-in-if-condition,bugprone-inc-dec-in-conditions) */

#define vec_sort(vec, order) \
	((vec)->nr ? qsort((vec)->items, (vec)->nr, sizeof(*(vec)->items), order) : (void)0)

/*
 * Binary search: the first index below @count for which the expression @is_before is false, or
 * @count.  @is_before reads the variable @index, and must be true for a prefix of the indexes.
 */
#define lower_bound(index, count, is_before)                         \
	({                                                           \
		size_t __low = 0, __high = (count);                  \
		while (__low < __high) {                             \
			size_t index = __low + (__high - __low) / 2; \
			if (is_before)                               \
				__low = index + 1;                   \
			else                                         \
				__high = index;                      \
		}                                                    \
		__low;                                               \
	})

/* These three are for elements whose first member is a u64 address. */
int compare_leading_addresses(const void *a, const void *b);
#define vec_sort_by_address(vec) vec_sort(vec, compare_leading_addresses)
/* The number of elements of the sorted @vec whose address is at most @address. */
#define vec_upper_bound(vec, address) \
	lower_bound(__i, (vec)->nr, *(const u64 *)&(vec)->items[__i] <= (address))
