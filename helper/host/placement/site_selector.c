// SPDX-License-Identifier: GPL-2.0
/* Turns locations into positions in a function's code, and those into actions. */
#include <stdarg.h>

#include "host/cfg/path_search.h"
#include "host/dwarf/function.h"
#include "host/elf/symbols.h"
#include "host/placement/call_sites.h"
#include "host/placement/edge_sites.h"
#include "host/placement/inline_sites.h"
#include "host/placement/line_sites.h"
#include "host/placement/substitute_sites.h"

/* The positions of one location. */
struct resolved_location {
	struct site_selector *selector;
	const struct probe_location *location;
	struct function_info *info;
	position_vec positions;
};

typedef VEC(struct resolved_location) resolved_vec;

const char *format_refusal(const char *format, ...)
{
	static VEC(char *) messages;
	va_list arguments;
	char text[256];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return *vec_add(&messages) = xstrdup(text);
}

struct site_selector *selector_new(struct binary *binary, const struct selector_options *options)
{
	struct site_selector *selector = xcalloc(1, sizeof(*selector));

	selector->binary = binary;
	selector->arch = arch_find(binary->machine);
	selector->options = *options;
	selector->shadow_stack = !options->kernel && binary_has_shadow_stack(binary);
	return selector;
}

bool selector_take_approximate(struct site_selector *selector)
{
	bool approximate = selector->approximate ||
			   selector->hints == (HINT_OWN_LOOP | HINT_ENTRY_IN_UNCERTAIN_LOOP);

	selector->hints = 0;
	selector->approximate = false;
	return approximate;
}

struct function_info *create_function_info(struct site_selector *selector,
					   const struct function *function)
{
	struct function_info_entry *entry = table_get(&selector->function_infos, function->entry);

	if (!entry->info) {
		entry->info = xcalloc(1, sizeof(*entry->info));
		entry->info->function = function;
	}
	return entry->info;
}

struct function_info *get_function_info(struct site_selector *selector,
					const struct function *function)
{
	/* A tail call can lead to another file, so IDs are unique across selectors. */
	static u32 ids;
	struct function_info *info = create_function_info(selector, function);

	if (info->id)
		return info;
	info->id = ++ids;
	/* selector_summarise_functions() may have made its actions. */
	info->entry.action.function = info->id;
	vec_for_each(item, &info->loops)
		item->action.function = info->id;
	vec_for_each(item, &info->returns)
		item->action.function = info->id;
	vec_for_each(tail, &info->tails)
		tail->pending.action.function = info->id;
	return info;
}

void function_info_free_summary(struct function_info *info)
{
	free(info->loops.items);
	free(info->returns.items);
	free(info->tails.items);
}

void function_info_unload(struct function_info *info)
{
	if (info->cfg)
		cfg_free(info->cfg);
	free(info->cfg);
	source_map_free(info->source_map);
	loops_free(info->natural_loops);
	info->cfg = NULL;
	info->source_map = NULL;
	info->natural_loops = NULL;
}

const char *function_info_load(struct site_selector *selector, struct function_info *info)
{
	if (info->cfg || info->error)
		return info->error;
	info->cfg = xcalloc(1, sizeof(*info->cfg));
	info->error = cfg_build(info->cfg, selector->binary, info->function);
	if (info->error)
		function_info_unload(info);
	return info->error;
}

/* For a location inside the function. */
static const char *load_for_location(struct site_selector *selector, struct function_info *info,
				     const struct probe_location *location)
{
	if (!info->cfg && !function_info_load(selector, info))
		frame_mark_spills(info->cfg);
	if (info->cfg && !info->source_map && location->ranges.nr) {
		info->source_map = source_map_build(info->cfg);
		info->natural_loops = loops_build(info->cfg);
	}
	return info->error;
}

static bool needs_frame(const struct probestat_action *action)
{
	return action->kind != PROBESTAT_ACTION_POINT && !(action->flags & PROBESTAT_ACTION_THREAD);
}

u32 get_site_rules(const struct probe_location *location, const struct position *pos)
{
	return (location && location->variables && !pos->no_variables ? SITE_KEEP_REGISTERS : 0) |
	       (pos->join ? SITE_SINGLE : 0);
}

