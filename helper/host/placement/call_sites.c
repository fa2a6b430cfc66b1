// SPDX-License-Identifier: GPL-2.0
/* A call is measured from its function's entry to the instructions that leave the function. */
#include "host/cfg/cold_parts.h"
#include "host/cfg/stub.h"
#include "host/dwarf/function.h"
#include "host/placement/call_sites.h"
#include "host/placement/substitute_sites.h"

/*
 * Uprobes on a callee's exits fire for all of its callers.  Beyond these limits it is cheaper for
 * the module to register a return site.
 */
#define MAX_CALLEES 8
#define MAX_CALLEE_EXITS 16

struct callee_set {
	struct function_info *items[MAX_CALLEES];
	size_t nr;
	bool needs_return_site; /* a tail call in one of @items needs a return site */
};

static struct site_action make_action(const struct function_info *info,
				      enum probestat_action_kind kind, struct frame frame)
{
	struct site_action item = { .action = { .kind = kind, .function = info->id } };

	if (frame.reg == NO_REG)
		item.action.frame_reg = NO_REG;
	else
		action_set_frame(&item.action, frame);
	return item;
}

static u16 get_exit_condition(const struct cfg_exit *exit)
{
	if (!(exit->insn->flags & INSN_CONDITIONAL))
		return 0;
	return exit->kind == EXIT_FALLTHROUGH ? PROBESTAT_ACTION_IF_NOT_TAKEN :
						PROBESTAT_ACTION_IF_TAKEN;
}

struct position get_exit_position(const struct cfg_exit *exit)
{
	return (struct position){ .insn = exit->insn,
				  .when = get_exit_condition(exit),
				  .returned = exit->insn->branch == BRANCH_RETURN,
				  .no_variables = true };
}

/* The frame at @exit.  A return, or a jump through the stack, pops the frame as it runs. */
static struct frame get_exit_frame(struct cfg *cfg, const struct cfg_exit *exit)
{
	const struct insn *insn = exit->insn;
	struct frame frame = get_entry_frame(cfg->arch);

	if (exit->kind == EXIT_FALLTHROUGH ||
	    (cfg->arch->return_pops_frame && insn->writes & REG_BIT(cfg->arch->sp)))
		return cfg_get_frame(cfg, insn);
	if (exit->kind == EXIT_JUMP && insn->branch == BRANCH_RETURN)
		frame.offset += cfg->arch->entry_cfa;
	if (insn->stack) {
		frame.offset += insn->stack;
		frame.return_location = RETURN_SAVED;
		frame.return_offset = -(s32)cfg->binary->address_size;
	}
	return frame;
}

static const char *find_exit(struct site_selector *selector, struct function_info *info,
			     const struct cfg_exit *exit)
{
	struct position pos = { .insn = exit->insn, .when = get_exit_condition(exit) };
	bool returns = exit->kind == EXIT_RETURN;
	struct site_action item =
		make_action(info, returns ? PROBESTAT_ACTION_RETURN : PROBESTAT_ACTION_TAIL,
			    get_exit_frame(info->cfg, exit));
	site_action_vec sites = {};
	const char *error;

	if (returns) {
		item.action.adjust = 1;
		item.action.flags |= PROBESTAT_ACTION_BRANCH;
		if (exit->insn->address == info->function->entry)
			item.site_flags = PROBESTAT_SITE_NO_EMULATE;
		error = choose_sites(selector, info->cfg, pos, item,
				     SITE_NO_LATER | SITE_KEEP_RESULTS, &info->returns);
		if (!error)
			return NULL;
		info->result_error = error;
		return choose_sites(selector, info->cfg, pos, item, SITE_NO_LATER, &info->returns);
	}
	error = choose_sites(selector, info->cfg, pos, item, SITE_NO_LATER | SITE_SINGLE, &sites);
	if (!error && exit->insn->flags & INSN_RETPOLINE &&
	    sites.items[0].address == exit->insn->address) {
		sites.items[0].action.flags |= PROBESTAT_ACTION_TARGET_REG;
		sites.items[0].action.distance = exit->insn->operand.base;
	}
	if (!error)
		*vec_add(&info->tails) = (struct tail_call){
			.pending = sites.items[0],
			.target = exit->target,
			.slot = stub_get_got_slot(selector->binary,
						  exit->target ?: exit->insn->address),
		};
	free(sites.items);
	return error;
}

