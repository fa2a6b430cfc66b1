// SPDX-License-Identifier: GPL-2.0
/* The commands that read saved reports: report and diff. */
#include <unistd.h>

#include "cmd/formulas.h"
#include "cmd/host_commands.h"
#include "cmd/measure.h"
#include "host/report_reader/callers.h"
#include "host/report_reader/callgrind.h"
#include "host/report_reader/diff_print.h"
#include "host/report_reader/folded.h"
#include "host/report_reader/html.h"
#include "host/report_reader/select.h"
#include "host/report_reader/symbolise.h"
#include "lib/output.h"
#include "lib/progress.h"

static void load_operand(struct saved *saved, const struct options *options, size_t operand)
{
	__autofree char *events = NULL;

	saved_load(saved, options->operands.items[operand].text);
	progress_begin("finding symbols");
	saved_symbolise(saved, options->paths.items, options->paths.nr, options->sysroot);
	vec_for_each(list, &options->events)
		append_format(&events, ",", "%s", list->text);
	if (events)
		saved_select(saved, events);
	vec_for_each(report, &saved->reports)
		formulas_bind_saved(report, options);
	progress_end();
}

/* Any other destination may be the terminal, or lead to it. */
static void show_writing_progress(const struct output *out)
{
	if (out->path)
		progress_begin("writing the report");
}

static void print_reports(FILE *file, const struct saved *saved, const struct options *options)
{
	struct report_style style = measure_get_style(options);

	style.list_all_probes = true;
	vec_for_each(report, &saved->reports) {
		report_print(file, report, &style);
		style.continued = true;
	}
}

static bool has_self_in_all_rows(const struct report *report)
{
	return !report->has_sampled_probes &&
	       !vec_find(probe, &report->probes,
			 probe->stats.events && probe->stats.events->has_unknown_self);
}

int cmd_report(const struct options *options)
{
	const struct report *checked = NULL;
	static struct saved saved;
	bool passed = true;
	struct output *out;

	if (options->operands.nr != 1)
		die("report takes one file, saved with probestat stat --json -o FILE");
	out = output_open(options->output, STDOUT_FILENO);
	if (options->format == FORMAT_FOLDED && options->events.nr && options->event_names.nr > 1)
		die("--folded shows one event; give -e only that one");
	load_operand(&saved, options, 0);
	if ((options->format == FORMAT_FOLDED || options->format == FORMAT_CALLGRIND ||
	     options->function) &&
	    !has_self_in_all_rows(saved_get_single_report(&saved)))
		die("this view divides the run among the probes, but some were armed for only "
		    "a part\nof it; measure without --max-overhead and --isolate");
	if (options->assertions.nr)
		checked = saved_get_single_report(&saved);
	show_writing_progress(out);
	if (assertions_replace_report(options))
		passed = formulas_check_assertions(out->file, checked, options);
	else if (options->format == FORMAT_HTML)
		print_html(out->file, saved_get_single_report(&saved));
	else if (options->format == FORMAT_FOLDED)
		print_folded(out->file, saved_get_single_report(&saved));
	else if (options->format == FORMAT_CALLGRIND)
		print_callgrind(out->file, saved_get_single_report(&saved));
	else if (options->function)
		print_callers(out->file, saved_get_single_report(&saved), options->function);
	else
		print_reports(out->file, &saved, options);
	output_close(out);
	progress_end();
	if (!assertions_replace_report(options))
		passed = formulas_check_beside_report(checked, options);
	return !passed;
}

int cmd_diff(const struct options *options)
{
	bool is_gate = options->has_fail_above || options->format == FORMAT_TAP;
	static struct saved old, new;
	static struct diff diff;
	struct output *out;

	if (options->operands.nr != 2)
		die("diff takes two files, OLD and NEW, saved with probestat stat --json -o FILE");
	diff.limit = options->fail_above;
	diff.gated_mask = options->compare ? diff_parse_statistics(options->compare) :
					     DIFF_DEFAULT_STATISTICS;
	out = output_open(options->output, STDOUT_FILENO);
	load_operand(&old, options, 0);
	load_operand(&new, options, 1);
	progress_begin("comparing the reports");
	diff_build(&diff, &old, &new);
	progress_end();
	show_writing_progress(out);
	if (options->format == FORMAT_JSON)
		diff_print_json(out->file, &diff);
	else if (is_gate)
		diff_print_tap(out->file, &diff);
	else
		diff_print_table(out->file, &diff);
	output_close(out);
	progress_end();
	return is_gate && diff.failure_count;
}
