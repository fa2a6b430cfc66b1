/* SPDX-License-Identifier: GPL-2.0 */
/* Reads this machine's PMUs from sysfs. */
#pragma once

#include "lib/cpu_list.h"
#include "lib/suggest.h"
#include "runtime/events/events.h"

struct pmu {
	char *name;
	u32 type;
	bool core; /* a core PMU; a hybrid CPU has one for each core type */
	cpu_list cpus; /* of its core type, or its cpumask if CPUs share it; else empty */
};

typedef VEC(struct pmu) pmu_list;

/* Sorted by name, and read once. */
const pmu_list *get_pmus(void);
const struct pmu *pmu_find_by_name(const char *name);
const struct pmu *pmu_find_by_type(u32 type);
size_t count_core_pmus(void);
/* Whether @pmu is Intel PT or BTS, or Arm SPE or CoreSight. */
bool pmu_writes_trace(const struct pmu *pmu);
/* Whether the glob @pattern matches the name of @pmu, with or without "uncore_" and "_NUMBER". */
bool pmu_matches(const struct pmu *pmu, const char *pattern);

/*
 * Sets the bits of @event that the format @term of @pmu names.  Returns false if there is no such
 * term, and dies if @value does not fit.
 */
bool pmu_set_term(const struct pmu *pmu, const char *term, u64 value,
		  struct probestat_event *event);
/* Sets @event from the sysfs event @alias of @pmu.  Returns false if there is none. */
bool pmu_set_alias(const struct pmu *pmu, const char *alias, struct probestat_event *event);
/* Returns the scale of @alias of @pmu; a zero one if there is no such alias, or it has none. */
struct event_scale pmu_read_scale(const struct pmu *pmu, const char *alias);
/* Dies if @alias of @pmu has a term whose value is "?", and the text @spec does not set it. */
void pmu_check_parameters(const struct pmu *pmu, const char *alias, const char *spec);
/* Adds the format terms and event aliases of @pmu to @suggestions. */
void pmu_suggest_names(const struct pmu *pmu, struct suggestions *suggestions);
/* Calls @visit for each event alias of @pmu, named "pmu/alias/". */
void pmu_for_each_alias(const struct pmu *pmu, event_visitor *visit, void *context);
