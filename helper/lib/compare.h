/* SPDX-License-Identifier: GPL-2.0 */
/* Orders for qsort(). */
#pragma once

static inline int compare_doubles(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}
