/* SPDX-License-Identifier: GPL-2.0 */
/* Sites after each call of setjmp(), through which the module detects a longjmp(). */
#pragma once

#include "host/placement/site_selector.h"

/* Whether a probe of @plan has a return site in @selector's binary.  Sets @probe to its index. */
bool selector_needs_setjmp_sites(const struct site_selector *selector, const struct plan *plan,
				 u32 *probe);

/* Whether @binary may call setjmp().  False positives are possible. */
bool binary_may_call_setjmp(struct binary *binary);

void select_setjmp_sites(struct site_selector *selector, u32 probe);
