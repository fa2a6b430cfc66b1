// SPDX-License-Identifier: GPL-2.0
/*
 * A span's parent is the span that is running when it opens, and that was opened or resumed last.
 * A tail caller stays open, and so is the parent of its callee.  The probe's base row is its
 * overflow node, whose children are overflow nodes too.
 */
#include "call_tree.h"
#include "hit.h"
#include "lib/groups.h"
#include "span_stack.h"
#include "types/probe.h"

/* A search that passes more spans than this has its cost measured. */
#define MAX_CALIBRATED_STEPS 2

const struct ps_row ps_tree_top = { .node_id = PROBESTAT_TREE_TOP };

static bool is_running(const struct ps_span *span)
{
	return span->tree_node && !span->paused;
}

/*
 * Whether @span may enclose the frame at @position.  A bypassed span was unwound, unless its fibre
 * has been resumed, as a frame just below it suggests.
 */
static bool may_enclose(const struct ps_span *span, unsigned long position)
{
	return span->position >= position &&
	       (!span->bypassed || span->position - position < PS_MIN_STACK_DISTANCE);
}

/* Searches the stack from @span down.  Returns NULL if the parent is too far down. */
static const struct ps_span *find_parent_in_stack(struct ps_hit *hit, struct ps_span *span,
						  unsigned long position)
{
	const struct ps_span *parent = NULL;
	unsigned int i;

	/* The spans of one frame can be resumed in any order, but only after its call began. */
	for (i = 0; i < PROBESTAT_MAX_TREE_DEPTH; i++) {
		if (parent && span->position != parent->position)
			break;
		if (is_running(span) && may_enclose(span, position)) {
			if (!parent || span->sequence > parent->sequence)
				parent = span;
			if (span->kind == PS_SPAN_CALL)
				break;
		}
		span = ps_span_get_below(&hit->thread->spans, span);
	}
	if (i > MAX_CALIBRATED_STEPS)
		hit->is_uncalibrated = true;
	return parent;
}

/* Returns the node of the parent of the new @span, or NULL. */
static const struct ps_row *find_parent_node(struct ps_hit *hit, struct ps_span *span)
{
	struct ps_span_stack *spans = &hit->thread->spans;
	const struct ps_span *parent = NULL, *range;

	if (hit->kernel_record)
		list_for_each_entry_reverse(range, &hit->thread->kernel_log->open_spans, node)
			if (is_running(range))
				return range->tree_node;
	if (span == spans->top)
		parent = find_parent_in_stack(hit, ps_span_get_below(spans, span), span->position);
	else if (spans->top)
		parent = find_parent_in_stack(hit, spans->top, 0);

	list_for_each_entry_reverse(range, &spans->ranges, node) {
		if (parent && range->sequence < parent->sequence)
			break;
		if (range != span && is_running(range))
			return range->tree_node;
	}
	if (!spans->top)
		return &ps_tree_top;
	return parent ? parent->tree_node : NULL;
}

/* Whether ps_tree_select_node() would allocate nothing for the new @span of the probe @probe. */
bool ps_tree_has_node(struct ps_hit *hit, struct ps_span *span, u32 probe)
{
	const struct ps_row *parent = find_parent_node(hit, span);

	return ps_row_table_find_node(&hit->thread->table, probe, parent ? parent->node_id : 0);
}

static struct ps_row *add_node(struct ps_hit *hit, const struct ps_row *parent, struct ps_row *base)
{
	const struct ps_key key = {
		.probe = base->probe,
		.flags = PS_KEY_NODE,
		.parent_id = parent->node_id,
	};
	struct ps_row *row;

	if (parent->depth == PROBESTAT_MAX_TREE_DEPTH)
		return NULL;
	row = ps_groups_add_row(&hit->session->groups, &hit->thread->table, &key, NULL);
	if (row) {
		row->depth = parent->depth + 1;
		row->base = base;
	}
	return row;
}

/*
 * Sets span->tree_node, and returns the thread's row for that node.  @base is the base row of the
 * probe of the new @span, and is the result for a point, which has no node.
 */
struct ps_row *ps_tree_select_node(struct ps_hit *hit, struct ps_span *span, struct ps_row *base)
{
	const struct ps_row *parent;
	struct ps_row *row = NULL;

	if (span->probe->kind != PROBESTAT_PROBE_SPAN)
		return base;
	parent = find_parent_node(hit, span);
	if (parent)
		row = ps_row_table_find_node(&hit->thread->table, base->probe, parent->node_id);
	if (parent && !row) {
		hit->is_uncalibrated = true;
		row = add_node(hit, parent, base);
	}
	span->tree_node = row ?: base;
	return row ?: base;
}
