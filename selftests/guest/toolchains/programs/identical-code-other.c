// SPDX-License-Identifier: GPL-2.0
#include "identical-code.h"

static volatile long sink;

long scale_weight(struct parcel *parcel, int count)
{
	consume(count);
	return parcel->weight * count;
}

/* Its second and third parameters are in the registers of the first and second of add_pair(). */
long add_after_float(double unused, long base, long offset)
{
	return base + offset;
}

/* Being weak, it clobbers the same registers for the callers in both files. */
__attribute__((weak)) void consume(long value)
{
	sink = value;
}
