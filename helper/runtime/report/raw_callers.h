/* SPDX-License-Identifier: GPL-2.0 */
/* The keys of --by caller that have no source line, in a form that `report -x` can symbolise. */
#pragma once

#include "runtime/report/report.h"
#include "runtime/stack/frames.h"

/* An element of report.raw_callers. */
struct raw_caller {
	u32 probe; /* index in report.probes */
	char *text; /* as in the keys of its groups */
	struct stack_frame frame; /* the parts of the module's key */
	bool is_jump; /* the key has PROBESTAT_CALLER_JUMP: the caller made a tail call */
	/*
	 * The entry sites of @probe, to search for tail calls that reach them.  Set in at least one
	 * caller of each probe, and possibly empty in the others.
	 */
	struct stack entries;
};

void raw_caller_free(struct raw_caller *caller);
void raw_callers_free(struct report *report);
/* Writes the member "callers", if there are any.  It must follow the groups. */
void raw_callers_print_json(struct json_writer *json, const struct report *report);