const char *select_position_sites(struct site_selector *selector, struct function_info *info,
				  struct position pos, struct site_action item,
				  const struct probe_location *location)
{
	u32 rules = get_site_rules(location, &pos);
	size_t next = selector->pending.nr;
	const char *error;

	item.action.function = item.action.function ?: info->id;
	item.action.frame_reg = NO_REG;
	if (location && location->instance_index <= UINT16_MAX)
		item.action.distance = location->instance_index;
	if (pos.insn->branch == BRANCH_RETURN && item.action.adjust)
		rules |= SITE_NO_LATER;
	error = choose_sites(selector, info->cfg, pos, item, rules, &selector->pending);

	for (; !error && next < selector->pending.nr; next++) {
		struct site_action *added = &selector->pending.items[next];

		if (added->action.frame_reg == NO_REG && needs_frame(&added->action))
			error = format_refusal(
				"the frame at %#llx is not known; build with -fasynchronous-unwind-tables",
				added->address);
		else if (rules & SITE_KEEP_REGISTERS)
			added->action.fetch = selector->options.fetch(location->context,
								      item.action.probe,
								      added->address);
	}
	return error;
}

static u64 get_location_address(const struct probe_location *location)
{
	return location->address ?: location->ranges.nr ? location->ranges.items->start : 0;
}

static struct function_info *find_function_info(struct site_selector *selector,
						const struct probe_location *location)
{
	const struct function *function =
		location->function ?:
			binary_find_function(selector->binary, get_location_address(location));

	return function ? get_function_info(selector, function) : NULL;
}

static const char *explain_no_function(const struct probe_location *location)
{
	return format_refusal(
		"no function contains %#llx, so its instruction boundaries are unknown",
		get_location_address(location));
}

static const char *explain_bad_address(const struct cfg *cfg, u64 address)
{
	const struct insn *next = cfg_find_insn_from(cfg, address);

	if (next > cfg->insns.items && insn_get_end(next - 1) > address)
		return format_refusal(
			"%#llx is not on an instruction boundary; the nearest are %#llx and %#llx",
			address, next[-1].address, insn_get_end(next - 1));
	return format_refusal(
		"%#llx is padding, data or unreachable code; give the address of a reachable instruction",
		address);
}

/* The kernel is built with a jump to this in place of each ret, and patches it at boot. */
static bool returns_by_thunk(const struct cfg *cfg, const struct cfg_exit *exit)
{
	const struct symbol *symbol = binary_lookup_symbol(cfg->binary, "__x86_return_thunk");

	return symbol && symbol->address == exit->target;
}

static const char *find_positions(struct resolved_location *resolved)
{
	const struct probe_location *location = resolved->location;
	position_vec *out = &resolved->positions;
	const struct insn *insn;
	const struct cfg *cfg;
	const char *error;

	resolved->info = find_function_info(resolved->selector, location);
	if (!resolved->info)
		return explain_no_function(location);
	error = load_for_location(resolved->selector, resolved->info, location);
	if (error)
		return error;
	cfg = resolved->info->cfg;

	switch (location->kind) {
	case LOCATION_ENTRY:
		vec_add(out)->insn = cfg_find_insn(cfg, cfg->function->entry);
		break;
	case LOCATION_RETURN:
		vec_for_each(exit, &cfg->exits) {
			struct position pos = get_exit_position(exit);

			pos.no_variables = exit->kind != EXIT_RETURN &&
					   !returns_by_thunk(cfg, exit);
			*vec_add(out) = pos;
		}
		break;
	case LOCATION_ADDRESS:
	case LOCATION_MARKER:
		insn = cfg_find_insn(cfg, location->address);
		if (!insn)
			return explain_bad_address(cfg, location->address);
		vec_add(out)->insn = insn;
		break;
	case LOCATION_LINE:
		resolved->selector->approximate |= !find_line_positions(resolved->info, location,
									out);
		break;
	case LOCATION_INLINE:
	case LOCATION_INLINE_END:
		return find_inline_positions(resolved->selector, resolved->info, location, out);
	}
	return NULL;
}

/* Go runs a function's first line again after growing the stack. */
static bool counts_calls(const struct resolved_location *resolved, const struct position *pos)
{
	const struct function *function = resolved->info->function;

	return pos->insn->address == function->entry && !resolved->selector->options.kernel &&
	       (resolved->location->kind == LOCATION_ENTRY ||
		(resolved->location->kind == LOCATION_LINE && function->go));
}

