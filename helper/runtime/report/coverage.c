// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "runtime/report/coverage.h"
#include "runtime/report/stats.h"

void probe_set_coverage(struct report *report, struct report_probe *probe, double coverage)
{
	if (coverage >= 1 || probe->state == PROBE_REFUSED)
		return;
	probe->is_sampled = true;
	probe->coverage = coverage;
	report->has_sampled_probes = true;
}

double probe_get_coverage(const struct report_probe *probe)
{
	return probe->is_sampled ? probe->coverage : 1;
}

struct number_text format_coverage(const struct report_probe *probe)
{
	double percent = MIN(100 * probe->coverage, 99.9);
	struct number_text number;

	if (percent && percent < 0.001)
		return (struct number_text){ "<0.001%" };
	snprintf(number.text, sizeof(number.text), percent < 1 ? "%.2g%%" : "%.1f%%", percent);
	return number;
}

bool has_self(const struct report *report, const struct summary *summary)
{
	return has_sums(summary) && !summary->has_unknown_self && !report->has_sampled_probes;
}

void stats_clear_self(struct hit_stats *stats)
{
	for (size_t i = 0; i < stats->nr_events; i++)
		stats->events[i].has_unknown_self = true;
}

void append_coverage_footnote(char **text, const struct report *report)
{
	if (report->has_sampled_probes)
		append_format(text, "",
			      "Coverage is the part of the time in which a probe was armed. "
			      "Its calls and totals are those of that part.\n");
}
