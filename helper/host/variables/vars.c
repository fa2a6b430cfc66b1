// SPDX-License-Identifier: GPL-2.0
/*
 * A variable need not exist at every site of a probe, nor in every function that a wildcard
 * matches.  It is null where it does not, and an error only if no site knows it.
 */
#include <dwarf.h>
#include <sys/param.h>

#include "host/variables/filter.h"
#include "host/variables/value.h"
#include "runtime/expression/probe_pattern.h"

/* The variables of --by, of --if or of one probe argument, with their compilation results. */
struct expr_list {
	char *text;
	expr_vec exprs;
	struct outcome {
		bool known;
		bool fetched; /* some site gives it a value */
		char *error;
		char *absence; /* why the first site that knows it gives it none */
	} *outcomes;
};

struct probe_vars {
	struct expr_list *words;
	slot_vec slots;
	/*
	 * A probe has one program for the end of a call, but an inlined or altered copy of the
	 * function leaves no result.  The entries of the others set the last slot, and the program
	 * depends on it.
	 */
	struct fetch_code result;
};

struct vars {
	struct plan *plan;
	struct expr_list by;
	struct expr_list condition_vars;
	struct expr_list implied; /* by -M and --assert */
	VEC(const char *) implied_patterns; /* parallel to implied.exprs */
	struct condition *condition;
	VEC(struct expr_list *) lists;
	VEC(struct probe_vars) probes;
};

static void allocate_outcomes(struct expr_list *list)
{
	list->outcomes = xcalloc(list->exprs.nr + 1, sizeof(*list->outcomes));
}

static void list_free(struct expr_list *list)
{
	for (size_t i = 0; i < list->exprs.nr; i++) {
		expr_free(list->exprs.items[i]);
		free(list->outcomes[i].error);
		free(list->outcomes[i].absence);
	}
	free(list->exprs.items);
	free(list->outcomes);
	free(list->text);
}

