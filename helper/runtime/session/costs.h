/* SPDX-License-Identifier: GPL-2.0 */
/* From the samples of the calibration routine to the costs of a hit, and their uncertainty. */
#pragma once

#include "probestat.h"
#include "lib/cpu_list.h"
#include "runtime/events/uncertainty.h"

/*
 * The routine has a group of four sites for each step, one whose inner span takes the module's slow
 * path, and one whose inner span makes the module measure its own work.  The last group has two
 * more sites, at which the module reads no counter: one before its inner span, and one inside it.
 */
#define GROUP_SLOW PROBESTAT_NR_STEPS
#define GROUP_REREAD (GROUP_SLOW + 1)
#define GROUP_UNREAD (GROUP_REREAD + 1)
#define NR_UNREAD_HITS 2
#define NR_GROUPS (GROUP_UNREAD + 1)
#define INNER_SPAN(group) (group)
#define OUTER_SPAN(group) (NR_GROUPS + (group))
#define LONG_SPAN (2 * NR_GROUPS)
#define NR_SPANS (LONG_SPAN + 1)
#define LONG_SPAN_INSTRUCTIONS 64

/* The calibration of kernel functions has just three spans. */
#define KERNEL_LEAF_SPAN INNER_SPAN(0)
#define KERNEL_CALLER_SPAN OUTER_SPAN(0)
#define KERNEL_BASELINE_SPAN LONG_SPAN
#define NR_KERNEL_SPANS 3

#define NR_BATCHES 12
#define CALLS_PER_BATCH 8
#define NR_COLD_CALLS 4

/* One counter in the calibration routine. */
struct cost_samples {
	double means[NR_SPANS][NR_BATCHES];
	double cold_values[NR_COLD_CALLS]; /* of OUTER_SPAN(0), after the caches were flushed */
};

/* In nanoseconds; the fields are those of struct probestat_overhead. */
struct hit_times {
	double hit[PROBESTAT_NR_STEPS];
	double slow_hit;
	double reread_hit;
	double kernel_call[PROBESTAT_NR_KPROBES];
	double unread_hit;
};

/* The result of calibrate_session().  The arrays are parallel to those of struct counters. */
struct calibration {
	struct hit_times times;
	struct probestat_costs costs[PROBESTAT_MAX_COUNTERS];
	struct uncertainty uncertainties[PROBESTAT_MAX_COUNTERS];
};

/* The calibration.costs of one core type. */
struct core_type_costs {
	cpu_list cpus; /* empty if all CPUs are of this type */
	struct probestat_costs costs[PROBESTAT_MAX_COUNTERS];
};

/* Whether the counter @def, called @name, is deterministic on this CPU. */
bool counter_is_exact(const struct probestat_counter *def, const char *name);
/* Whether a hit adds to the counter @def, so that it has a cost to remove. */
bool counter_has_cost(const struct probestat_counter *def);

/*
 * @group_ns has the mean time of each group's hits, by batch.  @reread_ns is the part of that
 * of GROUP_REREAD which the module measures itself.
 */
struct hit_times derive_hit_times(double group_ns[NR_GROUPS][NR_BATCHES], double reread_ns);

/*
 * Sets the costs and the uncertainty of counter @index in @calibration, whose times must be set.
 * @site_count is that of the real session.
 */
void derive_costs(struct calibration *calibration, size_t index,
		  const struct probestat_counter *def, const char *name,
		  const struct cost_samples *samples, size_t site_count);

/* Widens the times and the uncertainties of @calibration to cover @other, of another core type. */
void merge_calibration(struct calibration *calibration, const struct calibration *other);

/*
 * Sets the costs of counter @index for the kprobe of @request, which has been run, and widens its
 * uncertainty.  The time of a call must be set.
 */
void derive_kernel_costs(struct calibration *calibration, size_t index,
			 const struct probestat_counter *def, struct cost_samples *samples,
			 const struct probestat_calibration *request, size_t site_count);
/* The time that the probes add to a call, from that of a round of the calibration, by batch. */
double derive_kernel_call_ns(const double round_ns[NR_BATCHES]);
