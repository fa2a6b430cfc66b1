/* SPDX-License-Identifier: GPL-2.0 */
/* Attaches a session's sampling counters to its target threads, and sums their counts. */
#ifndef PROBESTAT_COUNTER_SAMPLER_H
#define PROBESTAT_COUNTER_SAMPLER_H

#include <linux/perf_event.h>

struct probestat_target;
struct ps_session;

int ps_samplers_attach(struct ps_session *session, struct task_struct *task,
		       const struct probestat_target *target);
unsigned long ps_samplers_add_totals(struct ps_session *session, u64 *values);
void ps_samplers_release(struct ps_session *session);

#endif
