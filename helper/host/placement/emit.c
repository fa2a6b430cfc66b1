// SPDX-License-Identifier: GPL-2.0
/* Gathers the actions of all probes by site, in the order in which they must run. */
#include <malloc.h>

#include "host/placement/emit.h"
#include "host/placement/setjmp_sites.h"
#include "host/placement/unwind_sites.h"

static bool is_exit(const struct site_action *item)
{
	u8 kind = item->action.kind;

	return kind == PROBESTAT_ACTION_RETURN || kind == PROBESTAT_ACTION_TAIL ||
	       kind == PROBESTAT_ACTION_LOOP;
}

static bool closes_span(const struct site_action *item)
{
	u8 kind = item->action.kind;

	return kind == PROBESTAT_ACTION_END || kind == PROBESTAT_ACTION_PAUSE ||
	       kind == PROBESTAT_ACTION_CANCEL;
}

/* The sort key of an action within its site: spans close before others open, and nest by depth. */
static u64 get_stage(const struct site_action *item)
{
	enum {
		CLOSE,
		ENTER,
		OPEN,
		POINT,
		LATE
	};
	u8 kind = item->action.kind;
	s64 order = OPEN, depth = item->depth;

	if (closes_span(item)) {
		order = item->late ? LATE : CLOSE;
		depth = -depth;
	} else if (kind == PROBESTAT_ACTION_ENTER) {
		order = ENTER;
	} else if (kind == PROBESTAT_ACTION_POINT) {
		order = POINT;
	}
	return (order + 1) * (1LL << 40) + depth;
}

static int compare_actions(const struct site_action *a, const struct site_action *b)
{
	return compare_u64(a->action.kind, b->action.kind)		   ?:
		       compare_u64(a->action.function, b->action.function) ?:
		       compare_u64(a->action.flags, b->action.flags)	   ?:
		       compare_u64(a->action.copy, b->action.copy);
}

static int compare_pending(const void *left, const void *right)
{
	const struct site_action *a = left, *b = right;

	return compare_u64(a->address, b->address)	       ?:
		       compare_u64(is_exit(a), is_exit(b))     ?:
		       a->action.adjust - b->action.adjust     ?:
		       compare_u64(get_stage(a), get_stage(b)) ?:
		       compare_actions(a, b)		       ?:
		       compare_u64(a->action.probe, b->action.probe);
}

static bool is_same_action(const struct site_action *a, const struct site_action *b)
{
	return a->address == b->address && a->action.adjust == b->action.adjust &&
	       a->late == b->late && !compare_actions(a, b);
}

/*
 * Moves ENTER actions to their shortcut sites, unless another action remains in between: that would
 * save no trap, and would reorder the two.
 */
static void apply_shortcuts(site_action_vec *all)
{
	struct site_action *end = all->items + all->nr, *first = all->items;
	bool moved = false;

	while (first < end) {
		u64 target = first->address + first->shortcut_size;
		struct site_action *next = first;

		while (next < end && next->address == first->address && next->shortcut)
			next++;
		if (next == first) {
			while (first < end && first->address == next->address)
				first++;
			continue;
		}
		for (; first < next && (next == end || next->address >= target); first++) {
			first->address = target;
			first->action.adjust = -first->shortcut;
			first->action.distance = -first->shortcut_size;
			moved = true;
		}
		first = next;
	}
	if (moved)
		vec_sort(all, compare_pending);
}

static u64 get_file_offset(const struct site_selector *selector, u64 address,
			   const char *description)
{
	u64 offset = address - selector->options.kernel_text;

	if (!selector->options.kernel &&
	    !binary_address_to_offset(selector->binary, address, &offset))
		die("%s has %s at %#llx, outside the file; is it damaged?", selector->binary->path,
		    description, address);
	return offset;
}

/* One action at an exit serves all probes; the others only hold the site. */
static void emit_site(const struct site_selector *selector, const struct site_action *first,
		      const struct site_action *end, struct plan_file *file)
{
	struct probestat_site *site = vec_add(&file->sites);
	size_t first_action = file->actions.nr;

	site->offset = get_file_offset(selector, first->address, "code");
	for (const struct site_action *item = first; item < end; item++) {
		site->flags |= item->site_flags;
		if (item->semaphore)
			site->semaphore = get_file_offset(selector, item->semaphore, "a semaphore");
		if (item == first || !is_same_action(item - 1, item) ||
		    (!is_exit(item) && item[-1].action.probe != item->action.probe))
			*vec_add(&file->actions) = item->action;
	}
	for (const struct site_action *item = first + 1; item < end; item++)
		if (is_exit(item) && is_same_action(item - 1, item) &&
		    item[-1].action.probe != item->action.probe)
			*vec_add(&file->actions) = (struct probestat_action){
				.kind = PROBESTAT_ACTION_HOLD,
				.frame_reg = PROBESTAT_NO_FRAME,
				.probe = item->action.probe,
			};
	site->nr_actions = file->actions.nr - first_action;
}

static void free_analyses(struct site_selector *selector)
{
	vec_for_each(entry, &selector->function_infos) {
		struct function_info *info = entry->info;

		function_info_unload(info);
		function_info_free_summary(info);
		free(info);
	}
	table_free(&selector->function_infos);
	table_free(&selector->joins);
	/* The large arrays that follow cannot reuse small blocks. */
	malloc_trim(0);
}

void selector_finish(struct site_selector *selector, const struct plan *plan,
		     struct plan_file *file)
{
	site_action_vec *all = &selector->pending;
	size_t count = 0;
	u32 probe;

	vec_for_each(item, all)
		if (!plan->probes.items[item->action.probe].refusal)
			all->items[count++] = *item;
	all->nr = count;
	if (selector_needs_setjmp_sites(selector, plan, &probe))
		select_setjmp_sites(selector, probe);
	select_unwind_sites(selector);
	free_analyses(selector);
	count = all->nr;
	vec_sort(all, compare_pending);
	if (count)
		apply_shortcuts(all);

	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && all->items[end].address == all->items[first].address)
			end++;
		emit_site(selector, &all->items[first], &all->items[end], file);
	}
	free(all->items);
	free(selector);
}
