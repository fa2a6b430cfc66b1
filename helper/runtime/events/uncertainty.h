/* SPDX-License-Identifier: GPL-2.0 */
/* What calibration gives to the report: how far the values of a counter can be off. */
#pragma once

/* In the counter's unit.  All zeroes for a counter whose values have no error. */
struct uncertainty {
	double per_span; /* once for each value */
	double per_trap; /* for each trap whose cost was removed from it */
	/* The part of those two that repeats in every run, but not in another session. */
	double bias_per_own_trap, bias_per_nested_trap;
	double per_insertion; /* in the run's total; see probestat_overhead.insertions */
	bool only_adds; /* no cost is removed, so the truth is from 0 to the value */
};
