/* SPDX-License-Identifier: GPL-2.0 */
/* Applies -M and --assert to a plan before a run, and to a report after it. */
#pragma once

#include "cmd/options.h"
#include "runtime/events/events.h"
#include "runtime/report/assertion.h"

/* Calls @callback for each variable that -M or --assert names.  See is_probe_selected(). */
typedef void variable_callback(void *context, const char *pattern, const char *name);
void formulas_list_variables(const struct options *options, variable_callback *callback,
			     void *context);

/*
 * Makes @plan sum the variables that -M and --assert name.  Dies if it lacks one of their probes or
 * variables.  With NULL @counters, the events are those that @options could give.
 */
void formulas_bind_plan(struct plan *plan, const struct options *options,
			const struct counters *counters);
/*
 * Makes @probe sum its variable number @index.  If that is not an integer, dies if @required, and
 * otherwise does nothing.
 */
void sum_variable(struct plan_probe *probe, size_t index, bool required);

void formulas_add_metrics(struct report *report, const struct options *options);
/* As formulas_add_metrics(), but dies if the saved @report lacks a probe or a variable. */
void formulas_bind_saved(struct report *report, const struct options *options);

/* Whether the TAP of --assert takes the place of the report. */
bool assertions_replace_report(const struct options *options);
/* Checks --assert and prints TAP to @file.  Returns false if an assertion fails. */
bool formulas_check_assertions(FILE *file, const struct report *report,
			       const struct options *options);
/* The same on stdout, if there is any --assert, after the report has gone to its own file. */
bool formulas_check_beside_report(const struct report *report, const struct options *options);
