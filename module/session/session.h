/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lifecycle of a session, from open() through CONFIGURE, ADD_TARGET, START and STOP to close().
 */
#ifndef PROBESTAT_SESSION_SESSION_H
#define PROBESTAT_SESSION_SESSION_H

#include <linux/types.h>

struct probestat_config;
struct probestat_status;
struct probestat_target;
struct ps_session;

struct ps_session *ps_session_create(void);
void ps_session_destroy(struct ps_session *session);
int ps_sessions_handle_cpu_online(unsigned int cpu);
int ps_session_configure(struct ps_session *session, const struct probestat_config *config);
int ps_session_add_target(struct ps_session *session, const struct probestat_target *target);
int ps_session_start(struct ps_session *session);
int ps_session_stop(struct ps_session *session);
void ps_session_get_status(struct ps_session *session, struct probestat_status *status);

#endif
