/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/report/report.h"

/* Prints the first event's self cost on each measured path, in the format of flamegraph.pl. */
void print_folded(FILE *file, const struct report *report);
