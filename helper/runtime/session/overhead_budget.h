/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arithmetic of --max-overhead, without any system call.  Elapsed time earns a budget, which
 * the probes that need it share equally.  A probe stays enabled while it spends less than its
 * share.  A hotter one runs out, and gets a window whenever it has saved enough for one.
 */
#pragma once

#include "probestat.h"
#include "lib/util.h"

struct probe_budget {
	double balance_ns; /* negative after a drain that cost more than the probe had */
	double arming_ns; /* what its windows have lately cost to open and close */
	u64 hits; /* probestat_window.out_hits at the last update */
	bool is_opening; /* the pending request opens a window */
};

struct overhead_budget {
	double rate; /* ns of overhead for each ns that elapses */
	double surplus_ns; /* earned and not yet given to a probe; negative if overspent */
	size_t nr_probes;
	struct probe_budget *probes;
	struct probestat_window *windows; /* by probe: the module's reply, then the next request */
};

/* @limit is the largest slowdown, such as 0.02.  Fills budget->windows for the start. */
void overhead_budget_init(struct overhead_budget *budget, size_t nr_probes, double limit,
			  double hit_ns);
/*
 * Accounts for the reply in budget->windows, and turns it into the next request.  Since the last
 * call, @elapsed_ns have passed and @shared_ns were spent for no probe in particular.
 */
void overhead_budget_update(struct overhead_budget *budget, double elapsed_ns, double shared_ns,
			    double hit_ns);
/* Charges @arming_ns to the probes whose windows the last request opened. */
void overhead_budget_charge_arming(struct overhead_budget *budget, double arming_ns);
void overhead_budget_free(struct overhead_budget *budget);
