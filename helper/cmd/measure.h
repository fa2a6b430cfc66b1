/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by stat, trace and start: creates a session from the options, and builds its reports. */
#pragma once

#include "cmd/options.h"
#include "cmd/stacks.h"
#include "runtime/report/report.h"
#include "runtime/session/calibrate.h"
#include "runtime/session/overhead_limit.h"
#include "runtime/session/session.h"

struct measurement {
	const struct options *options;
	struct plan plan;
	struct session session;
	struct overhead_limit overhead_limit;
	struct report_event events[PROBESTAT_MAX_COUNTERS];
	struct stack_resolver resolver;
	char *title; /* describes the target, for the report's title */
};

/* The state at the start of an interval.  All zeroes is the start of the session. */
struct interval {
	struct probestat_reading totals;
	struct overhead overhead;
	u64 elapsed_ns;
};

/*
 * Loads the probes, calibrates and configures a session, ready for session_start().  The result is
 * static.
 */
struct measurement *measure_prepare(const struct options *options);
/* As measure_prepare(), for a @measurement whose options, plan, target and counters are set. */
void measure_prepare_plan(struct measurement *measurement);
/* The last step of measure_prepare(): calibrates, and configures a new session of the module. */
void measure_open_session(struct measurement *measurement);

/*
 * Opens -o.  The default is stderr if a command is launched, as in perf stat, and otherwise stdout.
 */
struct output *measure_open_output(const struct options *options);
struct report_style measure_get_style(const struct options *options);

/*
 * Builds @report for the whole stopped session if @interval is NULL.  Otherwise builds it for the
 * time since @interval, and advances @interval.  @report is valid until the next call.
 */
void measure_build(struct measurement *measurement, struct interval *interval,
		   struct report *report);
/* Calls measure_build(), prints the report to @file, and frees it. */
void measure_report(struct measurement *measurement, struct interval *interval,
		    const struct report_style *style, FILE *file);
/* A stack_describer whose @context is a struct measurement. */
const struct stack *measure_describe_stack(void *context, const struct probestat_stack *copy);
