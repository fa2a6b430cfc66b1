/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/report/report.h"

/* Prints @report in the Callgrind format, which KCachegrind and callgrind_annotate read. */
void print_callgrind(FILE *file, const struct report *report);
