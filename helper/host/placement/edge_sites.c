// SPDX-License-Identifier: GPL-2.0
/*
 * A point may apply to only some of the edges into an instruction.  If such an edge comes from a
 * call, a memory access or an indirect jump, no earlier site can substitute for it.  The point is
 * then put on the instruction itself, and a LOOP action on each other edge suppresses it.
 */
#include "host/cfg/stub.h"
#include "host/dwarf/function.h"
#include "host/placement/call_sites.h"
#include "host/placement/edge_sites.h"
#include "host/placement/substitute_sites.h"

/* No function has such an ID, so these LOOP actions cannot suppress a call. */
#define JOIN_ID(insn) ((u32)(insn)->address | 1U << 31)

/* The graph has an edge after a call that never returns, as finding those takes time. */
static bool is_noreturn_edge(struct site_selector *selector, const struct cfg *cfg,
			     const struct insn *insn)
{
	const struct insn *first = block_get_first(cfg, cfg_get_block(cfg, insn));
	const struct function *function;
	struct function_info *callee;

	while (insn > first && insn->flags & INSN_PADDING)
		insn--;
	if (insn->branch != BRANCH_CALL || !insn->target || insn->flags & INSN_CONDITIONAL)
		return false;
	if (call_never_returns(selector->binary, insn))
		return true;
	function = binary_find_function(selector->binary, insn->target);
	if (!function || function->entry != insn->target ||
	    stub_get_got_slot(selector->binary, insn->target))
		return false;
	callee = get_function_info(selector, function);
	function_info_summarise(selector, callee);
	return callee->noreturn;
}

bool position_has_site(struct site_selector *selector, struct cfg *cfg, struct position pos,
		       u32 rules)
{
	site_action_vec sites = {};
	const char *error = choose_sites(selector, cfg, pos, (struct site_action){}, rules, &sites);

	free(sites.items);
	return !error;
}

/* False on failure.  A LOOP suppresses all points at @join, so they must have the same edges. */
static bool suppress_other_edges(struct site_selector *selector, u32 probe,
				 struct function_info *info, const position_vec *positions,
				 const struct insn *join)
{
	struct site_action loop = { .action = { .kind = PROBESTAT_ACTION_LOOP,
						.probe = probe,
						.function = JOIN_ID(join) } };
	const struct cfg *cfg = info->cfg;
	const struct insn *from;
	struct join_point *entry;
	u64 edge_hash = 1;

	if (selector->options.kernel || cfg->has_unknown_targets ||
	    cfg_get_block(cfg, join)->flags & (BLOCK_ENTRY | BLOCK_LANDING_PAD | BLOCK_UNREACHABLE))
		return false;
	cfg_for_each_predecessor(from, cfg, join) {
		struct position edge = { .insn = join, .from = from };

		if (vec_find(pos, positions, pos->insn == join && pos->from == from) ||
		    is_noreturn_edge(selector, cfg, from))
			continue;
		if (select_position_sites(selector, info, edge, loop, NULL))
			return false;
		edge_hash = hash_bytes(edge_hash, &from->address, sizeof(from->address));
	}
	entry = table_get(&selector->joins, join->address);
	entry->edge_hash = entry->edge_hash ?: edge_hash;
	return entry->edge_hash == edge_hash;
}

void resolve_edge_positions(struct site_selector *selector, u32 probe, struct function_info *info,
			    const struct probe_location *location, position_vec *positions)
{
	size_t count = 0;

	vec_for_each(pos, positions) {
		const struct insn *join = pos->insn;

		if (!pos->from ||
		    position_has_site(selector, info->cfg, *pos, get_site_rules(location, pos)))
			continue;
		if (is_noreturn_edge(selector, info->cfg, pos->from)) {
			*pos = (struct position){};
		} else if (suppress_other_edges(selector, probe, info, positions, join)) {
			*pos = (struct position){ join, .no_variables = pos->no_variables,
						  .join = JOIN_ID(join), .copy = pos->copy };
			vec_for_each(other, positions)
				if (other->insn == join && other->from)
					*other = (struct position){};
		}
	}
	vec_for_each(pos, positions)
		if (pos->insn)
			positions->items[count++] = *pos;
	positions->nr = count;
}
