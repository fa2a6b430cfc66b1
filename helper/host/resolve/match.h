/* SPDX-License-Identifier: GPL-2.0 */
/* Resolves a parsed point to locations in a binary, for the site selector. */
#pragma once

#include "host/placement/site_selector.h"
#include "host/resolve/syntax.h"
#include "host/variables/vars.h"

/* The value of probe_location.context. */
struct location_context {
	struct vars_site site;
	struct vars *vars;
};

/* One row of a report.  It owns the ranges and contexts of its locations. */
struct match {
	char *label; /* NULL to use the text of the probe */
	char *file; /* the path of its source, or NULL */
	u32 line;
	const char *refusal; /* or NULL */
	bool optional; /* it was matched implicitly, as by a glob, so a refusal is not fatal */
	bool ignores_variables; /* the probe's variable list does not apply to this match */
	bool next_line; /* --lines: the match before it is a line of the same function */
	VEC(struct probe_location) locations; /* never empty */
};

typedef VEC(struct match) match_vec;

struct match_options {
	bool span; /* measure a function's calls as spans, rather than its entry as a point */
	bool copies; /* a match for each instance of a function */
	bool lines; /* after each function, a span for each of its lines */
	bool tentative; /* an empty result is not an error */
};

/* The matches of @point in @bin.  Dies if there is none, unless @options.tentative. */
match_vec matches_find(struct binary *bin, const struct point *point, struct match_options options);
/* Leaves @match empty. */
void match_free(struct match *match);
void matches_free(match_vec *matches);
