// SPDX-License-Identifier: GPL-2.0
/* -M and --assert.  An input with a colon and a space is an assertion, and any other a metric. */
#include <math.h>

#include "fuzz.h"
#include "runtime/report/assertion.h"
#include "runtime/report/variables.h"

static struct report report;
static assertion_vec assertions;

static void make_report(void)
{
	static const char *const events[] = { "instructions", "cycles", "cycles:k", "task-clock" };
	struct report_probe *probe = vec_add(&report.probes);
	struct var_summary *var = vec_add(&probe->stats.vars);

	probe->name = xstrdup("parse");
	probe->stats.hits = 200;
	probe->stats.measured = 200;
	probe->stats.events = xcalloc(ARRAY_SIZE(events), sizeof(*probe->stats.events));
	probe->stats.nr_events = ARRAY_SIZE(events);
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		report.events[report.nr_events++].name = xstrdup(events[i]);
		probe->stats.events[i] = (struct summary){
			.sum = 200000 * i, .mean = 1000.0 * i, .p50 = 1000 * i, .p99 = 1000 * i
		};
	}
	report.events[3].nanoseconds = true;
	*var = (struct var_summary){
		.name = xstrdup("len"),
		.count = 200,
		.is_signed = true,
		.integers = { -200, -1000, 1000, -100, 900 },
		.mean = -1,
	};
	report_add_predefined_metrics(&report);
}

static void process_input(const char *data, size_t)
{
	struct estimate values[MAX_METRICS];

	make_report();
	if (strstr(data, ": ")) {
		assertions_add(&assertions, &report, data);
		assertions_check(sink, &assertions, &report);
		return;
	}
	report_add_metric(&report, data);
	stats_evaluate_metrics(&report, report.probes.items, &report.probes.items->stats, values);
	for (size_t i = 0; i < report.metrics.nr; i++)
		ensure(values[i].problem ? isnan(values[i].value) :
					   values[i].low <= values[i].value &&
						   values[i].value <= values[i].high);
	report_print(sink, &report, &(struct report_style){ .format = FORMAT_CSV });
}

static void free_state(void)
{
	assertions_free(&assertions);
	assertions = (assertion_vec){};
	report_free(&report);
}
