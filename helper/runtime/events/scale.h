/* SPDX-License-Identifier: GPL-2.0 */
/* The .scale and .unit of an event alias in sysfs, which turn a count into a physical quantity. */
#pragma once

#include "lib/format.h"

struct event_scale {
	double factor; /* 0 if the event has neither */
	char unit[12]; /* has no character that a terminal or a page would need escaped */
};

/* @unit may be NULL.  It is cut, and gets '_' for each character that a unit should not have. */
struct event_scale make_event_scale(double factor, const char *unit);
/* As format_amount(), but a count that has a @scale is in its unit: 0.0610 MiB. */
struct number_text format_event_amount(double value, bool nanoseconds,
				       const struct event_scale *scale);
