// SPDX-License-Identifier: GPL-2.0
/* --if, and the variables in it.  The module must accept each filter that the helper compiles. */
#include "../unit/fetch-host.h"
#include "../unit/plan-unload.h"
#include "fuzz.h"
#include "host/variables/filter.h"

static struct plan plan;
static struct condition *condition;
static expr_vec exprs;
static struct fetch_code code;

/* The first letter of a variable gives its type. */
static struct var_slot make_slot(const struct expr *expr)
{
	static struct plan_enumerator red = { "RED", -1 };
	struct var_slot slot = { .expr = expr,
				 .known = *expr->text != 'x',
				 .var.name = expr->text };

	if (*expr->text == 's') {
		slot.string_size = 24;
		slot.var.format = VAR_STRING;
	} else if (*expr->text == 'e') {
		slot.var.format = VAR_ENUM;
		slot.var.enumerators.items = &red;
		slot.var.enumerators.nr = 1;
	} else if (*expr->text == 'd') {
		slot.var.format = VAR_DOUBLE;
	} else if (*expr->text == 'i') {
		slot.is_signed = true;
		slot.var.format = VAR_SIGNED;
	}
	return slot;
}

static void process_input(const char *data, size_t length)
{
	static const char *const events[] = { "cycles", "page-faults", "cycles:k" };
	u64 words[3 * PROBESTAT_MAX_VARS] = {}, counters[ARRAY_SIZE(events)] = {};
	struct var_slot storage[PROBESTAT_MAX_VARS];
	struct probestat_probe def = {};
	slot_vec slots = { .items = storage };
	struct ps_program program;
	struct ps_layout layout;

	condition = condition_parse(data, events, ARRAY_SIZE(events), &plan, &exprs);
	vec_for_each(expr, &exprs) {
		if (slot_find(&slots, *expr))
			continue;
		if (slots.nr == ARRAY_SIZE(storage))
			return;
		storage[slots.nr] = make_slot(*expr);
		def.string_size[def.nr_vars++] = storage[slots.nr++].string_size;
	}
	vec_for_each(expr, &exprs)
		condition_names_constant(condition, &slots, *expr);
	condition_compile(condition, &slots, &code);

	layout = host_layout(&def);
	program = (struct ps_program){ code.insns.items, code.insns.nr };
	ensure(!ps_fetch_check(&program, &layout, plan.counters.nr, true));
	ps_fetch_run(&program, &(struct ps_fetch_state){ .layout = &layout,
							 .words = words,
							 .valid = ~length,
							 .counters = counters });
}

static void free_state(void)
{
	vec_for_each(expr, &exprs)
		expr_free(*expr);
	exprs.nr = 0;
	condition_free(condition);
	condition = NULL;
	code_clear(&code);
	plan_unload(&plan);
}
