/* SPDX-License-Identifier: GPL-2.0 */
/* Resolves the probes of the command line to a plan. */
#pragma once

#include <sys/types.h>

#include "runtime/plan/plan.h"

struct probe_request {
	const char *text;
	const char *file; /* of the preceding -x or -k; NULL for the target's executable */
	bool kernel; /* it follows -k, which gives @file, or --kernel */
};

/* A variable that -M or --assert names; see vars_add_implied(). */
struct implied_request {
	char *pattern;
	char *variable;
};

struct request {
	VEC(struct probe_request) probes;
	VEC(struct implied_request) implied;
	const char *executable; /* the path of the program to launch, or NULL */
	pid_t pid; /* a running target, whose own files are then used, or 0 */
	const char *sysroot; /* or NULL */
	const char *by; /* the argument of --by, or NULL */
	const char *condition; /* --if, or NULL */
	const char *const *events; /* the names that @condition may use */
	size_t nr_events;
	bool lines; /* --lines: after each function, a span named FILE:LINE for each of its lines */
	bool copies; /* --copies: a row for each inlined instance and clone */
	bool kernel_functions; /* see struct options */
	VEC(const char *) kernel_images; /* the argument of every -k */
	bool offline; /* the plan is for another machine, so this kernel does not matter */
	bool traces; /* the session may be a trace */
	bool independent_probes; /* probes may be disabled individually */
};

/* Fills the zeroed @plan, or dies.  Its files stay open. */
void resolve_plan(struct plan *plan, const struct request *request);
