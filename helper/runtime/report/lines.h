/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include "runtime/report/report.h"

/* Lines without code that are shown before a probed line. */
#define CONTEXT_LINES 8

/* Whether print_lines() shows @probe, and print_table() therefore does not. */
bool is_line_probe(const struct report *report, const struct report_probe *probe);
void print_lines(FILE *file, const struct report *report);

/* @probes are the @count line probes of one source file, in the order of their lines. */
typedef void source_printer(FILE *file, const struct report *report,
			    const struct report_probe **probes, size_t count, const void *context);
/* Calls @print for each source file. */
void print_source_files(FILE *file, const struct report *report, source_printer *print,
			const void *context);
