/* SPDX-License-Identifier: GPL-2.0 */
/* PROBESTAT_CONFIG_TREE: selects the node of a new span, from its probe and its parent's node. */
#ifndef PROBESTAT_HANDLER_CALL_TREE_H
#define PROBESTAT_HANDLER_CALL_TREE_H

#include <linux/list.h>
#include <linux/types.h>

#include "lib/row_table.h"
#include "probestat.h"
#include "span_stack.h"
#include "types/session.h"
#include "types/span.h"
#include "types/thread.h"

struct ps_hit;

/* The ps_span.tree_node of each stack's sentinel: the parent of the roots. */
extern const struct ps_row ps_tree_top;

bool ps_tree_has_node(struct ps_hit *hit, struct ps_span *span, u32 probe);
struct ps_row *ps_tree_select_node(struct ps_hit *hit, struct ps_span *span, struct ps_row *base);

static __always_inline bool ps_has_tree(const struct ps_session *session)
{
	return session->config.flags & PROBESTAT_CONFIG_TREE;
}

/*
 * Returns the thread's row for a call of @probe that is deeper than the top span.  Returns NULL if
 * there is none yet, or if the top span may not be the parent.
 */
static __always_inline struct ps_row *ps_tree_find_node(const struct ps_thread *thread, u32 probe)
{
	struct ps_span *top = thread->spans.top;

	if (unlikely(!top || top->paused || top->bypassed || !top->tree_node ||
		     !list_empty(&thread->spans.ranges)))
		return NULL;
	/* Another body in its frame may have been resumed later. */
	if (top->kind != PS_SPAN_CALL &&
	    ps_span_get_below(&thread->spans, top)->kind != PS_SPAN_CALL)
		return NULL;
	return ps_row_table_find_node(&thread->table, probe, top->tree_node->node_id);
}

#endif
