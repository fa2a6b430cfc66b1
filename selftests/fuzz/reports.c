// SPDX-License-Identifier: GPL-2.0
/* Saved reports.  One that loads must print in every form, and its JSON must load again. */
#include "fuzz.h"
#include "host/report_reader/callers.h"
#include "host/report_reader/callgrind.h"
#include "host/report_reader/diff_print.h"
#include "host/report_reader/html.h"
#include "host/report_reader/select.h"
#include "host/report_reader/folded.h"

static struct saved saved, reloaded;
static struct diff diff;
static FILE *input;

static void load_reports(struct saved *to, const char *data, size_t length)
{
	if (input)
		fclose(input);
	input = fmemopen((void *)data, length, "r");
	saved_read(to, input, "fuzz");
}

static void reload_report(const struct report *report)
{
	jmp_buf *catcher = die_catcher;
	__autofree char *json = NULL;
	size_t length;
	FILE *out = open_memory_stream(&json, &length);

	report_print(out, report, &(struct report_style){ .format = FORMAT_JSON });
	fclose(out);
	die_catcher = NULL;
	load_reports(&reloaded, json, length);
	die_catcher = catcher;
}

static void process_input(const char *data, size_t length)
{
	const struct report *report;

	load_reports(&saved, data, length);
	report = saved_get_single_report(&saved);
	reload_report(report);

	/* --lines reads the source that a report names. */
	vec_for_each(probe, &report->probes) {
		if (probe->source) {
			free(probe->source);
			probe->source = xstrdup(probe->line % 8 ? "source.c" : "absent.c");
		}
	}
	report_print(sink, report,
		     &(struct report_style){ .hist = true, .list_all_probes = length % 2 });
	report_print(sink, report, &(struct report_style){ .format = FORMAT_CSV });
	print_folded(sink, report);
	print_callgrind(sink, report);
	if (report->tree && report->probes.nr && !report->probes.items->point)
		print_callers(sink, report, report->probes.items->name);
	print_html(sink, report);

	diff.gated_mask = length % 2 ? DIFF_DEFAULT_STATISTICS : BIT(NR_DIFF_STATISTICS) - 1;
	diff_build(&diff, &saved, &reloaded);
	diff_print_table(sink, &diff);
	diff_print_tap(sink, &diff);
	diff_print_json(sink, &diff);
	saved_select(&saved, report->events[report->nr_events - 1].name);
}

static void free_state(void)
{
	saved_free(&saved);
	saved_free(&reloaded);
	diff_free(&diff);
}
