// SPDX-License-Identifier: GPL-2.0
/*
 * GCC keeps one of several identical tails, and DWARF gives it to one inlined instance.  The others
 * lead into it.  So does a call that is followed by another, which must not be taken for that.
 */
#include <dwarf.h>

#include "host/dwarf/die.h"
#include "host/placement/merged_tails.h"

static const void *get_abstract_origin(struct function_instance *instance)
{
	Dwarf_Die origin;

	return die_follow_reference(&instance->die, DW_AT_abstract_origin, &origin) ? origin.addr :
										      NULL;
}

static bool contains_insn(const struct function_instance *instance, const struct insn *insn)
{
	return ranges_contain(&instance->ranges, insn->address);
}

/* The other instance of @instance's function that has @insn, or NULL. */
static struct function_instance *find_other_instance(struct function_instance *instance,
						     const struct insn *insn)
{
	struct function_instance *other = instance_get_root(instance);

	if (contains_insn(instance, insn))
		return NULL;
	while ((other = instance_find_child(other, insn->address)))
		if ((instance < other || instance >= other + other->subtree_size) &&
		    get_abstract_origin(other) == get_abstract_origin(instance))
			return other;
	return NULL;
}

/* Whether @to can follow @from in the same iteration of every loop. */
static bool reaches_forward(const struct cfg *cfg, const struct insn *from, const struct insn *to)
{
	__autofree bool *reached = xcalloc(cfg->blocks.nr, sizeof(*reached));
	u32 first = cfg_get_block(cfg, from)->rpo_index, last = cfg_get_block(cfg, to)->rpo_index;
	const struct insn *next;

	reached[first] = true;
	for (u32 rpo_index = first; rpo_index < last; rpo_index++) {
		const struct insn *end = block_get_last(cfg,
							&cfg->blocks.items[cfg->rpo[rpo_index]]);

		if (reached[rpo_index])
			cfg_for_each_successor(next, cfg, end)
				reached[cfg_get_block(cfg, next)->rpo_index] = true;
	}
	return first <= last && reached[last];
}

/* A merged tail is on one of two paths.  Without an entry_pc, it can be all that @owner has. */
static bool are_alternatives(const struct cfg *cfg, struct function_instance *source,
			     struct function_instance *owner, const struct insn *tail)
{
	const struct insn *source_entry = cfg_find_insn(cfg, instance_get_entry(source));
	const struct insn *owner_entry = cfg_find_insn(cfg, instance_get_entry(owner));

	if (!source_entry || !owner_entry || !dwarf_hasattr(&source->die, DW_AT_entry_pc))
		return false;
	if (!dwarf_hasattr(&owner->die, DW_AT_entry_pc))
		return !reaches_forward(cfg, tail, source_entry);
	return !reaches_forward(cfg, source_entry, owner_entry) &&
	       !reaches_forward(cfg, owner_entry, source_entry);
}

/* The first call, store or test that @owner makes in the block from @insn on, or NULL. */
static const struct insn *find_first_effect(const struct cfg *cfg,
					    const struct function_instance *owner,
					    const struct insn *insn)
{
	for (const struct insn *last = block_get_last(cfg, cfg_get_block(cfg, insn)); insn <= last;
	     insn++)
		if (contains_insn(owner, insn) &&
		    (insn->branch == BRANCH_CALL || insn_is_non_spill_store(insn) ||
		     insn->flags & INSN_CONDITIONAL))
			return insn;
	return NULL;
}

/* Whether @instance has its own equivalent of @effect, and so does not share another's. */
static bool has_same_effect(const struct cfg *cfg, const struct function_instance *instance,
			    const struct insn *effect)
{
	const struct insn *insn;
	u32 line = binary_describe_address(cfg->binary, effect->address).line;

	vec_for_each(range, &instance->ranges)
		cfg_for_each_in(insn, cfg, range)
			if (insn->branch == effect->branch &&
			    insn_is_non_spill_store(insn) == insn_is_non_spill_store(effect) &&
			    !((insn->flags ^ effect->flags) & INSN_CONDITIONAL) &&
			    binary_describe_address(cfg->binary, insn->address).line == line)
				return true;
	return false;
}

/*
 * DWARF keeps one entry_pc for an instance that was duplicated, but each duplicate starts with a
 * row that points at the function's name.  Whether one is in @source, or from @tail up to @effect.
 */
static bool has_duplicate_entry(const struct cfg *cfg, struct function_instance *source,
				const struct insn *tail, const struct insn *effect)
{
	struct unit *unit = binary_find_unit(cfg->binary, tail->address);
	int name_line = 0, name_column = 0;
	Dwarf_Lines *rows;
	size_t nr;

	if (!unit || dwarf_getsrclines(&unit->skeleton, &rows, &nr) ||
	    dwarf_decl_line(&source->die, &name_line))
		return true;
	dwarf_decl_column(&source->die, &name_column);
	for (size_t i = 0; i < nr; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		int line, column;
		Dwarf_Addr address;

		if (dwarf_lineno(row, &line) || line != name_line || dwarf_linecol(row, &column) ||
		    column != name_column || dwarf_lineaddr(row, &address) ||
		    address == instance_get_entry(source))
			continue;
		if ((address >= tail->address && address <= effect->address) ||
		    ranges_contain(&source->ranges, address))
			return true;
	}
	return false;
}

static bool is_merged(const struct cfg *cfg, struct function_instance *source,
		      struct function_instance *owner, const struct insn *tail)
{
	const struct insn *effect = find_first_effect(cfg, owner, tail);

	return effect && are_alternatives(cfg, source, owner, tail) &&
	       !has_same_effect(cfg, source, effect) &&
	       !has_duplicate_entry(cfg, source, tail, effect);
}

struct function_instance *find_merged_tail_owner(const struct cfg *cfg,
						 struct function_instance *source,
						 const struct insn *from, const struct insn *to)
{
	struct function_instance *owner = source && contains_insn(source, from) ?
						  find_other_instance(source, to) :
						  NULL;

	return owner && is_merged(cfg, source, owner, to) ? owner : NULL;
}

bool enters_merged_tail(const struct cfg *cfg, struct function_instance *owner,
			const struct insn *from, const struct insn *to)
{
	struct function_instance *source = owner && contains_insn(owner, to) ?
						   find_other_instance(owner, from) :
						   NULL;

	return source && find_merged_tail_owner(cfg, source, from, to) == owner;
}
