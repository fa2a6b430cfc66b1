// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <sys/param.h>

#include "host/report_reader/rank_test.h"
#include "lib/compare.h"

/*
 * With more pairs than this, U is taken to be normal, which overstates a small probability, and
 * Smirnov's test is not needed.
 */
#define MAX_EXACT_PAIRS 2500

void samples_sort(sample_list *samples)
{
	vec_sort(samples, compare_doubles);
}

double samples_get_quantile(const sample_list *samples, double fraction)
{
	return samples->nr ? samples->items[lround(fraction * (double)(samples->nr - 1))] : NAN;
}

/* The number of orders with U = k is the coefficient of q^k in a Gaussian binomial coefficient. */
static double get_exact_probability(size_t u, size_t m, size_t n)
{
	__autofree double *counts = xcalloc(u + 1, sizeof(*counts));
	double order_count = 1, sum = 0;

	counts[0] = 1;
	for (size_t i = 1; i <= m; i++) {
		/* Multiply by (1 - q^(n + i)) / (1 - q^i). */
		for (size_t k = u; k >= n + i; k--)
			counts[k] -= counts[k - n - i];
		for (size_t k = i; k <= u; k++)
			counts[k] += counts[k - i];
		order_count = order_count * (double)(n + i) / (double)i;
	}
	for (size_t k = 0; k <= u; k++)
		sum += counts[k];
	return sum / order_count;
}

double get_mann_whitney_p_value(u64 u, size_t m, size_t n)
{
	u64 pair_count = (u64)m * n;

	if (u >= pair_count)
		return 1;
	if (pair_count > MAX_EXACT_PAIRS) {
		double variance = (double)pair_count * (double)(m + n + 1) / 12;

		return erfc(((double)pair_count / 2 - (double)u - 0.5) / sqrt(2 * variance)) / 2;
	}
	/* The distribution is symmetric, and its lower half has less rounding error. */
	if (2 * u > pair_count)
		return 1 - get_exact_probability(pair_count - u - 1, m, n);
	return get_exact_probability(u, m, n);
}

/* An order of values is a path from (0, 0) to (m, n).  This counts those that reach @distance. */
double get_smirnov_p_value(s64 distance, size_t m, size_t n)
{
	__autofree struct {
		double all, reaching;
	} *paths = xcalloc(n + 1, sizeof(*paths));

	paths[0].all = 1;
	for (size_t i = 0; i <= m; i++) {
		for (size_t j = 0; j <= n; j++) {
			if (j) {
				paths[j].all += paths[j - 1].all;
				paths[j].reaching += paths[j - 1].reaching;
			}
			if ((s64)(i * n) - (s64)(j * m) >= distance)
				paths[j].reaching = paths[j].all;
		}
	}
	return paths[n].reaching / paths[n].all;
}

static double combine_tests(u64 u, s64 distance, size_t m, size_t n)
{
	double p_value = get_mann_whitney_p_value(u, m, n);

	if ((u64)m * n > MAX_EXACT_PAIRS)
		return p_value;
	return fmin(1, 2 * fmin(p_value, get_smirnov_p_value(distance, m, n)));
}

double rank_test_shift(const sample_list *lower, const sample_list *higher, double shift)
{
	size_t m = lower->nr, n = higher->nr, below_count = 0;
	s64 distance = 0;
	u64 u = 0;

	for (size_t i = 0; i < m; i++) {
		while (below_count < n && higher->items[below_count] <= lower->items[i] + shift)
			below_count++;
		u += below_count;
		distance = MAX(distance, (s64)((i + 1) * n) - (s64)(below_count * m));
	}
	return combine_tests(u, distance, m, n);
}

double rank_get_least_p_value(size_t m, size_t n)
{
	return combine_tests(0, (s64)m * (s64)n, m, n);
}

size_t rank_get_required_count(double level)
{
	size_t count = 1;

	while (rank_get_least_p_value(count, count) > level)
		count++;
	return count;
}
