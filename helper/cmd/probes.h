/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "cmd/options.h"
#include "runtime/events/events.h"
#include "runtime/plan/plan.h"

/* Fills @plan by resolving the operands of @options, or by loading --plan. */
void probes_load(struct plan *plan, const struct options *options);
/* Implements --dry-run: prints the sites of each probe.  Returns the exit status. */
int probes_show(const struct options *options);
/* Fills the keys of @config from --by or --balance. */
void probes_choose_keys(const struct plan *plan, const struct options *options,
			struct probestat_config *config);
/* Rewrites each FETCH_COUNTER argument from an index in plan->counters to one in @counters. */
void probes_bind_counters(struct plan *plan, const struct counters *counters);
