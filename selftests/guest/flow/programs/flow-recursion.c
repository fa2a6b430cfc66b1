// SPDX-License-Identifier: GPL-2.0
/* Recursive functions whose lines each take a known number of page faults. */
#include "flow.h"

/* Five calls, of three faults each. */
probed void descend(int depth)
{
	touch(1);
	if (depth)
		descend(depth - 1);
	touch(2);
	no_tail_call();
}

/* An optimising compiler inlines this in itself.  For 6 there are 25 calls, of one fault each. */
static inline int count_leaves(int height)
{
	touch(1);
	if (height < 2)
		return 1;
	return count_leaves(height - 1) + count_leaves(height - 2);
}

int main(void)
{
	volatile int height = 6;

	warm_up();
	descend(4);
	return count_leaves(height) != 13;
}
