// SPDX-License-Identifier: GPL-2.0
/* scale() runs 5 times out of line, with c->n from 1 to 5, and 3 times in a copy that lacks c. */
#include "vars.h"

struct cfg {
	int n;
	int unused;
};

static volatile int sink;

INLINED int scale(struct cfg *c, int x)
{
	sink = x;
	if (x < 0)
		sink = c->n;
	return x + 1;
}

static int (*volatile out_of_line)(struct cfg *c, int x) = scale;

/* It reads only its argument, so a call whose result is not used is dropped. */
__attribute__((const)) PROBED struct cfg *find(unsigned int x)
{
	static struct cfg found = { 99, 0 };

	return x ? &found : 0;
}

/* GCC describes a narrow parameter only by its entry value on 32-bit Arm, so x is computed here. */
PROBED void inlines(int value)
{
	int x = value & 0xff;

	scale(find(x), x);
}

int main(void)
{
	for (int n = 1; n <= 5; n++) {
		struct cfg cfg = { n, 0 };

		out_of_line(&cfg, n);
	}
	for (int x = 101; x <= 103; x++)
		inlines(x);
	return 0;
}
