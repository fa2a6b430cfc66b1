/* SPDX-License-Identifier: GPL-2.0 */
/* The call tree, summed by pairs of a caller and a callee. */
#pragma once

#include "lib/hash_table.h"
#include "runtime/report/report.h"

/* As call_edge.key.caller: no probed span was open, or the path overflowed. */
#define CALLER_ROOT UINT32_MAX
#define CALLER_OVERFLOW (UINT32_MAX - 1)

struct edge_cost {
	u64 inclusive; /* a call inside another along this edge is not added again */
	u64 total; /* with all recursive calls in it, so that a callee's edges add up to its row */
	u64 self;
	double inclusive_error, self_error; /* bounds */
};

struct call_edge {
	struct {
		u32 caller; /* index in report.probes, CALLER_ROOT or CALLER_OVERFLOW */
		u32 callee;
	} key;
	u64 hits;
	u64 measured;
	u32 outermost_end; /* during the build: the end of the last node added to inclusive */
	struct edge_cost *costs; /* by event */
};

struct call_graph {
	TABLE(struct call_edge) edges;
};

/* @graph has no edges if @report has no tree. */
void call_graph_build(struct call_graph *graph, const struct report *report);
void call_graph_free(struct call_graph *graph);
/* The name of the probe with @index, or of CALLER_ROOT or CALLER_OVERFLOW. */
const char *get_caller_name(const struct report *report, u32 index);
