/* SPDX-License-Identifier: GPL-2.0 */
/* --assert: parses budgets such as "parse: instructions.p99 <= 5000", and checks a report. */
#pragma once

#include "runtime/expression/probe_pattern.h"
#include "runtime/report/metrics.h"

struct assertion {
	char *pattern; /* a probe's name, or a glob */
	const char *condition; /* points into the text that was parsed */
	struct formula sides[2];
	const struct relation *relation;
};

typedef VEC(struct assertion) assertion_vec;

/* Appends @text, which may name the events and metrics of @report, to @assertions; or dies. */
void assertions_add(assertion_vec *assertions, const struct report *report, const char *text);
void assertions_free(assertion_vec *assertions);

/* Prints a TAP test for each assertion and each of its probes.  Returns true if all pass. */
bool assertions_check(FILE *file, const assertion_vec *assertions, const struct report *report);
