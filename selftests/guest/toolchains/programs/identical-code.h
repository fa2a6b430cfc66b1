/* SPDX-License-Identifier: GPL-2.0 */
/* Two types with one layout, so that the functions that read them have identical code. */
#pragma once

struct rectangle {
	long height;
	long width;
};

struct parcel {
	long postcode;
	long weight;
};

long scale_width(struct rectangle *rectangle, int factor);
long scale_weight(struct parcel *parcel, int count);
long add_pair(long left, long right);
long add_after_float(double unused, long base, long offset);
void consume(long value);
