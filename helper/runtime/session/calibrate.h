/* SPDX-License-Identifier: GPL-2.0 */
/* Measures what a hit adds to each counter on this machine, so that the module can remove it. */
#pragma once

#include "runtime/session/session.h"

/* Runs the module's PROBESTAT_SITE_TRIAL.  Call it first, for every session with probes. */
void run_site_trial(void);

/*
 * Sets session->calibration, for the session's configuration and counters and the sites of @plan,
 * which may be NULL.  It runs on each core type.  Call it before session_open() or, with kernel
 * functions, once session->kprobes is set.  A counter that cannot be created is left alone, for the
 * real session to report.
 */
void calibrate_session(struct session *session, const struct plan *plan);
/* Gives the costs to the module.  The session's counters must have been added. */
void session_set_costs(const struct session *session);
/* Does both again once the session's sites are armed, if they are enough to slow a hit down. */
void recalibrate_session(struct session *session);

/* What the hits of a session have cost so far.  The difference of two is that of an interval. */
struct overhead {
	u64 hits;
	u64 traps; /* see struct probestat_trap_counts */
	u64 insertions; /* and removals, which have the same price; see struct probestat_overhead */
	u64 ns; /* the time that the hits added to the target's threads */
};

/* Works at any time after session_open(), whichever events the session counts. */
struct overhead session_get_overhead(const struct session *session);
/* The mean time of the hits in @overhead, or that of an ordinary hit if there are none. */
double session_get_hit_ns(const struct session *session, const struct overhead *overhead);
