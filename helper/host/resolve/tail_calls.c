// SPDX-License-Identifier: GPL-2.0
#include "host/cfg/callee.h"
#include "host/cfg/cfg.h"
#include "host/dwarf/function.h"
#include "host/elf/symbols.h"
#include "host/resolve/files.h"
#include "host/resolve/tail_calls.h"

/* Past this many functions, the chain is taken to be ambiguous. */
#define MAX_SEARCHED_FUNCTIONS 64

/* A function in which hits of a probe begin. */
struct probed_function {
	struct {
		u64 probe;
		u64 function; /* its object's address; 0 in the entry that has only @binary */
	} key;
	struct binary *binary;
};

struct tail_search {
	u32 probe;
	struct binary *probed_binary;
	VEC(struct tail_caller) functions; /* to search, in order; @jump_address selects one exit */
	struct tail_caller found;
	bool ambiguous;
};

/* Of the one plan that a process runs. */
static TABLE(struct probed_function) probed_functions;

static void index_site(struct binary *binary, u64 offset, const struct probestat_action *action)
{
	struct probed_function entry = { .key.probe = action->probe };
	u64 address;

	if ((action->kind != PROBESTAT_ACTION_ENTER && action->kind != PROBESTAT_ACTION_BEGIN &&
	     action->kind != PROBESTAT_ACTION_RESUME && action->kind != PROBESTAT_ACTION_POINT) ||
	    !binary_offset_to_address(binary, offset, &address))
		return;
	table_get(&probed_functions, entry.key)->binary = binary;
	entry.key.function = (uintptr_t)binary_find_function(binary, address);
	table_get(&probed_functions, entry.key)->binary = binary;
}

static void index_plan(const struct plan *plan)
{
	vec_for_each(file, &plan->files) {
		struct binary *binary = file->kernel ? NULL : get_binary_by_fd(file->fd);
		const struct probestat_action *action = file->actions.items;

		vec_for_each(site, &file->sites)
			for (u32 i = 0; binary && i < site->nr_actions; i++)
				index_site(binary, site->offset, action++);
	}
}

static const struct probed_function *find_probed(u32 probe, const struct function *function)
{
	struct probed_function entry = { .key = { probe, (uintptr_t)function } };

	return table_find(&probed_functions, entry.key);
}

/* Returns false if @callee may be the probed function.  Otherwise sets @next to what it is. */
static bool follow_callee(const struct tail_search *search, struct binary *binary,
			  struct callee callee, struct tail_caller *next)
{
	const struct symbol *symbol = NULL;

	*next = (struct tail_caller){ .binary = binary, .function = callee.function };
	if (!callee.import_name)
		return callee.function && !find_probed(search->probe, callee.function);

	*next = (struct tail_caller){ .import_name = callee.import_name };
	binary = search->probed_binary;
	while ((symbol = binary_next_symbol(binary, callee.import_name, symbol))) {
		const struct function *function = binary_find_function(binary, symbol->address);

		if (symbol->type == STT_GNU_IFUNC || !function ||
		    find_probed(search->probe, function))
			return false;
		if (!next->function || !symbol->old_version)
			*next = (struct tail_caller){ .binary = binary, .function = function };
	}
	return true;
}

static void add_function(struct tail_search *search, struct tail_caller next)
{
	if (vec_find(queued, &search->functions,
		     queued->function == next.function && !queued->jump_address))
		return;
	if (search->functions.nr < MAX_SEARCHED_FUNCTIONS)
		*vec_add(&search->functions) = next;
	else
		search->ambiguous = true;
}

static void add_jump(struct tail_search *search, struct tail_caller jump)
{
	if (!search->found.function)
		search->found = jump;
	else if (search->found.function != jump.function)
		search->ambiguous = true;
	else if (search->found.jump_address != jump.jump_address)
		search->found.jump_address = 0;
}

static void search_function(struct tail_search *search, struct tail_caller from)
{
	struct cfg cfg = {};
	struct tail_caller next;
	const struct cfg_exit *only_exit;

	if (cfg_build(&cfg, from.binary, from.function)) {
		search->ambiguous = true;
		return cfg_free(&cfg);
	}
	only_exit = vec_find(exit, &cfg.exits, exit->insn->address == from.jump_address);
	vec_for_each(exit, &cfg.exits) {
		if (exit->kind == EXIT_RETURN || (only_exit && exit->insn != only_exit->insn))
			continue;
		from.jump_address = exit->insn->address;
		if (follow_callee(search, from.binary,
				  callee_find(from.binary, exit->insn, exit->target), &next) &&
		    next.function)
			add_function(search, next);
		else
			add_jump(search, from);
	}
	cfg_free(&cfg);
}

/* Follows the tail calls of @first to those that can lead to the probe. */
static struct tail_caller search_from(struct tail_search *search, struct tail_caller first)
{
	*vec_add(&search->functions) = first;
	for (size_t i = 0; i < search->functions.nr && !search->ambiguous; i++)
		search_function(search, search->functions.items[i]);
	free(search->functions.items);
	return search->ambiguous ? first : search->found;
}

static bool start_search(struct tail_search *search, const struct plan *plan, u32 probe)
{
	const struct probed_function *probed;

	if (!probed_functions.nr)
		index_plan(plan);
	probed = find_probed(probe, NULL);
	*search = (struct tail_search){ .probe = probe,
					.probed_binary = probed ? probed->binary : NULL };
	return probed;
}

struct tail_caller tail_caller_from_return(const struct plan *plan, u32 probe,
					   struct binary *binary, u64 address)
{
	struct tail_search search;
	struct tail_caller first;
	struct insn call;

	if (!arch_find(binary->machine) || !callee_decode_call(binary, address, &call) ||
	    !start_search(&search, plan, probe) ||
	    !follow_callee(&search, binary, callee_find(binary, &call, call.target), &first))
		return (struct tail_caller){};
	return first.function ? search_from(&search, first) : first;
}

struct tail_caller tail_caller_from_jump(const struct plan *plan, u32 probe, struct binary *binary,
					 u64 address)
{
	struct tail_caller first = { .binary = binary,
				     .function = binary_find_function(binary, address),
				     .jump_address = address };
	struct tail_caller found;
	struct tail_search search;

	if (!first.function || !start_search(&search, plan, probe))
		return first;
	found = search_from(&search, first);
	return found.function ? found : first;
}
