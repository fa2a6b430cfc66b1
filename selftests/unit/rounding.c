// SPDX-License-Identifier: GPL-2.0
/* The rounding of amounts and percentages against printf(). */
#include <math.h>

#include "lib/format.h"
#include "tap.h"

static bool differs_from_printf(struct number_text text, double value, int decimals,
				const char *unit)
{
	char expected[NUMBER_SIZE];

	snprintf(expected, sizeof(expected), "%.*f%s", decimals, value, unit);
	return strcmp(text.text, expected);
}

static unsigned int count_differences(double value)
{
	int decimals = (value < 99.95) + (value < 9.995);

	return differs_from_printf(format_amount(value, true), value, 0, " ns") +
	       differs_from_printf(format_percent(value), 100 * value, 1, "%") +
	       (value != floor(value) &&
		differs_from_printf(format_amount(value, false), value, decimals, ""));
}

int main(void)
{
	unsigned int difference_count = 0;

	for (int step = 2; step < 999 * 200; step += step < 20 * 200 ? 1 : 5) {
		double value = step / 200.0;

		difference_count += count_differences(value) +
				    count_differences(nextafter(value, 0)) +
				    count_differences(nextafter(value, INFINITY));
	}
	is(difference_count, 0, "numbers at and beside each tie are rounded as by printf()");
	is_str(format_percent(-0.25).text, "-25.0%", "a negative percentage has its sign");
	is_str(format_percent(1e8).text, "10000000000.0%", "a percentage may exceed 32 bits");
	return finish();
}
