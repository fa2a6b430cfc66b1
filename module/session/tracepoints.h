/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoint callbacks that update ps_task records at fork, exec, exit and signals. */
#ifndef PROBESTAT_SESSION_TRACEPOINTS_H
#define PROBESTAT_SESSION_TRACEPOINTS_H

struct tracepoint;

struct tracepoint *ps_find_tracepoint(const char *name);
int ps_tracepoints_init(void);
void ps_tracepoints_exit(void);

#endif
