// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "runtime/kernel/sites.h"

struct plan_file *plan_find_kernel_functions(const struct plan *plan)
{
	return vec_find(file, &plan->files, file->by_address);
}

bool plan_is_all_in_kernel(const struct plan *plan)
{
	return plan_find_kernel_functions(plan) && !vec_find(file, &plan->files, !file->kernel);
}

/* Probes that share an address, such as those of aliases, share a site. */
static void add_action(struct plan *plan, u64 address, const struct probestat_action *action)
{
	struct plan_file *file = plan_find_kernel_functions(plan);
	struct probestat_action *slot;
	struct probestat_site *site;
	size_t index = 0;

	if (!file) {
		file = vec_add(&plan->files);
		file->path = xstrdup("[kernel]");
		file->fd = -1;
		file->kernel = true;
		file->by_address = true;
	}
	site = vec_find(site, &file->sites, (index += site->nr_actions, site->offset == address));
	site = site ?: vec_add(&file->sites);
	if (file->sites.nr > PROBESTAT_MAX_FUNCTIONS)
		die("there are more than %d kernel functions; use a narrower glob",
		    PROBESTAT_MAX_FUNCTIONS);
	site->offset = address;
	site->nr_actions++;
	vec_add(&file->actions);
	slot = &file->actions.items[index];
	memmove(slot + 1, slot, (file->actions.nr - 1 - index) * sizeof(*slot));
	*slot = *action;
}

static bool has_probe(const struct plan *plan, size_t probe_count, const char *name)
{
	for (size_t i = 0; i < probe_count; i++)
		if (plan->probes.items[i].kernel_symbol &&
		    !strcmp(plan->probes.items[i].name, name))
			return true;
	return false;
}

/* Whether an earlier one of @functions has the address of @function. */
static bool is_alias(const struct kernel_functions *functions,
		     const struct kernel_function *function)
{
	return vec_find(other, functions, other->symbol->address == function->symbol->address) !=
	       function;
}

void plan_add_kernel_functions(struct plan *plan, const struct kernel_functions *functions,
			       bool has_variables, kernel_fetcher *fetch, void *context)
{
	size_t earlier_count = has_variables ? 0 : plan->probes.nr;

	vec_for_each(function, functions) {
		const struct kernel_symbol *symbol = function->symbol;
		struct probestat_action action = {
			.kind = PROBESTAT_ACTION_ENTER,
			.probe = plan->probes.nr,
		};
		struct plan_probe *probe;

		if (has_probe(plan, earlier_count, function->label) ||
		    (functions->is_glob && is_alias(functions, function)))
			continue;
		probe = vec_add(&plan->probes);
		probe->name = xstrdup(function->label);
		probe->kernel_symbol = xasprintf("%s@%s#%u", symbol->name, symbol->module,
						 function->ordinal);
		probe->required = !functions->is_glob;
		if (functions->kind == KERNEL_ENTRY) {
			probe->def.kind = PROBESTAT_PROBE_POINT;
			action.kind = PROBESTAT_ACTION_POINT;
		}
		action.fetch = fetch(context, function);
		/* It has the variables of a span, and is recorded when the call ends. */
		if (functions->kind == KERNEL_RETURN)
			probe->def.kind = PROBESTAT_PROBE_POINT;
		add_action(plan, symbol->address, &action);
	}
}

void plan_bind_kernel_sites(struct plan *plan)
{
	struct plan_file *file = plan_find_kernel_functions(plan);
	size_t index = 0;

	if (!file)
		return;
	vec_for_each(site, &file->sites) {
		const char *text =
			plan->probes.items[file->actions.items[index].probe].kernel_symbol;
		struct kernel_functions found = kernel_functions_find(kallsyms_get_symbols(), text);

		if (!found.nr)
			die_missing_kernel_function(kallsyms_get_symbols(), text);
		site->offset = found.items->symbol->address;
		index += site->nr_actions;
		kernel_functions_free(&found);
	}
}

const char *describe_kernel_refusal(u32 error)
{
	switch (error) {
	case EINVAL:
		return "it is on the kprobe blacklist, or was freed after its initialisation";
	case EOPNOTSUPP:
		return "it is notrace code, in which a return probe is unsafe";
	case EDEADLK:
		return "the probes' own handlers need it";
	case ENOENT:
		return "its module was unloaded";
	default:
		return strerror(error);
	}
}
