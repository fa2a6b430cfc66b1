// SPDX-License-Identifier: GPL-2.0
/*
 * Calls functions that ignore the parameter "removed", so that GCC makes clones that do not take
 * it.  At each call but the first, GCC 16 records a DW_AT_call_value that can be another call's.
 */
#include "vars.h"

#define CLONED static __attribute__((noinline))

static volatile long sink;

CLONED void store_index(long removed, long index)
{
	sink = index;
}

CLONED long cube_index(long removed, long index)
{
	return index * index * index;
}

/* Tail merging leaves one call, and no trace of the other. */
PROBED void merge_branches(bool is_first, long index)
{
	if (is_first)
		store_index(11, index);
	else
		store_index(12, index);
	sink = 0;
}

/* The second call is recorded with the value of the first. */
PROBED void select_argument(bool is_first, long index)
{
	store_index(21, index);
	store_index(is_first ? 22 : 23, index + 1);
	sink = 0;
}

/* So is the call that moves out of the loop. */
PROBED void hoist_call(long first_index, long second_index)
{
	sink = cube_index(31, first_index);
	for (int i = 0; i < 100; i++)
		sink = cube_index(32, second_index) + cube_index(33 + i, second_index);
}

int main(void)
{
	merge_branches(true, 1);
	merge_branches(false, 2);
	select_argument(false, 3);
	hoist_call(5, 6);
	return 0;
}
