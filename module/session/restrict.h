/* SPDX-License-Identifier: GPL-2.0 */
/* Sets and releases the restriction of a session to a cgroup and to CPUs. */
#ifndef PROBESTAT_SESSION_RESTRICT_H
#define PROBESTAT_SESSION_RESTRICT_H

struct probestat_restriction;
struct ps_session;

int ps_session_restrict(struct ps_session *session, const struct probestat_restriction *request);
void ps_session_free_restriction(struct ps_session *session);

#endif