static bool accept_fixed_key(struct scanner *scanner)
{
	static const char *const keys[] = { "tid", "pid", "cpu", "caller" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (strcspn(scanner->at, ",") == strlen(keys[i]) && scan_accept(scanner, keys[i]))
			return true;
	return false;
}

static void parse_by(struct expr_list *list, const char *text)
{
	struct scanner scanner = { .whole = text, .at = text };

	do {
		if (!accept_fixed_key(&scanner)) {
			struct expr *expr = expr_parse(&scanner, true);

			*vec_add(&list->exprs) = expr;
		}
	} while (scan_accept(&scanner, ","));
	if (*scanner.at)
		scan_fail(&scanner, "a comma");
}

struct vars *vars_new(struct plan *plan, const char *by, const char *condition,
		      const char *const *events, size_t nr_events)
{
	struct vars *vars = xcalloc(1, sizeof(*vars));

	vars->plan = plan;
	if (by)
		parse_by(&vars->by, by);
	if (condition)
		vars->condition = condition_parse(condition, events, nr_events, plan,
						  &vars->condition_vars.exprs);
	allocate_outcomes(&vars->by);
	allocate_outcomes(&vars->condition_vars);
	return vars;
}

void vars_add_implied(struct vars *vars, const char *pattern, const char *text)
{
	struct scanner scanner = { .whole = text, .at = text };
	struct expr *expr = expr_parse(&scanner, false);

	*vec_add(&vars->implied.exprs) = expr;
	*vec_add(&vars->implied_patterns) = pattern;
	free(vars->implied.outcomes);
	allocate_outcomes(&vars->implied);
}

static struct expr_list *parse_words(struct vars *vars, const char *words)
{
	struct scanner scanner = { .whole = words, .at = words };
	struct expr_list *list;

	vec_for_each(known, &vars->lists)
		if (!strcmp((*known)->text, words))
			return *known;

	list = xcalloc(1, sizeof(*list));
	*vec_add(&vars->lists) = list;
	list->text = xstrdup(words);
	for (scan_skip_spaces(&scanner); *scanner.at;) {
		struct expr *expr = expr_parse(&scanner, true);
		const char *end = scanner.at;

		*vec_add(&list->exprs) = expr;
		scan_skip_spaces(&scanner);
		if (*end && scanner.at == end)
			scan_fail(&scanner, "a space between variables");
	}
	allocate_outcomes(list);
	return list;
}

static bool has_label(const struct probe_vars *probe, const struct expr *expr)
{
	vec_for_each(slot, &probe->slots) {
		if (strcmp(slot->expr->label, expr->label))
			continue;
		if (strcmp(slot->expr->text, expr->text))
			die("two variables are both called '%s'; rename one", expr->label);
		return true;
	}
	return false;
}

static void add_slot(struct probe_vars *probe, const struct expr *expr, bool hidden)
{
	struct var_slot *slot = vec_add(&probe->slots);

	slot->expr = expr;
	slot->var.name = xstrdup(expr ? expr->label : "(has a result)");
	slot->var.hidden = hidden;
}

static void add_implied_slots(struct vars *vars, struct probe_vars *probe, const char *name)
{
	for (size_t i = 0; i < vars->implied.exprs.nr; i++) {
		const struct expr *expr = vars->implied.exprs.items[i];
		const struct var_slot *slot = vec_find(slot, &probe->slots,
						       !strcmp(slot->expr->label, expr->text));

		if (!is_probe_selected(vars->implied_patterns.items[i], name))
			continue;
		if (!slot)
			add_slot(probe, expr, true);
		else if (strcmp(slot->expr->text, expr->text))
			vars->implied.outcomes[i].known = true;
	}
}

bool vars_add_probe(struct vars *vars, u32 index, const char *words)
{
	const struct plan_probe *planned = &vars->plan->probes.items[index];
	bool has_result = false;
	struct probe_vars *probe;

	while (vars->probes.nr <= index)
		vec_add(&vars->probes);
	probe = &vars->probes.items[index];
	probe->words = parse_words(vars, words ?: "");
	if (probe->words->exprs.nr && planned->def.kind >= PROBESTAT_PROBE_BEGIN)
		die("%s has no code address, so it has no variables; remove '%s'", planned->name,
		    words);

	vec_for_each(expr, &vars->by.exprs)
		add_slot(probe, *expr, false);
	vec_for_each(expr, &probe->words->exprs)
		if (!has_label(probe, *expr))
			add_slot(probe, *expr, false);
	if (planned->def.kind < PROBESTAT_PROBE_BEGIN)
		add_implied_slots(vars, probe, planned->name);
	vec_for_each(expr, &vars->condition_vars.exprs)
		if (!slot_find(&probe->slots, *expr))
			add_slot(probe, *expr, true);

	vec_for_each(slot, &probe->slots)
		has_result |= expr_is_result(slot->expr);
	if (has_result)
		add_slot(probe, NULL, true);
	if (probe->slots.nr > PROBESTAT_MAX_VARS)
		die("%s needs %zu variables with --by, --if and -M, but the limit is %d; "
		    "remove some",
		    planned->name, probe->slots.nr, PROBESTAT_MAX_VARS);
	return probe->slots.nr;
}

static void record_outcome(struct expr_list *list, const struct var_slot *slot, const char *probe,
			   const char *error)
{
	for (size_t i = 0; i < list->exprs.nr; i++) {
		struct outcome *outcome = &list->outcomes[i];

		if (strcmp(list->exprs.items[i]->text, slot->expr->text))
			continue;
		if (!error)
			outcome->known = true;
		else if (!outcome->error)
			outcome->error = xasprintf("'%s' in %s: %s", slot->expr->text, probe,
						   error);
	}
}

/* @absent is NULL if the site fetches the variable of @slot, else the reason. */
static void record_fetch(struct expr_list *list, struct var_slot *slot, const char *probe,
			 const char *absent)
{
	slot->fetched |= !absent;
	for (size_t i = 0; i < list->exprs.nr; i++) {
		struct outcome *outcome = &list->outcomes[i];

		if (strcmp(list->exprs.items[i]->text, slot->expr->text))
			continue;
		outcome->fetched |= !absent;
		if (absent && !outcome->absence)
			outcome->absence = xasprintf("in %s: %s", probe, absent);
	}
}

static void read_enumerators(struct plan_var *var, struct value_format *value_format)
{
	u64 size = type_get_size(&value_format->enumeration);
	unsigned int spare = size && size < sizeof(u64) ? 64 - 8 * size : 0;
	Dwarf_Die child;

	die_for_each_child(&child, &value_format->enumeration) {
		u64 value = die_get_number(&child, DW_AT_const_value, 0) << spare;

		if (dwarf_tag(&child) != DW_TAG_enumerator || !dwarf_diename(&child))
			continue;
		*vec_add(&var->enumerators) = (struct plan_enumerator){
			.name = xstrdup(dwarf_diename(&child)),
			.value = value_format->is_signed ? (s64)value >> spare :
							   (s64)(value >> spare),
		};
	}
}

/* The first site with the variable in scope fixes its format.  False if @value_format conflicts. */
static bool unify_format(struct var_slot *slot, struct value_format *value_format)
{
	if (!slot->known) {
		slot->known = true;
		slot->var.format = value_format->format;
		slot->is_signed = value_format->is_signed;
		if (value_format->format == VAR_ENUM)
			read_enumerators(&slot->var, value_format);
	}
	if (slot->var.format != value_format->format || slot->is_signed != value_format->is_signed)
		return false;
	slot->string_size = MAX(slot->string_size, roundup(value_format->length, sizeof(u64)));
	return true;
}

static void compile_slot(struct vars *vars, u32 index, struct var_slot *slot, struct compiler *c,
			 struct fetch_code *program)
{
	const struct plan_probe *planned = &vars->plan->probes.items[index];
	struct probe_vars *probe = &vars->probes.items[index];
	bool is_result = expr_is_result(slot->expr);
	u16 number = slot - probe->slots.items;
	struct value_format value_format;

	compile_expr(c, slot->expr, &value_format);
	if (is_result && c->site->kind == VARS_AT_ENTRY &&
	    planned->def.kind != PROBESTAT_PROBE_SPAN)
		set_error(c, ONLY_CALLS);
	if (!is_result && c->site->kind == VARS_AT_RETURN && c->before_result)
		set_absent(c, "the function ends in a tail call");
	record_outcome(&vars->by, slot, planned->name, c->error);
	record_outcome(&vars->condition_vars, slot, planned->name, c->error);
	record_outcome(&vars->implied, slot, planned->name, c->error);
	record_outcome(probe->words, slot, planned->name, c->error);
	if (c->error || !unify_format(slot, &value_format))
		return;
	record_fetch(&vars->condition_vars, slot, planned->name, c->absent);
	if (c->absent)
		return;

	if (value_format.format == VAR_STRING)
		emit_insn(&c->code, PROBESTAT_FETCH_STRING, number, value_format.length);
	else
		emit_arg(&c->code, STORE, number);
	/* Reserve two instructions at each end, which handle the return value. */
	if (!code_fits(&c->code, program->insns.nr + 4))
		return;
	if (is_result && c->before_result) {
		emit_arg(program, VAR, probe->slots.nr - 1);
		emit(program, DROP);
	}
	code_append(program, &c->code);
}

static struct probestat_program add_program(struct plan *plan, struct fetch_code *code)
{
	struct probestat_program program = { code->insns.nr ? plan->fetch.nr : 0, code->insns.nr };

	vec_for_each(insn, &code->insns)
		*vec_add(&plan->fetch) = *insn;
	code_clear(code);
	return program;
}

struct probestat_program vars_fetch(struct vars *vars, u32 index, const struct vars_site *site)
{
	struct probe_vars *probe = &vars->probes.items[index];
	struct fetch_code program = {}, result = {};
	struct compiler c;

	if (!probe->slots.nr)
		return (struct probestat_program){};

	compiler_open(&c, site);
	vec_for_each(slot, &probe->slots)
		if (slot->expr)
			compile_slot(vars, index, slot, &c,
				     c.before_result && expr_is_result(slot->expr) ? &result :
										     &program);
	compiler_close(&c);

	if (!probe->result.insns.nr)
		code_append(&probe->result, &result);
	if (result.insns.nr && code_equal(&result, &probe->result)) {
		emit_imm(&program, CONST, 1);
		emit_arg(&program, STORE, probe->slots.nr - 1);
	}
	code_clear(&result);
	return add_program(vars->plan, &program);
}

static bool names_constant(struct vars *vars, const struct expr *expr)
{
	vec_for_each(probe, &vars->probes)
		if (probe->words && condition_names_constant(vars->condition, &probe->slots, expr))
			return true;
	return false;
}

static void check_known(struct vars *vars, const struct expr_list *list)
{
	for (size_t i = 0; i < list->exprs.nr; i++) {
		const struct outcome *outcome = &list->outcomes[i];

		if (outcome->known || !outcome->error)
			continue;
		if (list == &vars->implied)
			die("%s\n(an event in -M or --assert must also be in -e)", outcome->error);
		if (list != &vars->condition_vars)
			die("%s", outcome->error);
		if (!names_constant(vars, list->exprs.items[i]))
			die("--if: %s%s", outcome->error,
			    list->exprs.items[i]->path->kind == PATH_NAME ?
				    "\n(a counter in --if must also be in -e)" :
				    "");
	}
}

/* A comparison with a null variable is false, so such a condition would reject every hit. */
static void check_condition_evaluable(struct vars *vars)
{
	for (size_t i = 0; i < vars->condition_vars.exprs.nr; i++) {
		const struct outcome *outcome = &vars->condition_vars.outcomes[i];

		if (!outcome->fetched && outcome->absence)
			die("--if: '%s' has no value at any site (%s)\n"
			    "probe a line where `probestat list vars` shows it, or build with -Og",
			    vars->condition_vars.exprs.items[i]->text, outcome->absence);
	}
	vec_for_each(probe, &vars->probes)
		if (probe->words && condition_is_evaluable(vars->condition, &probe->slots))
			return;
	if (vars->probes.nr)
		die("--if '%.200s' cannot be evaluated, as no probe has all its variables;\n"
		    "see `probestat list vars`",
		    vars->condition->text);
}

bool vars_needs_result(const struct vars *vars, u32 probe)
{
	return vars->probes.items[probe].result.insns.nr;
}

static bool filter_is_late(struct vars *vars)
{
	vec_for_each(expr, &vars->condition_vars.exprs)
		if (expr_is_result(*expr))
			return true;
	return vars->plan->counters.nr;
}

static void finish_probe(struct vars *vars, struct probe_vars *probe, struct plan_probe *planned)
{
	struct probestat_probe *def = &planned->def;
	struct fetch_code filter = {};

	if (vars->condition) {
		condition_compile(vars->condition, &probe->slots, &filter);
		def->filter = add_program(vars->plan, &filter);
		if (def->kind == PROBESTAT_PROBE_SPAN && filter_is_late(vars))
			def->flags |= PROBESTAT_PROBE_LATE_FILTER;
	}
	def->retval = add_program(vars->plan, &probe->result);
	vec_for_each(slot, &probe->slots) {
		def->string_size[def->nr_vars++] = slot->string_size;
		*vec_add(&planned->vars) = slot->var;
	}
	free(probe->slots.items);
}

void vars_finish(struct vars *vars)
{
	check_known(vars, &vars->by);
	vec_for_each(list, &vars->lists)
		check_known(vars, *list);
	check_known(vars, &vars->implied);
	check_known(vars, &vars->condition_vars);
	if (vars->condition)
		check_condition_evaluable(vars);

	for (size_t i = 0; i < vars->probes.nr; i++)
		if (vars->probes.items[i].words)
			finish_probe(vars, &vars->probes.items[i], &vars->plan->probes.items[i]);

	vec_for_each(list, &vars->lists) {
		list_free(*list);
		free(*list);
	}
	list_free(&vars->by);
	list_free(&vars->implied);
	free(vars->implied_patterns.items);
	list_free(&vars->condition_vars);
	condition_free(vars->condition);
	free(vars->lists.items);
	free(vars->probes.items);
	free(vars);
	types_clear_cache();
}
