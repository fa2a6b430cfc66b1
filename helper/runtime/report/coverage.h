/* SPDX-License-Identifier: GPL-2.0 */
/* The coverage of probes that were armed for only a part of the run. */
#pragma once

#include "runtime/report/report.h"

/* Records that @probe of @report was armed for the fraction @coverage of the run. */
void probe_set_coverage(struct report *report, struct report_probe *probe, double coverage);
double probe_get_coverage(const struct report_probe *probe);
/* A percentage, which is never rounded to 0 or to 100. */
struct number_text format_coverage(const struct report_probe *probe);
/* Whether summary->self is known.  It is not if a nested probe may have been disarmed. */
bool has_self(const struct report *report, const struct summary *summary);
/* Makes has_self() false for each summary of @stats. */
void stats_clear_self(struct hit_stats *stats);
void append_coverage_footnote(char **text, const struct report *report);
