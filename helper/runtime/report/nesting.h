/* SPDX-License-Identifier: GPL-2.0 */
/* Partitions the probes of a call tree into sets, within which no probe nests in another. */
#pragma once

#include "runtime/report/report.h"

struct probe_nesting {
	u32 set; /* below the number of sets */
	bool has_children; /* another probe may be hit inside its spans */
};

/*
 * Fills @nestings, by probe index, from the tree of @report and the sites of @plan, and returns the
 * number of sets.  If @is_partial, @report covers only a part of the run, so that probes without
 * hits may yet nest.
 */
u32 partition_probes(const struct report *report, const struct plan *plan, bool is_partial,
		     struct probe_nesting *nestings);
