/* SPDX-License-Identifier: GPL-2.0 */
/* Registers the return probes of kernel functions, and refuses those that are unsafe. */
#ifndef PROBESTAT_SESSION_FUNCTION_SITE_H
#define PROBESTAT_SESSION_FUNCTION_SITE_H

#include <linux/types.h>

struct probestat_calibration;
struct probestat_site;
struct ps_function_site;
struct ps_session;
struct ps_site_set;

int ps_function_sites_check(const struct ps_session *session, u32 count);
int ps_function_sites_add(struct ps_session *session, struct ps_site_set *set,
			  const struct probestat_site *sites);
int ps_function_site_enable(struct ps_function_site *site);
void ps_function_site_disable(struct ps_function_site *site);
void ps_function_sites_start(struct ps_session *session);
void ps_function_sites_replay_logs(struct ps_session *session);
void ps_function_sites_collect(struct ps_session *session);
void ps_function_sites_remove(struct ps_session *session);
void ps_function_sites_free(struct ps_session *session);
int ps_run_calibration(struct probestat_calibration *args);

#endif
