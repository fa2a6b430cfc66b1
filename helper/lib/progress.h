/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A line of progress on stderr, if that is a terminal.  It appears once the phases of a command
 * have taken a second together, or $PROBESTAT_PROGRESS_DELAY seconds.  During a phase, nothing but
 * die() and print_notice() may write to the terminal.
 */
#pragma once

#include "lib/util.h"

/* Ends any phase and begins another.  @label is short, and must stay allocated. */
void progress_begin(const char *label);
/* Likewise, if @file is a regular file.  Its offset then gives the percentage. */
void progress_begin_reading(const char *label, FILE *file);
/* Sets the percentage of the phase.  A @total of 0 hides it. */
void progress_update(size_t done, size_t total);
void progress_end(void);
/* Erases the line until its next update.  The caller has locked stderr with flockfile(). */
void progress_erase(void);