static const char *find_entry(struct site_selector *selector, struct function_info *info)
{
	struct cfg *cfg = info->cfg;
	const struct insn *first = cfg_find_insn(cfg, info->function->entry), *from;
	struct frame frame = get_entry_frame(cfg->arch);
	site_action_vec sites = {};
	const char *error;

	cfg_for_each_predecessor(from, cfg, first) {
		struct position pos = { .insn = from };

		if (from->flags & INSN_INDIRECT)
			continue;
		if (from->flags & INSN_CONDITIONAL)
			pos.when = PROBESTAT_ACTION_IF_TAKEN;
		error = choose_sites(selector, cfg, pos,
				     make_action(info, PROBESTAT_ACTION_LOOP, frame),
				     SITE_NO_LATER | SITE_SINGLE, &info->loops);
		if (error)
			return error;
	}

	error = choose_sites(selector, cfg, (struct position){ .insn = first },
			     make_action(info, PROBESTAT_ACTION_ENTER, frame), SITE_SINGLE, &sites);
	if (!error) {
		info->entry = sites.items[0];
		info->entry.action.distance = first->address - info->entry.address;
		site_find_shortcut(selector, cfg, &info->entry);
	}
	free(sites.items);
	return error;
}

/* Whether it has no call, no loop, nothing that could raise a signal, and one return address. */
static bool is_straight_line(const struct cfg *cfg)
{
	vec_for_each(insn, &cfg->insns) {
		const struct insn_operand *operand = &insn->operand;

		if (insn->branch == BRANCH_CALL || insn->branch == BRANCH_TRAP ||
		    insn->flags & (INSN_STORES | INSN_EFFECTS) ||
		    insn->writes & REG_BIT(cfg->arch->link) ||
		    (insn->target <= insn->address && cfg_find_insn(cfg, insn->target)))
			return false;
		if (insn->flags & (INSN_LOADS | INSN_INDIRECT) &&
		    (operand->index != NO_REG ||
		     (operand->base != NO_REG && operand->base != cfg->arch->sp)))
			return false;
	}
	return true;
}

/* Caches the sites of a call in @info, so that the CFG can be freed. */
void function_info_summarise(struct site_selector *selector, struct function_info *info)
{
	bool was_loaded = info->cfg;

	if (info->summarised)
		return;
	info->summarised = true;
	info->entry_error = function_info_load(selector, info);
	info->exit_error = info->entry_error;
	if (info->entry_error)
		return;
	info->entry_error = find_entry(selector, info);
	info->noreturn = !info->cfg->exits.nr && !info->cfg->has_unknown_targets;
	info->wrapper = !info->entry_error && !info->entry.action.adjust && !info->entry.shortcut &&
			is_straight_line(info->cfg);
	vec_for_each(exit, &info->cfg->exits)
		if (!info->exit_error)
			info->exit_error = find_exit(selector, info, exit);
	if (!was_loaded)
		function_info_unload(info);
}

static void add_action(struct site_selector *selector, u32 probe, const struct site_action *item)
{
	struct site_action *copy = vec_add(&selector->pending);

	*copy = *item;
	copy->action.probe = probe;
}

/* The function that a tail call goes straight to, or NULL. */
static struct function_info *find_direct_callee(struct site_selector *selector,
						const struct tail_call *tail)
{
	const struct function *callee;
	struct function_info *info;

	if (!tail->target || tail->slot || selector->options.independent_probes)
		return NULL;
	callee = binary_find_function(selector->binary, tail->target);
	if (!callee || callee->entry != tail->target)
		return NULL;
	info = get_function_info(selector, callee);
	function_info_summarise(selector, info);
	return info->exit_error || info->result_error ? NULL : info;
}

static bool has_callee(const struct callee_set *callees, const struct function_info *callee)
{
	for (size_t i = 0; i < callees->nr; i++)
		if (callees->items[i] == callee)
			return true;
	return false;
}

/*
 * Collects the functions that @tail reaches by direct tail calls, or returns false if it needs a
 * return site.  The result depends only on @tail, so every probe has the same action there.
 */
static bool find_callees(struct site_selector *selector, const struct tail_call *tail,
			 struct callee_set *callees)
{
	struct function_info *callee = find_direct_callee(selector, tail);
	size_t exits = 0;

	*callees = (struct callee_set){ { callee }, 1, false };
	if (!callee)
		return false;
	for (size_t i = 0; i < callees->nr; i++) {
		exits += callees->items[i]->returns.nr + callees->items[i]->tails.nr;
		if (exits > MAX_CALLEE_EXITS)
			return false;
		vec_for_each(next, &callees->items[i]->tails) {
			callee = find_direct_callee(selector, next);
			callees->needs_return_site |= !callee;
			if (!callee || has_callee(callees, callee))
				continue;
			if (callees->nr == MAX_CALLEES)
				return false;
			callees->items[callees->nr++] = callee;
		}
	}
	return true;
}

