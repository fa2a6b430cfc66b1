/* SPDX-License-Identifier: GPL-2.0 */
/* -r and --warmup: runs the command several times in one session. */
#pragma once

#include "cmd/measure.h"
#include "runtime/report/runs.h"

/* Set @measurement, and zero the rest. */
struct repetition {
	struct measurement *measurement;
	struct run_log log;
	bool interrupted; /* a signal ended a run, which is in the totals but not in @log */

	/* The rest is private. */
	VEC(u64) reference_ns; /* see struct report_run */
	u64 started_runs; /* warm-up runs included */
	u64 first_start_ns;
	u64 progress_ns; /* when progress was last printed */
	u64 progress_runs; /* @started_runs at that time */
	bool failure_printed;
};

/* Does the warm-up runs, and then session_start(). */
void repetition_start(struct repetition *repetition);
/*
 * Call it when session_wait() gives SESSION_ENDED.  Records the run, and returns true if it has
 * launched another.
 */
bool repetition_start_next_run(struct repetition *repetition);
/* Moves the recorded runs to @report, which is that of the whole session. */
void repetition_add_to_report(struct repetition *repetition, struct report *report);
