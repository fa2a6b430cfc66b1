/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/selector_state.h"

/* Appends the positions of a LOCATION_LINE to @out.  Returns false if the count is approximate. */
bool find_line_positions(const struct function_info *info, const struct probe_location *location,
			 position_vec *out);
