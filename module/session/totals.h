/* SPDX-License-Identifier: GPL-2.0 */
/* READ_COUNTERS: the counts of a whole session, one thread or one CPU, independent of probes. */
#ifndef PROBESTAT_SESSION_TOTALS_H
#define PROBESTAT_SESSION_TOTALS_H

#include <linux/types.h>

struct probestat_overhead;
struct probestat_reading;
struct ps_session;

unsigned long ps_session_get_totals(struct ps_session *session, u64 *values);
void ps_session_get_overhead(struct ps_session *session, struct probestat_overhead *overhead);
int ps_session_read_counters(struct ps_session *session, struct probestat_reading *reading);

#endif
