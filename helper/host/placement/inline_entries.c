// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the entry markers of an inlined instance into instructions.  A marker has only an address,
 * so one at the end of a block cannot be told at once from one after the label that follows.
 */
#include "host/placement/inline_entries.h"
#include "host/placement/merged_tails.h"

enum marker_side {
	AFTER_LABEL, /* every edge into the instruction passes the marker */
	BEFORE_LABEL, /* only the fall-through edge passes it */
	BEFORE_OWN_LOOP,
};

struct inline_entry *inline_get_entry(const struct inline_analysis *ctx, const struct insn *insn)
{
	return vec_find(entry, &ctx->entries, entry->insn == insn);
}

/* Whether a path without back edges leads from @start to a state in @target, avoiding @barrier. */
static bool reaches_state(const struct inline_analysis *ctx, const struct insn *start, bool forward,
			  u16 target, u16 barrier)
{
	typeof(cfg_get_successor) *step = forward ? cfg_get_successor : cfg_get_predecessor;
	const struct cfg *cfg = ctx->cfg;
	__autofree bool *visited = xcalloc(cfg->insns.nr, sizeof(*visited));
	insn_vec work = {};
	bool found = has_state(ctx, start, target);

	*vec_add(&work) = start;
	while (work.nr && !found) {
		const struct insn *current = work.items[--work.nr], *next;

		for (u32 i = 0; (next = step(cfg, current, i)); i++) {
			if (visited[next - cfg->insns.items] || has_state(ctx, next, barrier) ||
			    (forward ? is_back_edge(cfg, current, next) :
				       is_back_edge(cfg, next, current)) ||
			    get_rpo_index(ctx, next) < ctx->first_rpo_index ||
			    get_rpo_index(ctx, next) > ctx->last_rpo_index)
				continue;
			visited[next - cfg->insns.items] = true;
			found |= has_state(ctx, next, target);
			*vec_add(&work) = next;
		}
	}
	free(work.items);
	return found;
}

/* The instruction that falls through to @insn, or NULL. */
static const struct insn *get_fall_through(const struct cfg *cfg, const struct insn *insn)
{
	return find_predecessor(from, cfg, insn, from == insn - 1 && insn_falls_through(from));
}

static enum marker_side find_side(struct inline_analysis *ctx, const struct inline_entry *entry)
{
	const struct cfg *cfg = ctx->cfg;
	const struct insn *insn = entry->insn, *fall_through = get_fall_through(cfg, insn), *from;
	bool is_function_entry = insn->address == cfg->function->entry;
	bool begun_on_jumps = true, jumps = false, loops = false;

	if (!entry->marker)
		return has_state(ctx, insn, OWN_HEADER) ? BEFORE_OWN_LOOP : AFTER_LABEL;
	/* Alignment comes before a label.  A block that holds only markers is deleted. */
	if (!is_function_entry && (!fall_through || fall_through->flags & INSN_PADDING ||
				   fall_through->branch == BRANCH_JUMP)) {
		if (has_state(ctx, insn, OWN_HEADER) && fall_through &&
		    !(fall_through->flags & INSN_PADDING))
			ctx->approximate = true;
		return AFTER_LABEL;
	}
	if (has_state(ctx, insn, OWN_HEADER)) {
		if (has_state(ctx, insn, UNCERTAIN_HEADER | CALLER_HEADER))
			ctx->approximate = true;
		return BEFORE_OWN_LOOP;
	}

	cfg_for_each_predecessor(from, cfg, insn) {
		if (from == fall_through || enters_merged_tail(cfg, ctx->instance, from, insn))
			continue;
		if (is_back_edge(cfg, from, insn)) {
			loops = true;
			continue;
		}
		/* GCC kept one of two identical calls, and left the other's marker at a jump. */
		if (!(from->flags & INSN_CONDITIONAL) &&
		    source_map_has_duplicate_marker(ctx->map, entry->marker, from->address,
						    insn_get_end(from))) {
			*get_state(ctx, insn) |= AFTER_OTHER_MARKER;
			continue;
		}
		jumps = true;
		begun_on_jumps &= reaches_state(ctx, from, false, BEGINS, 0);
	}
	if (!jumps && !loops)
		return AFTER_LABEL;
	/* The jumps have passed a marker, so this one is the duplicate for the other edge. */
	if (jumps && begun_on_jumps && fall_through &&
	    !reaches_state(ctx, fall_through, false, BEGINS, 0))
		return BEFORE_LABEL;
	if (loops && has_state(ctx, insn, UNCERTAIN_HEADER))
		ctx->approximate = true;
	if (loops && !has_state(ctx, insn, CALLER_HEADER) && fall_through) {
		ctx->approximate = true;
		return BEFORE_LABEL;
	}
	/* If the call's code follows the label, every edge there needs the marker. */
	if (!reaches_state(ctx, insn, true, INSIDE, BEGINS))
		ctx->approximate = true;
	return AFTER_LABEL;
}

