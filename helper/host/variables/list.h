/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "host/variables/vars.h"

/* Calls @visit for each variable in scope at @site.  @entry is valid only during the call. */
void vars_list(const struct vars_site *site,
	       void (*visit)(const struct vars_entry *entry, void *arg), void *arg);
