/* SPDX-License-Identifier: GPL-2.0 */
/* What host/events/ provides.  The board's helper links the stubs of cmd/host_stubs.c instead. */
#pragma once

#include "runtime/events/pmu.h"

/**
 * struct vendor_event - an event that libpfm4 knows by the name that the CPU's vendor gave it
 * @event: its encoding
 * @modifiers: perf's letters for the modes that attributes in its name select
 */
struct vendor_event {
	struct probestat_event event;
	char modifiers[8];
};

/* Returns false if the CPU, or the PMU in LIBPFM_FORCE_PMU, has no event @name. */
bool find_vendor_event(const char *name, struct vendor_event *found);
/* Calls @visit for each event of that CPU's core PMU. */
void vendor_events_for_each(event_visitor *visit, void *context);

/*
 * Returns the equivalent of a @spelling that perf takes and probestat does not, or the reason for
 * none; or NULL.  @spelling is an event, a term followed by '=', or a modifier after ':'.
 */
const char *get_event_hint(const char *spelling);

/* Returns the CPUs in the cpumask of the shared @pmu whose units serve any of @cpus. */
cpu_list pmu_find_serving_cpus(const struct pmu *pmu, const cpu_list *cpus);
