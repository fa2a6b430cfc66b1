/* SPDX-License-Identifier: GPL-2.0 */
/* SET_WINDOWS: enables and disables probes.  handler/window.c enforces the limits that it sets. */
#ifndef PROBESTAT_SESSION_SCHEDULE_H
#define PROBESTAT_SESSION_SCHEDULE_H

struct probestat_windows;
struct ps_session;

void ps_schedule_init(struct ps_session *session);
void ps_schedule_start(struct ps_session *session);
void ps_schedule_stop(struct ps_session *session);
int ps_schedule_set_windows(struct ps_session *session, struct probestat_windows *args);

#endif
