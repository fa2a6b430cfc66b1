/* SPDX-License-Identifier: GPL-2.0 */
/* ADD_PROBES: validates probe definitions, and appends them to ps_session.probes. */
#ifndef PROBESTAT_SESSION_PROBE_H
#define PROBESTAT_SESSION_PROBE_H

#include <linux/types.h>

struct probestat_probes;
struct ps_session;

int ps_probes_add(struct ps_session *session, const struct probestat_probes *args);
void ps_probes_free(struct ps_session *session);

#endif
