/* SPDX-License-Identifier: GPL-2.0 */
/* ADD_SITES: validates and stores a session's sites.  Also arms and disarms all of them. */
#ifndef PROBESTAT_SESSION_SITE_SET_H
#define PROBESTAT_SESSION_SITE_SET_H

#include <linux/types.h>

struct probestat_sites;
struct ps_session;

int ps_site_set_add(struct ps_session *session, const struct probestat_sites *args);
void ps_site_sets_free(struct ps_session *session);
void ps_site_sets_arm(struct ps_session *session);
int ps_site_sets_refresh(struct ps_session *session);
void ps_site_sets_disarm_kernel(struct ps_session *session);
void ps_site_sets_disarm(struct ps_session *session);
void ps_site_sets_unpark(struct ps_session *session);
void ps_site_sets_sweep(struct ps_session *session, bool all_sites);
void ps_site_sets_check_files(struct ps_session *session);
void ps_site_sets_find_mapped(struct ps_session *session, unsigned long *probes);

#endif
