// SPDX-License-Identifier: GPL-2.0
#include "host/cfg/callee.h"
#include "host/cfg/cfg.h"
#include "host/dwarf/function.h"
#include "host/dwarf/units.h"
#include "host/elf/symbols.h"
#include "host/resolve/describe.h"
#include "host/resolve/files.h"
#include "host/resolve/tail_frames.h"

/* Past this many functions, the chain is taken to be ambiguous.  That also ends a cycle. */
#define MAX_SEARCHED_FUNCTIONS 32

struct chain_search {
	const struct code_location *callee;
	const struct code_location *caller;
	struct binary *target_binary;
	const struct function *target;
	size_t function_count;
	bool is_ambiguous;
	/* The jumps that reach @target, innermost first. */
	VEC(struct code_location) jumps;
};

/* The function @name if it is in the binary of the target, or NULL. */
static const struct function *find_export(const struct chain_search *search, const char *name)
{
	const struct symbol *symbol = NULL;

	do
		symbol = binary_next_symbol(search->target_binary, name, symbol);
	while (symbol && (!symbol->global || symbol->old_version));
	return symbol ? binary_find_function(search->target_binary, symbol->address) : NULL;
}

/* Returns whether the call or jump @insn to @address can reach the target by tail calls. */
static bool follow_branch(struct chain_search *search, struct binary *binary,
			  const struct insn *insn, u64 address)
{
	struct callee callee = callee_find(binary, insn, address);
	struct cfg cfg = {};
	bool reaches = false;

	if (callee.import_name) {
		binary = search->target_binary;
		callee.function = find_export(search, callee.import_name);
		if (!callee.function)
			return false;
	}
	if (callee.function == search->target)
		return true;
	if (!callee.function || ++search->function_count > MAX_SEARCHED_FUNCTIONS ||
	    !binary_find_instance(binary, callee.function->entry) ||
	    cfg_build(&cfg, binary, callee.function))
		search->is_ambiguous = true;

	vec_for_each(exit, &cfg.exits) {
		struct code_location jump = { .fd = binary->fd, .instance = INNERMOST_INSTANCE };

		if (search->is_ambiguous || exit->kind == EXIT_RETURN ||
		    !follow_branch(search, binary, exit->insn, exit->target))
			continue;
		if (reaches ||
		    !binary_address_to_offset(binary, insn_get_end(exit->insn) - 1, &jump.offset))
			search->is_ambiguous = true;
		reaches = true;
		*vec_add(&search->jumps) = jump;
	}
	cfg_free(&cfg);
	return reaches;
}

/* Returns the binary of @location, and sets *@address; or returns NULL. */
static struct binary *find_address(const struct code_location *location, u64 *address)
{
	struct binary *binary = location->fd >= 0 ? get_binary_by_fd(location->fd) : NULL;

	if (!binary || !arch_find(binary->machine) || binary_is_modified(binary) ||
	    !binary_offset_to_address(binary, location->offset, address))
		return NULL;
	return binary;
}

static void search_chain(void *context)
{
	struct chain_search *search = context;
	struct binary *binary;
	struct insn call;
	u64 address;

	search->target_binary = find_address(search->callee, &address);
	if (!search->target_binary)
		return;
	search->target = binary_find_function(search->target_binary, address);
	binary = find_address(search->caller, &address);
	if (search->target && binary && callee_decode_call(binary, address + 1, &call))
		follow_branch(search, binary, &call, call.target);
}

void describe_tail_calls(struct stack *stack, const struct code_location *callee,
			 const struct code_location *caller)
{
	struct chain_search search = { .callee = callee, .caller = caller };

	/* A damaged file must not abort the report. */
	if (try_call(search_chain, &search) && !search.is_ambiguous) {
		vec_for_each(jump, &search.jumps)
			describe_location(stack, jump);
	}
	free(search.jumps.items);
}