/* Scheduling puts some of the instance before its nominal entry, and other code after it. */
static const struct insn *find_first_in_block(const struct inline_analysis *ctx,
					      const struct insn *entry)
{
	const struct block *block = cfg_get_block(ctx->cfg, entry);
	const struct insn *first = NULL, *insn = entry;

	while (insn > block_get_first(ctx->cfg, block) && insn[-1].branch != BRANCH_CALL) {
		if (has_state(ctx, --insn, BEGINS | JOINS)) {
			first = NULL;
			break;
		}
		/* That may be the end of a call that began at another marker. */
		if (has_state(ctx, insn, INSIDE) && ctx->entries.nr > 1 && insn_has_effect(insn))
			break;
		if (has_state(ctx, insn, INSIDE))
			first = insn;
	}
	for (insn = entry; !first && insn <= block_get_last(ctx->cfg, block); insn++) {
		if (insn != entry && has_state(ctx, insn, BEGINS | JOINS))
			break;
		if (has_state(ctx, insn, INSIDE))
			first = insn;
		else if (insn->branch == BRANCH_CALL && ctx->all_marked)
			break;
	}
	return first ?: entry;
}

static void move_entry(struct inline_analysis *ctx, struct inline_entry *entry,
		       const struct insn *insn)
{
	struct inline_entry *other = inline_get_entry(ctx, insn);

	if (other == entry)
		return;
	*get_state(ctx, entry->insn) &= ~BEGINS;
	*get_state(ctx, insn) |= BEGINS;
	inline_include_insn(ctx, insn);
	entry->insn = other ? NULL : insn;
	if (other)
		other->empty_calls += entry->empty_calls + 1;
}

static void adjust_entry(struct inline_analysis *ctx, struct inline_entry *entry, bool variables)
{
	const struct insn *first;

	switch (find_side(ctx, entry)) {
	case BEFORE_OWN_LOOP:
		*get_state(ctx, entry->insn) ^= BEGINS | JOINS;
		*get_state(ctx, entry->insn) |= RESTARTS;
		if (entry->empty_calls)
			ctx->approximate = true;
		entry->empty_calls = 0;
		return;
	case BEFORE_LABEL:
		move_entry(ctx, entry, entry->insn - 1);
		break;
	case AFTER_LABEL:
		break;
	}
	if (!entry->insn || has_state(ctx, entry->insn, AFTER_OTHER_MARKER))
		return;
	first = find_first_in_block(ctx, entry->insn);
	if (!variables)
		move_entry(ctx, entry, first);
	/* Variables are right only at the nominal entry, so what precedes it is added on. */
	for (; variables && first < entry->insn; first++) {
		entry->skipped += has_state(ctx, first, INSIDE);
		*get_state(ctx, first) &= ~INSIDE;
	}
}

static void add_entry(struct inline_analysis *ctx, u64 address, const struct entry_marker *marker)
{
	const struct insn *insn = cfg_find_insn(ctx->cfg, address);
	struct inline_entry *entry = insn ? inline_get_entry(ctx, insn) : NULL;

	if (marker && marker->ambiguous)
		ctx->approximate = true;
	/* Without an instruction, it is in code that never runs. */
	if (entry) {
		entry->empty_calls++;
	} else if (insn) {
		*vec_add(&ctx->entries) = (struct inline_entry){ .insn = insn, .marker = marker };
		*get_state(ctx, insn) |= BEGINS;
		inline_include_insn(ctx, insn);
	}
}

void inline_find_entries(struct inline_analysis *ctx, const struct probe_location *location)
{
	const struct instance_markers *markers = source_map_get_markers(ctx->map, ctx->instance);

	if (markers) {
		ctx->all_marked = markers->complete;
		vec_for_each(marker, &markers->all)
			add_entry(ctx, marker->address, marker);
	} else if (location->address) {
		add_entry(ctx, location->address, NULL);
	}
	vec_for_each(entry, &ctx->entries)
		adjust_entry(ctx, entry, location->variables);
}
