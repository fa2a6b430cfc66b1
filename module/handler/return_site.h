/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Return sites: uprobes that are armed on demand at return addresses.  After a tail call to code
 * without probes, only a hit at the return address shows that the call has ended.
 */
#ifndef PROBESTAT_HANDLER_RETURN_SITE_H
#define PROBESTAT_HANDLER_RETURN_SITE_H

#include <linux/types.h>

struct ps_hit;
struct ps_session;
struct ps_span;
struct ps_thread;

bool ps_return_site_is_cached(const struct ps_thread *thread, unsigned long return_address,
			      unsigned long target);
bool ps_return_site_ensure_armed(struct ps_hit *hit, struct ps_span *span);
void ps_return_site_release(struct ps_span *span);
void ps_return_sites_unpark(struct ps_session *session);
void ps_return_sites_sweep(struct ps_session *session);
void ps_return_sites_remove(struct ps_session *session);
void ps_return_sites_free(struct ps_session *session);
void ps_return_sites_init_thread(struct ps_thread *thread);
void ps_return_sites_revoke(struct ps_thread *thread);

#endif
