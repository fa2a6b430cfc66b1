/* SPDX-License-Identifier: GPL-2.0 */
/* Measures routines of known cost as stat would, and compares its results with the truth. */
#pragma once

#include <math.h>

#include "probestat.h"
#include "lib/util.h"

/* The default events, branches and page-faults. */
#define MAX_TESTED_EVENTS 8

enum routine_id {
	ROUTINE_ALONE, /* a function whose callee has no probe */
	ROUTINE_NESTED, /* the same, with a probe on its callee */
	ROUTINE_LEAF, /* that callee */
	ROUTINE_FAULTS, /* the first two again, with a page fault for each store */
	ROUTINE_NESTED_FAULTS,
	NR_ROUTINES
};

extern const char *const routine_names[NR_ROUTINES];

/* One call of a routine, in the event's unit. */
struct routine_result {
	double expected; /* NAN if the routine does not test this event */
	double value; /* NAN if most calls were unmeasured */
	double bound; /* on the difference between those two */
	double noise; /* the standard deviation of the calls */
};

/* One event on one core type. */
struct event_result {
	char core_type[32]; /* the name of its PMU, or empty */
	char name[32];
	bool nanoseconds;
	bool exact;
	bool passed;
	u32 attempts;
	double hit_cost; /* what is removed for an ordinary hit */
	struct routine_result routines[NR_ROUTINES];
};

/* It has no pointers, so that a child process can fill it in. */
struct self_test {
	double hit_ns;
	bool can_emulate;
	char error[512]; /* of die() */
	size_t event_count;
	struct event_result events[PROBESTAT_MAX_PMUS * MAX_TESTED_EVENTS];
};

/* Fills the zeroed struct self_test @context, and dies if probing fails.  It suits try_call(). */
void run_self_test(void *context);

static inline bool is_within_bound(const struct routine_result *result)
{
	return isnan(result->expected) || fabs(result->value - result->expected) <= result->bound;
}
