// SPDX-License-Identifier: GPL-2.0
/* Lines and inlined code that the compiler splits and copies.  The test finds lines by tag. */
#include "flow.h"

static volatile int sink;
static int table[64];

inlined void mix(int i)
{
	touch(1);
	if (i & 1)
		touch(2);
}

inlined void spins(volatile int *count)
{
	do
		touch(1);
	while (--*count);
}

inlined int finds(int expected)
{
	for (int i = 0; i < 64; i++) {
		touch(1);
		if (table[i] == expected)
			return i;
	}
	return -1;
}

inlined void wraps(int i)
{
	mix(i);
	touch(4);
}

probed void ends_inlined(int i)
{
	touch(7);
	wraps(i);
}

probed void uses_inlines(int n)
{
	volatile int count;

	for (int i = 0; i < n; i++) {
		mix(i);
		touch(5);
		count = 3;
		spins(&count);
		if (i % 3 == 0)
			sink = finds(2);
		ends_inlined(i);
	}
}

probed int value(int i)
{
	return i + sink;
}

probed void unrolled(void)
{
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++) {
		touch(1); /* unrolled */
		sink = i;
	}
}

#define several(i)                \
	do {                      \
		sink = (i);       \
		if (value(i) & 1) \
			sink = 0; \
		table[63] = sink; \
	} while (0)

probed void lines(int n)
{
	for (int i = 0; i < n; i++) {
		sink = value(i) + value(n) * value(3); /* split */
		several(i); /* macro */
		touch(2); /* from */
		if (i % 4 == 3)
			continue;
		touch(1); /* sometimes */
		sink = value(i); /* to */
	}
}

probed void loops_at_entry(volatile int *count)
{
	while (--*count)
		;
}

probed void tail_returns(int i)
{
	touch(i);
}

int main(void)
{
	volatile int count;

	for (int i = 0; i < 64; i++)
		table[i] = i;
	warm_up();
	uses_inlines(12);
	lines(20);
	for (int i = 0; i < 5; i++) {
		count = 9;
		loops_at_entry(&count);
		unrolled();
		tail_returns(3);
	}
	return 0;
}
