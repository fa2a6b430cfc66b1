/* SPDX-License-Identifier: GPL-2.0 */
/* Sets ps_probe.incomplete_flags, the reasons why a probe may have missed calls. */
#ifndef PROBESTAT_UPROBE_INCOMPLETE_H
#define PROBESTAT_UPROBE_INCOMPLETE_H

#include <linux/types.h>

struct ps_session_site;
struct ps_site_set;

void ps_session_site_mark_incomplete(const struct ps_session_site *session_site, u32 flags);
void ps_record_unhandled_trap(void);
void ps_mark_copied_sites(const struct ps_site_set *set, u64 trap_code);

#endif
