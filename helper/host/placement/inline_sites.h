/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/selector_state.h"

const char *select_inline_sites(struct site_selector *selector, u32 probe,
				struct function_info *info, const struct probe_location *location);
const char *find_inline_positions(struct site_selector *selector, const struct function_info *info,
				  const struct probe_location *location, position_vec *out);