static const char *select_resolved_sites(const struct resolved_location *resolved, u32 probe,
					 u8 kind, u16 flags)
{
	const struct probe_location *location = resolved->location;
	struct site_selector *selector = resolved->selector;
	const char *error = NULL;

	vec_for_each(pos, &resolved->positions) {
		struct site_action item = {
			.action = { .kind = kind, .flags = flags, .probe = probe }
		};
		bool is_entry = counts_calls(resolved, pos);

		item.semaphore = location->semaphore;
		item.action.function = pos->join;
		item.action.copy = kind == PROBESTAT_ACTION_POINT ? pos->copy : 0;
		if (is_entry)
			error = select_loop_sites(selector, probe, resolved->info);
		if ((is_entry && resolved->info->loops.nr) || pos->join)
			item.action.flags |= PROBESTAT_ACTION_AT_ENTRY;
		if (pos->returned && !selector->options.kernel) {
			item.action.adjust = 1;
			item.action.flags |= PROBESTAT_ACTION_BRANCH;
		}
		if (!error)
			error = select_position_sites(selector, resolved->info, *pos, item,
						      kind == PROBESTAT_ACTION_END ? NULL :
										     location);
		if (error)
			break;
	}
	return error;
}

const char *select_span_sites(struct site_selector *selector, u32 probe,
			      const struct probe_location *location)
{
	struct function_info *info = find_function_info(selector, location);

	if (!info)
		return explain_no_function(location);
	if (location->kind == LOCATION_ENTRY)
		return select_call_sites(selector, probe, info, location);
	return load_for_location(selector, info, location) ?:
		       select_inline_sites(selector, probe, info, location);
}

const char *select_point_sites(struct site_selector *selector, u32 probe,
			       const struct probe_location *location)
{
	struct resolved_location resolved = { .selector = selector, .location = location };
	const char *error = find_positions(&resolved);

	/* It may return from another function, so the module has to follow the call there. */
	if (!error && location->kind == LOCATION_RETURN && !selector->options.kernel &&
	    (location->split ||
	     vec_find(exit, &resolved.info->cfg->exits, exit->kind != EXIT_RETURN))) {
		error = select_call_sites(selector, probe, resolved.info, location);
	} else if (!error) {
		resolve_edge_positions(selector, probe, resolved.info, location,
				       &resolved.positions);
		error = select_resolved_sites(&resolved, probe, PROBESTAT_ACTION_POINT, 0);
	}
	free(resolved.positions.items);
	return error;
}

static const char *resolve_range_end(const struct range_end *end, resolved_vec *all)
{
	const char *error = NULL;

	if (end->selector->options.kernel)
		return "only points can be probed in the kernel";
	for (size_t i = 0; i < end->locations.nr && !error; i++) {
		struct resolved_location *resolved = vec_add(all);

		resolved->selector = end->selector;
		resolved->location = &end->locations.items[i];
		error = find_positions(resolved);
	}
	return error;
}

/* Whether control can go from @from to @to without leaving the frame. */
static bool reaches_location(const struct resolved_location *from,
			     const struct resolved_location *to)
{
	if (from->info != to->info || from->location->kind == LOCATION_RETURN ||
	    to->location->kind == LOCATION_ENTRY)
		return false;
	vec_for_each(start, &from->positions)
		vec_for_each(end, &to->positions)
			if ((to->location->kind == LOCATION_RETURN && start->insn == end->insn) ||
			    cfg_reaches(from->info->cfg, start->insn, end->insn))
				return true;
	return false;
}

static bool stays_in_frame(const resolved_vec *starts, const resolved_vec *ends)
{
	if (vec_find(end, ends, !vec_find(start, starts, start->info == end->info)) ||
	    vec_find(start, starts, !vec_find(end, ends, start->info == end->info)))
		return false;
	/* NOLINTNEXTLINE(*.NullPointerArithm): a vector with elements has items */
	return vec_find(start, starts, vec_find(end, ends, reaches_location(start, end)));
}

static void free_resolved(resolved_vec *all)
{
	vec_for_each(resolved, all)
		free(resolved->positions.items);
	free(all->items);
}

const char *select_range_sites(u32 probe, const struct range_end *from, const struct range_end *to)
{
	resolved_vec starts = {}, ends = {};
	const char *error = resolve_range_end(from, &starts) ?: resolve_range_end(to, &ends);
	bool local = !error && stays_in_frame(&starts, &ends);
	u16 flags = local ? 0 : PROBESTAT_ACTION_THREAD;

	vec_for_each(start, &starts) {
		if (!error)
			error = select_resolved_sites(start, probe, PROBESTAT_ACTION_BEGIN, flags);
		if (!error && local)
			error = select_exit_sites(start->selector, probe, start->info, NULL);
	}
	vec_for_each(end, &ends)
		if (!error)
			error = select_resolved_sites(end, probe, PROBESTAT_ACTION_END, flags);
	free_resolved(&starts);
	free_resolved(&ends);
	return error;
}
