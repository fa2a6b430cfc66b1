// SPDX-License-Identifier: GPL-2.0
/*
 * An inlined instance is a set of instructions among its caller's.  Its span begins at the entry,
 * pauses wherever control passes to other code, and ends where no more of the instance can follow.
 * Those actions do nothing unless the span is open, so other paths may share their sites.
 */
#include "host/placement/call_sites.h"
#include "host/placement/edge_sites.h"
#include "host/placement/inline_entries.h"
#include "host/placement/inline_sites.h"

/* Returns a new, nonzero value for probestat_action.copy. */
static u32 allocate_instance_id(void)
{
	static u32 last_id;

	return ++last_id;
}

static bool has_foreign_edges(const struct inline_analysis *ctx, const struct insn *start)
{
	return find_predecessor(from, ctx->cfg, start,
				inline_is_edge_from_other_instance(ctx, from, start));
}

struct span_builder {
	struct site_selector *selector;
	struct function_info *info;
	const struct probe_location *location;
	struct inline_analysis ctx;
	struct site_action item;
	const char *error;
};

static void add_action(struct span_builder *builder, struct position pos, u8 kind, u16 flags)
{
	bool starts = kind == PROBESTAT_ACTION_BEGIN || flags & PROBESTAT_ACTION_OR_BEGIN;
	const struct inline_entry *entry = starts ? inline_get_entry(&builder->ctx, pos.insn) :
						    NULL;
	struct site_action item = builder->item;

	item.action.kind = kind;
	item.action.flags = flags;
	if (entry)
		item.action.adjust = -entry->skipped;
	if (kind == PROBESTAT_ACTION_BEGIN || kind == PROBESTAT_ACTION_RESUME)
		item.action.flags |= PROBESTAT_ACTION_INLINE;
	if (!builder->error)
		builder->error = select_position_sites(builder->selector, builder->info, pos, item,
						       starts ? builder->location : NULL);
}

static bool can_exclude_foreign_edges(struct span_builder *builder, const struct insn *start)
{
	const struct inline_analysis *ctx = &builder->ctx;
	const struct insn *from;

	cfg_for_each_predecessor(from, ctx->cfg, start) {
		struct position edge = { .insn = start, .from = from };

		if (!inline_is_edge_from_other_instance(ctx, from, start) &&
		    !position_has_site(builder->selector, builder->info->cfg, edge,
				       get_site_rules(builder->location, &edge)))
			return false;
	}
	return true;
}

/* A call that began in another instance does not begin again at @start. */
static void add_begin(struct span_builder *builder, const struct insn *start, u8 kind, u16 flags)
{
	struct inline_analysis *ctx = &builder->ctx;
	bool foreign = has_foreign_edges(ctx, start);
	const struct insn *from;

	if (!foreign || !can_exclude_foreign_edges(builder, start)) {
		ctx->approximate |= foreign;
		add_action(builder, (struct position){ .insn = start }, kind, flags);
		return;
	}
	cfg_for_each_predecessor(from, ctx->cfg, start)
		if (!inline_is_edge_from_other_instance(ctx, from, start))
			add_action(builder, (struct position){ .insn = start, .from = from }, kind,
				   flags);
}

/* A trap, or the padding after a call that never returns. */
static bool is_dead_end(const struct cfg *cfg, const struct insn *insn)
{
	while (insn && insn->flags & INSN_PADDING && !(insn->flags & INSN_EFFECTS))
		insn = cfg_get_successor(cfg, insn, 0);
	return !insn || insn->branch == BRANCH_TRAP || insn->flags & INSN_PADDING;
}

static bool is_landing_pad(const struct cfg *cfg, const struct insn *insn)
{
	const struct block *block = cfg_get_block(cfg, insn);

	return block->flags & BLOCK_LANDING_PAD && insn == block_get_first(cfg, block);
}

/* Control goes from @from to @insn, which is not the instance's, while the span may be open. */
static void add_exit(struct span_builder *builder, const struct insn *from, const struct insn *insn)
{
	const struct inline_analysis *ctx = &builder->ctx;
	bool unwound = (!has_state(ctx, from, CLEANUP) ||
			(from->branch == BRANCH_CALL && is_landing_pad(ctx->cfg, insn))) &&
		       cfg_get_block(ctx->cfg, insn)->flags & BLOCK_UNWINDING;
	u8 kind = PROBESTAT_ACTION_PAUSE;

	if (has_state(ctx, insn, INSIDE | BEGINS | JOINS | MARKED) ||
	    (has_state(ctx, insn, LIVE) && !has_state(ctx, from, INSIDE)) ||
	    is_dead_end(ctx->cfg, insn))
		return;
	if (!has_state(ctx, insn, LIVE))
		kind = unwound ? PROBESTAT_ACTION_CANCEL : PROBESTAT_ACTION_END;
	*get_state(ctx, insn) |= MARKED;
	add_action(builder, (struct position){ .insn = insn }, kind, 0);
}

