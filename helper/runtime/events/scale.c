// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <math.h>

#include "runtime/events/scale.h"

struct event_scale make_event_scale(double factor, const char *unit)
{
	struct event_scale scale = { .factor = factor };

	for (size_t i = 0; unit && unit[i] && i < sizeof(scale.unit) - 1; i++)
		scale.unit[i] = isalnum((u8)unit[i]) || strchr("/%.-", unit[i]) ? unit[i] : '_';
	return scale;
}

struct number_text format_event_amount(double value, bool nanoseconds,
				       const struct event_scale *scale)
{
	struct number_text number;

	if (!scale->factor || !isfinite(value) || value < 0)
		return format_amount(value, nanoseconds);
	value *= scale->factor;
	if (value > 0 && value < 1)
		snprintf(number.text, sizeof(number.text), "%#.3g", value);
	else
		number = format_amount(value, false);
	if (*scale->unit) {
		size_t length = strlen(number.text);

		snprintf(number.text + length, sizeof(number.text) - length, " %s", scale->unit);
	}
	return number;
}
