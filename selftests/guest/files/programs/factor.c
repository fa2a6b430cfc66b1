// SPDX-License-Identifier: GPL-2.0
/* Prints 10 * FACTOR, which the first instruction of multiply() computes for 3 and 5. */
#include <stdio.h>

__attribute__((noipa)) long multiply(long value)
{
	return value * FACTOR;
}

int main(void)
{
	printf("%ld\n", multiply(10));
	return 0;
}