/* Ends the run that comes from @from, so that another can begin at @start. */
static void add_restart(struct span_builder *builder, const struct insn *from,
			const struct insn *start)
{
	struct inline_analysis *ctx = &builder->ctx;
	struct position edge = { .insn = start, .from = from };

	if (has_state(ctx, start, BEGINS) && !has_foreign_edges(ctx, start)) {
		/* A paused span needs no END. */
		if (has_state(ctx, from, INSIDE))
			add_action(builder, (struct position){ .insn = start },
				   PROBESTAT_ACTION_END, 0);
	} else if (position_has_site(builder->selector, builder->info->cfg, edge, 0)) {
		add_action(builder, edge, PROBESTAT_ACTION_END, 0);
	} else {
		ctx->approximate = true;
	}
}

/* Each is an instance of its own, so that it does not end the run that begins beside it. */
static void add_empty_calls(struct span_builder *builder, const struct insn *start)
{
	const struct inline_entry *entry = inline_get_entry(&builder->ctx, start);
	struct site_action saved = builder->item;

	for (u32 i = entry ? entry->empty_calls : 0; i--;) {
		builder->item.action.copy = allocate_instance_id();
		add_begin(builder, start, PROBESTAT_ACTION_BEGIN, 0);
		builder->item.late = true;
		add_action(builder, (struct position){ .insn = start }, PROBESTAT_ACTION_END, 0);
		builder->item = saved;
	}
}

static void add_start_actions(struct span_builder *builder, const struct insn *start)
{
	const struct inline_analysis *ctx = &builder->ctx;
	struct position position = { .insn = start };
	const struct insn *from;

	cfg_for_each_predecessor(from, ctx->cfg, start)
		if (has_state(ctx, from, INSIDE | LIVE) && !inline_continues(ctx, from, start))
			add_restart(builder, from, start);
	add_empty_calls(builder, start);
	if (has_state(ctx, start, JOINS))
		add_begin(builder, start, PROBESTAT_ACTION_RESUME, PROBESTAT_ACTION_OR_BEGIN);
	else
		add_begin(builder, start, PROBESTAT_ACTION_BEGIN, 0);

	if (has_state(ctx, start, INSIDE))
		return;
	builder->item.late = true;
	add_action(builder, position,
		   has_state(ctx, start, LIVE) ? PROBESTAT_ACTION_PAUSE : PROBESTAT_ACTION_END, 0);
	builder->item.late = false;
}

/* Without a table of them, any code that nothing leads to may be a landing pad. */
static void add_landing_pads(struct span_builder *builder, const struct insn *call)
{
	const struct cfg *cfg = builder->ctx.cfg;

	vec_for_each(call_site, &cfg->call_sites) {
		const struct insn *pad;

		if (call->address < call_site->start || call->address >= call_site->end)
			continue;
		pad = cfg_find_insn(cfg, call_site->pad);
		if (pad)
			add_exit(builder, call, pad);
	}
	if (cfg->call_sites.nr || cfg->has_unknown_targets)
		return;
	vec_for_each(block, &cfg->blocks) {
		const struct insn *pad = block_get_first(cfg, block);

		if (block->flags & BLOCK_UNREACHABLE &&
		    !has_state(&builder->ctx, pad, INSIDE | MARKED)) {
			*get_state(&builder->ctx, pad) |= MARKED;
			add_action(builder, (struct position){ .insn = pad },
				   PROBESTAT_ACTION_CANCEL, 0);
		}
	}
}

static void add_insn_actions(struct span_builder *builder, const struct insn *insn)
{
	const struct inline_analysis *ctx = &builder->ctx;
	bool inside = has_state(ctx, insn, INSIDE);
	const struct insn *next;

	if (has_state(ctx, insn, BEGINS | JOINS))
		add_start_actions(builder, insn);
	else if (inside && find_predecessor(from, ctx->cfg, insn, has_state(ctx, from, LIVE)))
		add_action(builder, (struct position){ .insn = insn }, PROBESTAT_ACTION_RESUME, 0);

	if (!has_state(ctx, insn, INSIDE | LIVE))
		return;
	cfg_for_each_successor(next, ctx->cfg, insn)
		add_exit(builder, insn, next);
	if (inside && insn->branch == BRANCH_CALL)
		add_landing_pads(builder, insn);
}