/*
 * When a chain of tail calls comes to a function that is in it already, the module needs the jump's
 * target to tell that from a new call.  It has no other use for the target of a direct jump.
 */
static bool may_reenter(struct site_selector *selector, const struct function_info *info,
			const struct tail_call *tail)
{
	struct callee_set callees;

	return !find_callees(selector, tail, &callees) || callees.needs_return_site ||
	       has_callee(&callees, info);
}

/* A TAIL reads no counter, so it can share the entry's trap if it needs nothing from the jump. */
static bool can_be_at_entry(struct site_selector *selector, const struct function_info *info,
			    const struct tail_call *tail)
{
	if (!info->wrapper || tail->pending.address == info->entry.address)
		return false;
	if (tail->slot)
		return info->tails.nr == 1 && !info->returns.nr;
	return !may_reenter(selector, info, tail);
}

/* @spans_open says that the spans of @probe are all open by the entry of @info. */
static void add_tail(struct site_selector *selector, u32 probe, const struct function_info *info,
		     const struct tail_call *tail, bool needs_return_site, bool spans_open)
{
	struct site_action item = tail->pending;
	s64 distance;

	if (spans_open && can_be_at_entry(selector, info, tail)) {
		item = make_action(info, PROBESTAT_ACTION_TAIL, get_entry_frame(selector->arch));
		item.address = info->entry.address;
	}
	if (needs_return_site)
		item.action.flags |= PROBESTAT_ACTION_LAND;
	distance = tail->slot - item.address;
	if (tail->slot && distance == (s32)distance) {
		item.action.flags |= PROBESTAT_ACTION_SLOT;
		item.action.distance = distance;
	}
	add_action(selector, probe, &item);
}

static void select_tail_sites(struct site_selector *selector, u32 probe,
			      const struct function_info *info, const struct tail_call *tail,
			      bool spans_open)
{
	struct callee_set callees;
	bool follow = find_callees(selector, tail, &callees);

	add_tail(selector, probe, info, tail, !follow, spans_open);
	for (size_t i = 0; follow && i < callees.nr; i++) {
		const struct function_info *callee = callees.items[i];

		vec_for_each(item, &callee->returns)
			add_action(selector, probe, item);
		vec_for_each(next, &callee->tails)
			if (may_reenter(selector, callee, next))
				add_tail(selector, probe, callee, next,
					 !find_direct_callee(selector, next), true);
	}
}

/* Whether @item, which may have been moved, is for @insn. */
static bool is_site_for(const struct function_info *info, const struct site_action *item,
			const struct insn *insn)
{
	const struct insn *site;

	if (!insn)
		return true;
	site = cfg_find_insn(info->cfg, item->address);
	return cfg_get_block(info->cfg, site) == cfg_get_block(info->cfg, insn) ||
	       item->action.adjust > 1;
}

static const char *add_exits(struct site_selector *selector, u32 probe, struct function_info *info,
			     const struct insn *only, bool spans_open)
{
	function_info_summarise(selector, info);
	if (info->exit_error)
		return info->exit_error;
	vec_for_each(item, &info->returns)
		if (is_site_for(info, item, only))
			add_action(selector, probe, item);
	vec_for_each(tail, &info->tails)
		if (is_site_for(info, &tail->pending, only))
			select_tail_sites(selector, probe, info, tail, spans_open);
	return NULL;
}

const char *select_exit_sites(struct site_selector *selector, u32 probe, struct function_info *info,
			      const struct insn *only)
{
	return add_exits(selector, probe, info, only, false);
}

const char *select_loop_sites(struct site_selector *selector, u32 probe, struct function_info *info)
{
	function_info_summarise(selector, info);
	if (info->entry_error)
		return info->entry_error;
	vec_for_each(item, &info->loops)
		add_action(selector, probe, item);
	return NULL;
}

const char *select_call_sites(struct site_selector *selector, u32 probe, struct function_info *info,
			      const struct probe_location *location)
{
	struct site_action entry;
	const char *error;

	error = info->is_callable ? NULL : explain_not_callable(selector->binary, info->function);
	error = error ?: select_loop_sites(selector, probe, info);
	error = error ?: add_exits(selector, probe, info, NULL, true);
	if (error)
		return error;

	entry = info->entry;
	if (location->piece)
		entry.action.flags |= PROBESTAT_ACTION_PIECE;
	if (location->variables) {
		entry.shortcut = 0;
		entry.action.fetch = selector->options.fetch(location->context, probe,
							     entry.address);
		if (info->result_error && selector->options.needs_result(location->context, probe))
			return format_refusal("%s that has its return value; drop $retval",
					      info->result_error);
	}
	add_action(selector, probe, &entry);
	return NULL;
}
