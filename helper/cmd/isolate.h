/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --isolate.  A first session, the survey, has all probes armed and learns which of them nest.  A
 * second one measures them set by set: in a run of the command for each set, or in alternating
 * windows on a running target.
 */
#pragma once

#include "cmd/measure.h"
#include "runtime/report/nesting.h"
#include "runtime/session/scheduler.h"

/* Zero it.  All fields are private. */
struct isolation {
	struct scheduler scheduler; /* first, so that its callbacks can find the rest */
	struct measurement *measurement; /* NULL without --isolate */
	struct measurement survey;
	struct report survey_report;
	struct probe_nesting *nestings; /* by probe; NULL until the survey has ended */
	struct probestat_window *windows; /* by probe */
	u32 set_count;
	u32 set; /* the one that is being measured; @set_count for the run without probes */
	bool is_complete; /* the second session has measured every set */

	/* For a running target. */
	u64 drain_deadline_ns; /* 0 while @set is enabled */
	u64 *endless_spans; /* by set: those that were still open at its last drain deadline */

	/* For a command. */
	struct probestat_reading run_start; /* the totals before the current run */
	u64 elapsed_ns; /* this and @totals: sums over the runs without probes */
	u64 totals[PROBESTAT_MAX_COUNTERS];
};

/* Call it before session_start(). */
void isolation_prepare(struct isolation *isolation, struct measurement *measurement);
/*
 * Waits for the end of the survey, and starts the second session.  If it cannot, the first is left
 * to be reported.
 */
void isolation_finish_survey(struct isolation *isolation);
/* Call it when session_wait() gives SESSION_ENDED.  Returns true if it has launched another run. */
bool isolation_start_next_run(struct isolation *isolation);
/* Calls measure_build() for the whole session, and adds what only the survey has measured. */
void isolation_build_report(struct isolation *isolation, struct report *report);
