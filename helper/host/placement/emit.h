/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/placement/site_selector.h"

/* Fills the sites and actions of @file, and frees @selector. */
void selector_finish(struct site_selector *selector, const struct plan *plan,
		     struct plan_file *file);
