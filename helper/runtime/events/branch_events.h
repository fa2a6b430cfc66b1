/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "lib/types.h"
#include "probestat.h"

/* Whether the branch counter @def ignores a branch that is not taken.  False if that is unknown. */
bool counts_only_taken_branches(const struct probestat_counter *def);
