/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/annotate/profile.h"

#define NO_TYPE UINT32_MAX

/* The samples that one instruction has on one type. */
struct insn_weight {
	u64 address;
	const struct function *function;
	struct function_instance *instance; /* for profile_add_source_totals() to fill in */
	u32 file;
	u32 type; /* index in profile.types, or NO_TYPE */
	struct weight weight;
};

typedef VEC(struct insn_weight) insn_weight_vec;

/* The name of the function of code that is in no known one. */
#define UNKNOWN_FUNCTION "[unknown]"

/* By descending weight. */
void source_totals_sort(source_total_vec *totals);
/* Adds to the functions and the lines of @profile, and sorts them. */
void profile_add_source_totals(struct profile *profile, insn_weight_vec *insn_weights);
