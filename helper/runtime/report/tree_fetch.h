/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the call tree from the module.  Only its shape is kept in memory. */
#pragma once

#include "runtime/report/tree.h"

/* Sets report->tree.  A node is left out if neither it nor a descendant has hits. */
void tree_fetch(struct report *report);
/* Reads the statistics of @node into report->tree->last_stats. */
void tree_fetch_stats(const struct report *report, const struct tree_node *node);
