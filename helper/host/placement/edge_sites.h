/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/selector_state.h"

bool position_has_site(struct site_selector *selector, struct cfg *cfg, struct position pos,
		       u32 rules);
/* Removes or replaces those of a point's @positions that are on edges without a usable site. */
void resolve_edge_positions(struct site_selector *selector, u32 probe, struct function_info *info,
			    const struct probe_location *location, position_vec *positions);