const char *select_inline_sites(struct site_selector *selector, u32 probe,
				struct function_info *info, const struct probe_location *location)
{
	struct span_builder builder = {
		.selector = selector,
		.info = info,
		.location = location,
		.item = { .action = { .probe = probe, .copy = allocate_instance_id() },
			  .depth = location->depth + 1 },
	};

	builder.error = inline_analyse(&builder.ctx, info, location);
	vec_for_each(insn, &builder.ctx.run)
		add_insn_actions(&builder, *insn);
	vec_for_each(exit, &info->cfg->exits)
		if (!builder.error && has_state(&builder.ctx, exit->insn, INSIDE | LIVE))
			builder.error = select_exit_sites(selector, probe, info, exit->insn);
	selector->approximate |= builder.ctx.approximate;
	selector->hints |= builder.ctx.hints;
	inline_free(&builder.ctx);
	return builder.error;
}

/* A point has no state, so it goes on the edges where no run can be open. */
static void add_starts(struct inline_analysis *ctx, const struct insn *insn, position_vec *out)
{
	const struct insn *from;

	if (!has_state(ctx, insn, BEGINS | JOINS))
		return;
	if ((has_state(ctx, insn, BEGINS) && !has_foreign_edges(ctx, insn)) ||
	    insn->address == ctx->cfg->function->entry) {
		ctx->approximate |= has_state(ctx, insn, JOINS);
		vec_add(out)->insn = insn;
		return;
	}
	cfg_for_each_predecessor(from, ctx->cfg, insn) {
		if (has_state(ctx, from, INSIDE | LIVE) && inline_continues(ctx, from, insn))
			ctx->approximate |= !has_state(ctx, from, COVERED);
		else if (!inline_is_edge_from_other_instance(ctx, from, insn))
			*vec_add(out) = (struct position){ .insn = insn, .from = from };
	}
}

static bool has_only_internal_edges(const struct inline_analysis *ctx, const struct insn *insn)
{
	return !has_state(ctx, insn, BEGINS | JOINS) &&
	       !find_predecessor(from, ctx->cfg, insn, !has_state(ctx, from, INSIDE | LIVE));
}

static void add_ends(struct inline_analysis *ctx, const struct insn *insn, position_vec *out)
{
	const struct insn *next;

	/* A point has no state, so the ends of a merged tail count for its owner alone. */
	if (has_state(ctx, insn, SHARED_TAIL))
		return;
	if (!has_state(ctx, insn, INSIDE | LIVE)) {
		vec_add(out)->insn = insn;
		return;
	}
	cfg_for_each_successor(next, ctx->cfg, insn) {
		bool ends = !has_state(ctx, next, INSIDE | LIVE) && !is_dead_end(ctx->cfg, next);

		if (has_state(ctx, next, BEGINS | JOINS))
			ends = !inline_continues(ctx, insn, next);
		ctx->approximate |= ends && !has_state(ctx, insn, COVERED);
		if (ends)
			*vec_add(out) = (struct position){
				.insn = next,
				.from = has_only_internal_edges(ctx, next) ? NULL : insn,
				.no_variables = true,
			};
	}
}

const char *find_inline_positions(struct site_selector *selector, const struct function_info *info,
				  const struct probe_location *location, position_vec *out)
{
	const struct cfg *cfg = info->cfg;
	struct inline_analysis ctx;
	const char *error = inline_analyse(&ctx, info, location);
	u32 instance_id = allocate_instance_id();

	vec_for_each(insn, &ctx.run)
		(location->kind == LOCATION_INLINE ? add_starts : add_ends)(&ctx, *insn, out);
	vec_for_each(exit, &cfg->exits)
		if (location->kind == LOCATION_INLINE_END &&
		    has_state(&ctx, exit->insn, INSIDE | LIVE) &&
		    !has_state(&ctx, exit->insn, SHARED_TAIL))
			*vec_add(out) = get_exit_position(exit);
	vec_for_each(pos, out)
		pos->copy = instance_id;
	vec_for_each(entry, &ctx.entries)
		for (u32 i = 0; entry->insn && i < entry->empty_calls; i++)
			*vec_add(out) = (struct position){ .insn = entry->insn,
							   .no_variables = location->kind ==
									   LOCATION_INLINE_END,
							   .copy = allocate_instance_id() };
	selector->approximate |= ctx.approximate;
	selector->hints |= ctx.hints;
	inline_free(&ctx);
	return error;
}
