/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One-sided rank tests of two samples, which assume no distribution.  Mann and Whitney's is the
 * more sensitive if the samples overlap a little, and Smirnov's if one of them has an outlier.
 */
#pragma once

#include "lib/util.h"

typedef VEC(double) sample_list;

void samples_sort(sample_list *samples);
/* The element nearest to the @fraction quantile of the sorted @samples; NAN if there is none. */
double samples_get_quantile(const sample_list *samples, double fraction);

/*
 * These two are the p-values for samples of @m and @n values.  @u counts the pairs in which the
 * second sample has the lower value.  @distance is @m * @n times the greatest excess of the first
 * sample's distribution function over that of the second.
 */
double get_mann_whitney_p_value(u64 u, size_t m, size_t n);
double get_smirnov_p_value(s64 distance, size_t m, size_t n);

/*
 * The p-value of both tests together, for the hypothesis that the values of @higher exceed those of
 * @lower by more than @shift.  Both must be sorted.  A tie counts against the hypothesis.
 */
double rank_test_shift(const sample_list *lower, const sample_list *higher, double shift);
/* The least that this can be for samples of @m and @n values. */
double rank_get_least_p_value(size_t m, size_t n);
/* The least size of two equal samples that can give a p-value of at most @level. */
size_t rank_get_required_count(double level);
