/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Windows, as hits see them.  Handlers enforce a window's limits, end its drain and park the sites
 * that nothing needs, so a target's overhead depends on neither the session's owner nor a worker.
 */
#ifndef PROBESTAT_HANDLER_WINDOW_H
#define PROBESTAT_HANDLER_WINDOW_H

#include <linux/types.h>

#include "types/window.h"

struct ps_hit;
struct ps_probe;
struct ps_session;
struct ps_session_site;
struct ps_thread;

void ps_window_close(struct ps_session *session, struct ps_probe *probe);
void ps_window_abort(struct ps_session *session, struct ps_probe *probe);
void ps_window_check_deadline(struct ps_session *session, struct ps_probe *probe);
enum ps_window_state ps_window_get(struct ps_session *session, struct ps_probe *probe,
				   u32 *generation);
void ps_window_put(struct ps_session *session, struct ps_probe *probe);
bool ps_probe_admit(struct ps_session *session, struct ps_probe *probe);
bool ps_session_site_is_needed(const struct ps_session_site *session_site);
void ps_windows_count_hit(struct ps_session *session, const struct ps_session_site *session_site);
bool ps_windows_begin_hit(struct ps_hit *hit, struct ps_session_site *session_site);
bool ps_window_admit_removal(struct ps_thread *thread);
void ps_windows_end_hit(struct ps_hit *hit, struct ps_session_site *session_site, bool ended_call);

#endif
