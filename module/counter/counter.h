/* SPDX-License-Identifier: GPL-2.0 */
/* ADD_COUNTER: validates a counter, checks that it fits on the PMU, and sets its hit costs. */
#ifndef PROBESTAT_COUNTER_COUNTER_H
#define PROBESTAT_COUNTER_COUNTER_H

#include <linux/types.h>

struct probestat_costs;
struct probestat_counter;
struct ps_session;

int ps_counter_add(struct ps_session *session, const struct probestat_counter *def);
int ps_counter_set_costs(struct ps_session *session, const struct probestat_costs *costs);
void ps_counters_release(struct ps_session *session);

#endif
