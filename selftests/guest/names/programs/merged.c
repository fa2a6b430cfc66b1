// SPDX-License-Identifier: GPL-2.0
/* Inlined calls whose ends GCC merges, and calls that only follow one another. */
#include "flow.h"

volatile int zero, sink;

/* Each call costs one page fault, and with a negative number two more. */
inlined void shared(int n)
{
	if (__builtin_expect(n < 0, 0))
		touch(2);
	sink = 0;
	touch(1);
}

/* One copy is nothing but the tail of the other. */
static probed void only_tail(int which, int n)
{
	if (which)
		shared(1);
	else
		shared(n);
	no_tail_call();
}

inlined void headed(int *where, int n)
{
	*where = n;
	sink = 0;
	touch(1);
}

int left, right;

static probed void two_heads(int which, int n)
{
	if (which)
		headed(&left, n);
	else
		headed(&right, 7);
	no_tail_call();
}

inlined void either(int which)
{
	if (which)
		touch(1);
	else
		sink = 0;
}

/* The second copy has no line in common with the first, which leads straight into it. */
static probed void in_turn(int which)
{
	if (which)
		either(1);
	either(0);
	no_tail_call();
}

int main(void)
{
	warm_up();
	for (int i = 0; i < 12 + zero; i++) {
		only_tail(i % 3 == 0, i % 3 == 1 ? -1 : 1);
		two_heads(i % 3, i);
		in_turn(i % 3);
	}
	return 0;
}
