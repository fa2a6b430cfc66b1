/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Excludes compilation units from a search by scanning their raw bytes for references to a name.
 * Few units refer to any one name, and the scan is much faster than decoding a unit.
 */
#pragma once

#include "host/dwarf/units.h"

struct unit_filter;

enum filter_kind {
	FILTER_FUNCTION, /* units that may define a function called @word */
	FILTER_FILE, /* units whose line table may have a file with the basename @word */
};

/* If @word is NULL, every unit matches.  @word must outlive the filter. */
struct unit_filter *unit_filter_new(struct binary *bin, enum filter_kind kind, const char *word);
/* Whether @unit must be searched.  False positives are possible; false negatives are not. */
bool unit_filter_matches(const struct unit_filter *filter, struct unit *unit);
void unit_filter_free(struct unit_filter *filter);
