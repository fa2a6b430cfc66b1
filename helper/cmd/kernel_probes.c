// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "cmd/kernel_probes.h"
#include "runtime/arch/native.h"
#include "runtime/kernel/registers.h"
#include "runtime/kernel/sites.h"
#include "runtime/report/keys.h"

/* The variables of one operand, after those of --by. */
struct operand_vars {
	struct plan *plan;
	struct expr *exprs[PROBESTAT_MAX_VARS];
	u32 count;
};

bool has_only_kernel_functions(const struct options *options, size_t first)
{
	for (size_t i = MIN(first, options->operands.nr - 1); i < options->operands.nr; i++)
		if (!options->operands.items[i].file.kernel)
			return false;
	return options->kernel_functions && options->operands.nr;
}

/* Appends the variables in @text, which has @separator between them. */
static void parse_variables(struct operand_vars *vars, const char *text, const char *separator)
{
	struct scanner scanner = { .whole = text, .at = text };

	for (; *scanner.at; scanner.at += strspn(scanner.at, separator)) {
		struct expr *expr = expr_parse(&scanner, true);
		bool is_known = *separator == ',' && parse_key(expr->label) != PROBESTAT_KEY_VAR;

		for (u32 i = 0; i < vars->count; i++)
			is_known |= !strcmp(vars->exprs[i]->label, expr->label) &&
				    !strcmp(vars->exprs[i]->text, expr->text);
		if (!strchr(separator, *scanner.at) || vars->count == PROBESTAT_MAX_VARS)
			scan_fail(&scanner, "the end of a variable, and at most 16 of them");
		if (is_known)
			expr_free(expr);
		else
			vars->exprs[vars->count++] = expr;
	}
}

/* Appends the code for the variables that are $retval if @at_return, and else for the others. */
static struct probestat_program compile_variables(const struct operand_vars *vars,
						  const char *function, bool at_return)
{
	struct plan *plan = vars->plan;
	struct plan_probe *probe = &plan->probes.items[plan->probes.nr - 1];
	u32 first = plan->fetch.nr;

	for (u32 i = 0; i < vars->count; i++) {
		const struct expr *expr = vars->exprs[i];
		struct register_fetch fetch;
		const char *error = compile_register_fetch(expr, function, &fetch);

		if (!error && expr_is_result(expr) && probe->def.kind != PROBESTAT_PROBE_SPAN)
			error = "only a call has a result";
		if (error)
			die("'%s' in %s: %s", expr->text, probe->name, error);
		if (!at_return)
			*vec_add(&probe->vars) = (struct plan_var){ .name = xstrdup(expr->label),
								    .format = fetch.format };
		probe->def.string_size[i] = roundup(fetch.length, sizeof(u64));
		if (expr_is_result(expr) != at_return || !fetch.count)
			continue;
		fetch.insns[fetch.count] = (struct probestat_fetch){
			.op = fetch.length ? PROBESTAT_FETCH_STRING : PROBESTAT_FETCH_STORE,
			.arg = i,
			.imm = fetch.length,
		};
		for (u32 j = 0; j <= fetch.count; j++)
			*vec_add(&plan->fetch) = fetch.insns[j];
	}
	return (struct probestat_program){ first, plan->fetch.nr - first };
}

static struct probestat_program fetch_registers(void *context,
						const struct kernel_function *function)
{
	const struct operand_vars *vars = context;
	struct probestat_probe *def = &vars->plan->probes.items[vars->plan->probes.nr - 1].def;

	def->nr_vars = vars->count;
	def->retval = compile_variables(vars, function->symbol->name, true);
	return compile_variables(vars, function->symbol->name, false);
}

static struct kernel_functions find_functions(const char *text)
{
	struct kernel_functions functions = kernel_functions_find(kallsyms_get_symbols(), text);

	if (!functions.nr)
		die_missing_kernel_function(kallsyms_get_symbols(), text);
	return functions;
}

void add_kernel_operands(struct plan *plan, const struct options *options)
{
	plan->machine = plan->machine ?: NATIVE_MACHINE;
	vec_for_each(operand, &options->operands) {
		__autofree char *name = xstrndup(operand->text, strcspn(operand->text, " "));
		const char *words = operand->text + strlen(name);
		struct kernel_functions functions = find_functions(name);
		struct operand_vars vars = { .plan = plan };

		words += strspn(words, " ");
		parse_variables(&vars, options->by ?: plan->by ?: "", ",");
		parse_variables(&vars, words, " ");
		plan_add_kernel_functions(plan, &functions, *words, fetch_registers, &vars);
		kernel_functions_free(&functions);
		while (vars.count)
			expr_free(vars.exprs[--vars.count]);
	}
}

void list_kernel_functions(struct listing *listing)
{
	const struct options *options = listing->options;

	listing->columns.align = "lll";
	/* The first operand is the topic, which stands for "*" if it is the only one. */
	for (size_t i = options->operands.nr > 1; i < options->operands.nr; i++) {
		struct kernel_functions functions =
			find_functions(i ? options->operands.items[i].text : "*");

		vec_for_each(function, &functions) {
			__autofree char *address = xasprintf("%#llx", function->symbol->address);

			listing_begin_row(listing);
			listing_add_text(listing, "name", function->label);
			listing_add_text(listing, "address", address);
			listing_add_text(listing, "module", function->symbol->module);
			listing_end_row(listing);
		}
		kernel_functions_free(&functions);
	}
}
