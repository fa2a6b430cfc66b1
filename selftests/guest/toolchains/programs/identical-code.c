// SPDX-License-Identifier: GPL-2.0
/* Each function here but main() has the code of another, in this file or in the other one. */
#include "identical-code.h"

#define noinline __attribute__((noinline))

/* The call gives the parameters location lists. */
noinline long scale_width(struct rectangle *rectangle, int factor)
{
	consume(factor);
	return rectangle->width * factor;
}

noinline long add_pair(long left, long right)
{
	return left + right;
}

noinline long triple_length(long length)
{
	return 3 * length + 1;
}

noinline long triple_price(long price)
{
	return 3 * price + 1;
}

int main(void)
{
	static struct rectangle rectangle = { 1, 11 };
	static struct parcel parcel = { 2, 22 };
	static volatile long input = 5;

	consume(scale_width(&rectangle, 3));
	consume(scale_weight(&parcel, 4));
	consume(add_pair(input, input + 1));
	consume(add_after_float(0.5, 7, 8));
	consume(triple_length(input));
	consume(triple_price(input + 1));
	return 0;
}
