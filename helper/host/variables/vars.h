/* SPDX-License-Identifier: GPL-2.0 */
/* The variables of a plan: those after each probe, and those of --by and --if. */
#pragma once

#include <elfutils/libdw.h>

#include "runtime/plan/plan.h"

struct binary;
struct vars;

enum vars_site_kind {
	VARS_AT_POINT, /* a line, an address, a marker, or the start of a range */
	VARS_AT_ENTRY, /* where a function or an inlined copy begins: a span, or %entry */
	VARS_AT_RETURN, /* %return */
};

/**
 * struct vars_site - where variables are fetched
 * @binary: the file; NULL for a kernel function that no -k describes
 * @address: of the probed instruction
 * @kind: the role of the site in its probe
 * @function: the subprogram or the inlined subroutine that the probe names, whose variables are
 *	meant; NULL for the innermost one at @address
 * @folded_name: the symbol of @function, if it was folded into an identical function; else NULL
 * @line: the source line that the probe names, or 0
 * @marker_args: a USDT marker's arguments, as its note has them; else NULL
 * @kernel_symbol: the name of the kernel function, if @binary is NULL
 */
struct vars_site {
	struct binary *binary;
	u64 address;
	enum vars_site_kind kind;
	Dwarf_Die *function;
	const char *folded_name;
	u32 line;
	const char *marker_args;
	const char *kernel_symbol;
};

/*
 * @by and @condition are the arguments of --by and --if, or NULL.  Keys of --by that are not
 * variables are skipped.  A name in @condition is a counter if it is one of @events.
 */
struct vars *vars_new(struct plan *plan, const char *by, const char *condition,
		      const char *const *events, size_t nr_events);

/*
 * Before the first probe: each probe that @pattern selects (see is_probe_selected()) also fetches
 * the variable @text, unless it has one with that name.  @pattern must outlive @vars.
 */
void vars_add_implied(struct vars *vars, const char *pattern, const char *text);

/*
 * Call once for each plan.probes[@probe], after its def.kind is set.  @words is what follows the
 * probe in its argument, or NULL.  Returns true if its sites fetch something, and so must stay at
 * their addresses.
 */
bool vars_add_probe(struct vars *vars, u32 probe, const char *words);

/* The program for one POINT, ENTER, BEGIN or RESUME action of @probe.  It goes in plan.fetch. */
struct probestat_program vars_fetch(struct vars *vars, u32 probe, const struct vars_site *site);
/* Whether vars_fetch() has made @probe read $retval when a call ends. */
bool vars_needs_result(const struct vars *vars, u32 probe);

/*
 * After the last site: fills in each probe's variables, filter and retval program, and frees
 * @vars.  Dies if a name was found at no site, or the condition can be evaluated at none.
 */
void vars_finish(struct vars *vars);

/* A variable in scope at a site.  @unavailable_reason is NULL if it can be fetched. */
struct vars_entry {
	const char *name;
	const char *type;
	const char *kind; /* "parameter", "local", "return" or "argument" */
	const char *unavailable_reason;
};
