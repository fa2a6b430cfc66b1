/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An index of a binary's functions by the identifiers in their names.  Building it costs as much as
 * dozens of linear searches, so it is built only after MIN_LOOKUPS lookups.
 */
#pragma once

#include "host/dwarf/units.h"

struct name_index;

typedef VEC(void *) item_vec;

/* Counts a lookup in @bin, which must stay open.  Returns NULL until the index is built. */
struct name_index *name_index_get(struct binary *bin);

/* The index owns the results.  A lookup by @word may return false positives. */
item_vec name_index_find_symbols(struct name_index *name_index, const char *word);
/* One struct function_instance for each abstract origin whose name contains @word. */
item_vec name_index_find_instances(struct name_index *name_index, const char *word);
/* Every struct function_instance whose die_get_origin() is @origin. */
item_vec name_index_find_by_origin(struct name_index *name_index, u64 origin);

/*
 * The code symbols of @bin that contain @text or are mangled, in the order of binary_get_symbols().
 * Needs no name_index_get().  The caller frees the items.
 */
item_vec name_index_filter_symbols(struct binary *bin, const char *text);
