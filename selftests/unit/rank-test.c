// SPDX-License-Identifier: GPL-2.0
/* The rank tests, against an enumeration of all orders and a count by recurrence. */
#include <math.h>

#include "host/report_reader/rank_test.h"
#include "tap.h"

#define MAX_ENUMERATED 8
#define MAX_PAIRS (MAX_ENUMERATED * MAX_ENUMERATED)

/* Bit i of @order is set if the ith smallest value is in the higher sample. */
static unsigned int count_inversions(unsigned int order, unsigned int count)
{
	unsigned int inversions = 0;

	for (unsigned int low = 0; low < count; low++)
		for (unsigned int high = low + 1; high < count; high++)
			inversions += (order >> low & 1) && !(order >> high & 1);
	return inversions;
}

static double test_order(unsigned int order, unsigned int count)
{
	double values[2][MAX_ENUMERATED];
	sample_list samples[2] = { { values[0], 0, 0 }, { values[1], 0, 0 } };

	for (unsigned int i = 0; i < count; i++) {
		unsigned int is_higher = order >> i & 1;

		values[is_higher][samples[is_higher].nr++] = i + 100 * is_higher;
	}
	return rank_test_shift(&samples[0], &samples[1], 100);
}

/* The greatest excess of the lower sample's distribution function, in units of 1 / (@m * @n). */
static int get_distance(unsigned int order, unsigned int m, unsigned int n)
{
	int excess = 0, distance = 0;

	for (unsigned int i = 0; i < m + n; i++) {
		excess += order >> i & 1 ? -(int)m : (int)n;
		distance = excess > distance ? excess : distance;
	}
	return distance;
}

/* Returns the number of orders of @m and @n values whose p-value is wrong. */
static unsigned int count_wrong_orders(unsigned int m, unsigned int n)
{
	unsigned int by_u[MAX_PAIRS + 1] = {}, by_distance[MAX_PAIRS + 1] = {}, wrong_count = 0;

	for (unsigned int order = 0; order < 1U << (m + n); order++) {
		if ((unsigned int)__builtin_popcount(order) != n)
			continue;
		by_u[count_inversions(order, m + n)]++;
		by_distance[get_distance(order, m, n)]++;
	}
	for (unsigned int i = 1; i <= m * n; i++) {
		by_u[i] += by_u[i - 1];
		by_distance[m * n - i] += by_distance[m * n - i + 1];
	}
	for (unsigned int order = 0; order < 1U << (m + n); order++) {
		double expected;

		if ((unsigned int)__builtin_popcount(order) != n)
			continue;
		expected = fmin(by_u[count_inversions(order, m + n)],
				by_distance[get_distance(order, m, n)]);
		expected = fmin(1, 2 * expected / by_u[m * n]);
		wrong_count += !(fabs(test_order(order, m + n) - expected) <= 1e-12 * expected);
	}
	return wrong_count;
}

#define MAX_SIZE 60
#define MAX_U 1300

/* P(U <= u) for samples of @size each, by conditioning on the sample of the greatest value. */
static const double *compute_by_recurrence(unsigned int size)
{
	static double table[MAX_SIZE + 1][MAX_U + 1];

	for (unsigned int m = 0; m <= size; m++)
		for (unsigned int n = 0; n <= size; n++)
			for (int u = MAX_U; u >= 0; u--)
				table[n][u] = !m || !n ? 1 :
							 (m * (u < (int)n ? 0 : table[n][u - n]) +
							  n * table[n - 1][u]) /
								 (m + n);
	return table[size];
}

static void test_large_samples(void)
{
	const double *expected = compute_by_recurrence(50);
	unsigned int wrong_count = 0;

	for (unsigned int u = 0; u <= MAX_U; u += 13)
		wrong_count += !(fabs(get_mann_whitney_p_value(u, 50, 50) / expected[u] - 1) <
				 1e-9);
	is(wrong_count, 0, "the p-values for 50 runs each agree with the recurrence");

	expected = compute_by_recurrence(MAX_SIZE);
	wrong_count = 0;
	for (unsigned int u = 0; u <= MAX_U; u++)
		wrong_count += !(get_mann_whitney_p_value(u, MAX_SIZE, MAX_SIZE) >= expected[u]);
	is(wrong_count, 0, "the normal approximation never understates a small p-value");
	check(get_mann_whitney_p_value(MAX_U, MAX_SIZE, MAX_SIZE) < 1.1 * expected[MAX_U],
	      "the normal approximation is within 10%% at a p-value of %.4f", expected[MAX_U]);
}

int main(void)
{
	double equal[] = { 5, 5, 5, 5, 5 };
	const sample_list ties = { equal, ARRAY_SIZE(equal), 0 };
	unsigned int wrong_count = 0;

	for (unsigned int m = 1; m <= MAX_ENUMERATED; m++)
		for (unsigned int n = 1; n <= MAX_ENUMERATED; n++)
			wrong_count += count_wrong_orders(m, n);
	is(wrong_count, 0, "every order of up to 8 and 8 values has the p-value of an enumeration");
	test_large_samples();
	check(rank_test_shift(&ties, &ties, 0) == 1, "equal samples show no shift");
	is(rank_get_required_count(2.0 / 251), 5, "5 and 5 values reach a level of 2 in 251");
	is(rank_get_required_count(2.0 / 253), 6, "a level of 2 in 253 takes 6 and 6 values");
	return finish();
}
