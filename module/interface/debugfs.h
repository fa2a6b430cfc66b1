/* SPDX-License-Identifier: GPL-2.0 */
/* The read-only debugfs files probestat/<session id>/{counters,probes,threads,cpus}. */
#ifndef PROBESTAT_INTERFACE_DEBUGFS_H
#define PROBESTAT_INTERFACE_DEBUGFS_H

struct ps_session;

void ps_debugfs_add(struct ps_session *session);
void ps_debugfs_remove(struct ps_session *session);
void ps_debugfs_init(void);
void ps_debugfs_exit(void);

#endif
