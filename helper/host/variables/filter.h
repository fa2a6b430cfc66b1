/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles the condition of --if to a fetch program. */
#pragma once

#include "host/variables/emit.h"
#include "runtime/expression/condition.h"

/* One variable of a probe, with the format that its sites have determined so far. */
struct var_slot {
	const struct expr *expr;
	bool known;
	bool fetched; /* at least one site can fetch it */
	bool is_signed;
	unsigned int string_size;
	struct plan_var var;
};

typedef VEC(struct var_slot) slot_vec;

/* The slot for a variable with the text of @expr, or NULL. */
struct var_slot *slot_find(const slot_vec *slots, const struct expr *expr);

/* Whether @expr is a name that is compared with an enum in @slots, and is one of its constants. */
bool condition_names_constant(const struct condition *condition, const slot_vec *slots,
			      const struct expr *expr);

/* False if the variables that @slots never fetch make @condition false at every hit. */
bool condition_is_evaluable(const struct condition *condition, const slot_vec *slots);

/* Writes the filter of a probe whose variables are @slots. */
void condition_compile(const struct condition *condition, const slot_vec *slots,
		       struct fetch_code *code);
