/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/report/report.h"

/* Prints report->tree with indentation, except for paths under @percent_limit of its cost. */
void print_tree(FILE *file, const struct report *report, double percent_limit);
/* Prints a line with the number of calls in overflow nodes, if there are any. */
void print_tree_overflow(FILE *file, const struct report *report);
