/* SPDX-License-Identifier: GPL-2.0 */
/* Labels for the rows of a report.  Each is the shortest probe text that is unique. */
#pragma once

#include "host/resolve/source_function.h"

/* Removes the @functions that have no instance, sorts the rest and sets their labels. */
void source_functions_sort_and_label(struct binary *bin, struct source_functions *functions);
