// SPDX-License-Identifier: GPL-2.0
#include "host/report_reader/html_slowest.h"
#include "runtime/report/bounds.h"
#include "runtime/report/slowest.h"
#include "runtime/report/stats.h"

static void print_stack(FILE *file, const struct stack *stack, size_t column_count)
{
	fprintf(file, "<tr hidden><td><td class=\"stack\" colspan=\"%zu\">", column_count - 1);
	vec_for_each(frame, &stack->frames) {
		__autofree char *text = frame_format(frame);

		html_print_text(file, text);
		fputc('\n', file);
	}
	html_print_text(file, stack_get_remark(stack) ?: "");
	fputs("</tr>", file);
}

static void print_call(FILE *file, const struct report *report, const struct report_probe *probe,
		       const struct slow_call *call)
{
	fputs("<tbody><tr><td class=\"text\">", file);
	if (call->has_stack)
		fputs("<button class=\"toggle\" aria-expanded=\"false\" aria-label=\"Stack\">"
		      "</button>",
		      file);
	fprintf(file, "#%td<td>%llu.%06llu<td>%u/%u", call - probe->slowest.items + 1,
		call->time / NS_PER_SECOND, call->time / 1000 % 1000000, call->pid, call->tid);
	for (size_t i = 0; i < report->nr_events; i++) {
		const struct summary *summary = stats_get_summary(&probe->stats, i);
		double value = (double)call->values[i], error = summary ? summary->call_error : 0;

		html_print_number_cell(file, value,
				       format_bounded(&report->events[i], value, error));
	}
	fputs("<td class=\"text\">", file);
	vec_for_each(var, &call->vars) {
		__autofree char *text = xasprintf("%s=%s ", var->name, var->value.text ?: "null");

		html_print_text(file, text);
	}
	fputs("</tr>", file);
	if (call->has_stack)
		print_stack(file, &call->stack, report->nr_events + 4);
	fputs("</tbody>\n", file);
}

static void print_probe_calls(FILE *file, const struct report *report,
			      const struct report_probe *probe, bool is_open)
{
	fprintf(file, "<details%s><summary>", is_open ? " open" : "");
	html_print_text(file, probe->name);
	fputs("</summary>\n<table><thead><tr><th class=\"text\">call<th>time<th>pid/tid", file);
	for (size_t i = 0; i < report->nr_events; i++) {
		fputs("<th>", file);
		html_print_text(file, report->events[i].name);
	}
	fputs("<th class=\"text\">variables</thead>\n", file);
	vec_for_each(call, &probe->slowest)
		print_call(file, report, probe, call);
	fputs("</table>\n", file);
	if (probe->slowest_lost)
		fprintf(file,
			"<p class=\"note\">%s calls that may belong here were lost, for lack of memory.</p>\n",
			format_count(probe->slowest_lost).text);
	fputs("</details>\n", file);
}

void html_print_slowest(FILE *file, const struct report *report)
{
	__autofree const struct report_probe **probes = NULL;
	size_t printed_count = 0;

	if (!report->slowest_by)
		return;
	probes = sort_probes_by_cost(report, 0);
	fputs("<h2>Slowest calls <small>by ", file);
	html_print_text(file, report->slowest_by);
	fputs("</small></h2>\n<div class=\"pane\" id=\"slowest\">\n", file);
	for (const struct report_probe **probe = probes; *probe; probe++)
		if ((*probe)->slowest.nr || (*probe)->slowest_lost)
			print_probe_calls(file, report, *probe, !printed_count++);
	fputs("</div>\n", file);
}
