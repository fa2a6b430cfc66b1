/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/session/session.h"

/*
 * Adds the counter @def as @name, after removing from it the events that their core types lack.
 * Returns 0, or an errno with the session unchanged.
 */
int session_try_counter(struct session *session, struct probestat_counter *def, const char *name);
/* Fills the empty @counters with those events of @list that every core type can count at once. */
void counters_add_available(struct counters *counters, const char *list);
/*
 * Fills the empty @counters with the default events that each core type can count at once.  With
 * @count_both_modes, the hardware events have the modifiers :uk.
 */
void counters_choose_defaults(struct counters *counters, bool count_both_modes);
/*
 * Chooses the units of shared PMUs that serve the CPUs of -C, and dies unless session->counters fit
 * on each core type.  Call it before calibrate_session().
 */
void session_prepare_counters(struct session *session);
/* Adds session->counters, or dies naming the one that fails. */
void session_add_counters(struct session *session);
/* With session->debug, prints each counter as it was made for the targets. */
void session_debug_counters(const struct session *session);

/*
 * Prints a notice for lost or detached threads, and for each counter that failed for some thread,
 * that some core type lacks, or that by default leaves out the probed kernel functions.
 */
void session_print_losses(const struct session *session);
