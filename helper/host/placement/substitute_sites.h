/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/selector_state.h"

#define SITE_KEEP_REGISTERS BIT(0) /* skip no instruction that writes a register */
#define SITE_KEEP_RESULTS BIT(1) /* skip no instruction that writes a return value register */
#define SITE_NO_LATER BIT(2)
#define SITE_SINGLE BIT(3) /* use exactly one site, in the same block */

bool binary_has_shadow_stack(struct binary *binary);
/* Appends @item to @out, at the sites that together cover @pos.  Returns NULL or an error. */
const char *choose_sites(const struct site_selector *selector, struct cfg *cfg, struct position pos,
			 struct site_action item, u32 rules, site_action_vec *out);
/* Sets entry->shortcut if an emulated instruction closely follows the entry. */
void site_find_shortcut(const struct site_selector *selector, const struct cfg *cfg,
			struct site_action *entry);
void action_set_frame(struct probestat_action *action, struct frame frame);
