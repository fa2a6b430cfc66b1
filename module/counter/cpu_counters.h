/* SPDX-License-Identifier: GPL-2.0 */
/* The instances of a session's PROBESTAT_COUNTER_PER_CPU counters, across CPU hotplug. */
#ifndef PROBESTAT_COUNTER_CPU_COUNTERS_H
#define PROBESTAT_COUNTER_CPU_COUNTERS_H

#include <linux/mutex.h>

#include "probestat.h"
#include "types/counter.h"

struct ps_session;
struct work_struct;

/**
 * struct ps_cpu - one session's counters on one CPU
 * @lock: guards the other fields; kprobe handlers check @changing instead
 * @changing: @instances is being replaced, and must not be read without @lock
 * @instances: by counter
 * @closed_totals: by counter, the counts of closed instances.  A CPU that goes offline loses its
 *	events.
 * @gaps: incremented when an instance is replaced, or any thread finds that one has missed events
 * @invalid_mask: bit i is set if @closed_totals[i] is incomplete
 */
struct ps_cpu {
	struct mutex lock; /* guards this structure */
	bool changing;
	struct ps_counter_instance instances[PROBESTAT_MAX_COUNTERS];
	u64 closed_totals[PROBESTAT_MAX_COUNTERS];
	u32 gaps;
	unsigned long invalid_mask;
};

int ps_cpus_open(struct ps_session *session, unsigned int index);
void ps_cpus_close(struct ps_session *session, unsigned int index);
void ps_cpus_reopen(struct work_struct *work);
unsigned long ps_cpu_add_totals(struct ps_session *session, unsigned int cpu, u64 *values);
unsigned long ps_cpu_add_visible_totals(struct ps_session *session, unsigned int cpu, u64 *values);
unsigned int ps_cpu_read(struct ps_session *session, unsigned int cpu, u64 *values, u32 *gaps);
unsigned long ps_cpu_read_atomic(struct ps_session *session, u64 *values);

#endif
