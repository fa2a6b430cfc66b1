/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/selector_state.h"

void select_unwind_sites(struct site_selector *selector);
/* Adds those sites for @probe of another file, unless this file gets them for its own probes. */
void select_unwind_sites_for_library(struct site_selector *selector, u32 probe);
