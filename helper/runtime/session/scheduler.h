/* SPDX-License-Identifier: GPL-2.0 */
/* A policy that decides which probes are enabled when, through session_set_windows(). */
#pragma once

#include "lib/util.h"

struct session;

/* A policy embeds this, and sets session->scheduler before session_start(). */
struct scheduler {
	/* Runs just before PROBESTAT_START.  Both return the time to the next update(), in ns. */
	u64 (*start)(struct scheduler *scheduler, struct session *session);
	/* Runs from session_wait(), until the session stops. */
	u64 (*update)(struct scheduler *scheduler, struct session *session);
	u64 next_update_ns; /* CLOCK_MONOTONIC; 0 before the start */
};
