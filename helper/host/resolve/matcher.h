/* SPDX-License-Identifier: GPL-2.0 */
/* The state that match.c and instances.c share. */
#pragma once

#include "host/resolve/lines.h"
#include "host/resolve/match.h"
#include "host/resolve/pieces.h"

struct matcher {
	struct binary *bin;
	const struct point *point;
	struct match_options options;
	bool tracks_return; /* @point is a %return for which the module may track calls */
	match_vec found;
	struct piece_calls piece_calls;
};

static inline struct vars_site *get_vars_site(struct probe_location *location)
{
	return &((struct location_context *)location->context)->site;
}

struct match *matcher_add(struct matcher *matcher, const char *file, u32 line);
/* @instance is the function or inlined instance that @location is in, or NULL. */
struct probe_location *matcher_add_location(struct matcher *matcher, struct match *match,
					    struct probe_location location,
					    struct function_instance *instance);
/* Adds a location that takes ownership of the rows of @resolved. */
void matcher_add_rows(struct matcher *matcher, struct match *match, struct line_instance *resolved,
		      enum location_kind kind);
