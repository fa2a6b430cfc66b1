/* SPDX-License-Identifier: GPL-2.0 */
/* What cmd/host/ provides.  The board's helper links the stubs of host_stubs.c instead. */
#pragma once

#include "cmd/options.h"
#include "runtime/plan/plan.h"

int cmd_profile(const struct options *options);
int cmd_annotate(const struct options *options);
int cmd_plan(const struct options *options);
int cmd_report(const struct options *options);
int cmd_diff(const struct options *options);
/* Runs list functions, lines, vars or markers, as the first operand selects. */
int cmd_list_code(const struct options *options);

/* Returns what to do in place of @option of perf stat, such as "--topdown" or "-T"; or NULL. */
const char *get_perf_option_hint(const char *option);

/* Resolves the operands as probes.  Without -x they are in the executable of the target. */
void build_plan_from_options(struct plan *plan, const struct options *options);
