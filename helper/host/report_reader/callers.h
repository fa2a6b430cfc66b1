/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/report/report.h"

/* Prints the callers and callees of the probe @name.  Dies if @report lacks it, or has no tree. */
void print_callers(FILE *file, const struct report *report, const char *name);
