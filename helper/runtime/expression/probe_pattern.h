/* SPDX-License-Identifier: GPL-2.0 */
/* Matches the PROBE of --assert with the names in a plan or a report. */
#pragma once

#include "lib/util.h"

/* Whether @pattern selects the probe called @name.  A NULL @pattern selects every probe. */
bool is_probe_selected(const char *pattern, const char *name);
