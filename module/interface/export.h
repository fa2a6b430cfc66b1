/* SPDX-License-Identifier: GPL-2.0 */
/*
 * GET_STATS, GET_ROWS and END_INTERVAL: sums a session's rows one key at a time, and copies them to
 * user space.  The caller of each function holds control.lock of the session.
 */
#ifndef PROBESTAT_INTERFACE_EXPORT_H
#define PROBESTAT_INTERFACE_EXPORT_H

struct probestat_rows;
struct probestat_stats;
struct ps_probe;
struct ps_row;
struct ps_session;

int ps_end_interval(struct ps_session *session);
const struct ps_row *ps_sum_probe_rows(struct ps_session *session, const struct ps_probe *probe);
int ps_export_stats(struct ps_session *session, struct probestat_stats *args);
int ps_export_rows(struct ps_session *session, struct probestat_rows *args);

#endif
