/* SPDX-License-Identifier: GPL-2.0 */
/* The uprobe filter: decides which address spaces get the breakpoint of a site. */
#ifndef PROBESTAT_UPROBE_FILTER_H
#define PROBESTAT_UPROBE_FILTER_H

#include <linux/types.h>

struct mm_struct;
struct ps_site;

bool ps_site_is_needed(struct ps_site *site, struct mm_struct *mm);
void ps_site_mark_excluded(struct ps_site *site, u32 incomplete_flags);
bool ps_site_has_target(struct ps_site *site, struct mm_struct *mm);
bool ps_filter_accepts(struct ps_site *site, struct mm_struct *mm);

#endif
