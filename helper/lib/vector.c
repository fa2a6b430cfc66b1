// SPDX-License-Identifier: GPL-2.0
#include "lib/vector.h"

void *vec_append(void *vec, size_t size)
{
	VEC(char) copy;

	/* @vec has another element type, so it cannot be accessed through this one. */
	memcpy(&copy, vec, sizeof(copy));
	if (copy.nr == copy.capacity) {
		/* There are many vectors of one large element. */
		copy.capacity = copy.nr ? 2 * copy.nr : size > sizeof(u64) ? 1 : 4;
		copy.items = xrealloc(copy.items, copy.capacity, size);
	}
	copy.nr++;
	memcpy(vec, &copy, sizeof(copy));
	return memset(copy.items + (copy.nr - 1) * size, 0, size);
}

int compare_leading_addresses(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)a, *(const u64 *)b);
}
