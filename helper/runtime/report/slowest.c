// SPDX-License-Identifier: GPL-2.0
#include "lib/columns.h"
#include "runtime/report/bounds.h"
#include "runtime/report/json.h"
#include "runtime/report/slowest.h"
#include "runtime/report/stats.h"

#define NS_PER_US 1000

void slowest_free(struct report_probe *probe)
{
	vec_for_each(call, &probe->slowest) {
		vec_for_each(var, &call->vars) {
			free(var->name);
			free(var->value.text);
		}
		free(call->vars.items);
		stack_free(&call->stack);
	}
	free(probe->slowest.items);
}

static void print_call_json(struct json_writer *json, const struct report *report,
			    const struct slow_call *call)
{
	json_begin_object(json, NULL);
	json_write_u64(json, "time", call->time);
	json_write_u64(json, "pid", call->pid);
	json_write_u64(json, "tid", call->tid);
	json_write_u64(json, "cpu", call->cpu);
	json_begin_object(json, "events");
	for (size_t i = 0; i < report->nr_events; i++)
		json_write_u64(json, report->events[i].name, call->values[i]);
	json_end_object(json);
	json_begin_object(json, "vars");
	vec_for_each(var, &call->vars)
		print_json_key(json, var->name, &var->value);
	json_end_object(json);
	if (call->has_stack)
		stack_print_json(json, &call->stack);
	json_end_object(json);
}

void slowest_print_json(struct json_writer *json, const struct report *report,
			const struct report_probe *probe)
{
	if (!report->slowest_by || probe->point)
		return;
	json_begin_array(json, "slowest");
	vec_for_each(call, &probe->slowest)
		print_call_json(json, report, call);
	json_end_array(json);
	if (probe->slowest_lost)
		json_write_u64(json, "slowest_lost", probe->slowest_lost);
}

/* Prints @text on a row of its own, under the columns of a call. */
static void add_detail(struct columns *columns, const char *text)
{
	columns_skip_to(columns, 1);
	columns_end_row_with(columns, text);
}

static bool is_same_stack(const struct stack *a, const struct stack *b)
{
	if (a->frames.nr != b->frames.nr || stack_get_remark(a) != stack_get_remark(b))
		return false;
	for (size_t i = 0; i < a->frames.nr; i++) {
		const struct stack_frame *x = &a->frames.items[i], *y = &b->frames.items[i];

		if (x->offset != y->offset || strcmp(x->binary ?: "", y->binary ?: "") ||
		    strcmp(x->function ?: "", y->function ?: ""))
			return false;
	}
	return true;
}

static void add_stack(struct columns *columns, const struct report_probe *probe,
		      const struct slow_call *call)
{
	const struct slow_call *first = vec_find(each, &probe->slowest,
						 each == call ||
							 is_same_stack(&each->stack, &call->stack));

	if (first != call && call->stack.frames.nr > 1) {
		__autofree char *text = xasprintf("  (the stack of #%td)",
						  first - probe->slowest.items + 1);

		return add_detail(columns, text);
	}
	vec_for_each(frame, &call->stack.frames) {
		__autofree char *name = frame_format(frame);
		__autofree char *text = xasprintf("  %s", name);

		add_detail(columns, text);
	}
	if (stack_get_remark(&call->stack)) {
		__autofree char *text = xasprintf("  %s", stack_get_remark(&call->stack));

		add_detail(columns, text);
	}
}

static void add_call(struct columns *columns, const struct report *report,
		     const struct report_probe *probe, const struct slow_call *call)
{
	__autofree char *vars = xstrdup("");

	columns_addf(columns, "#%td", call - probe->slowest.items + 1);
	columns_addf(columns, "%llu.%06llu", call->time / NS_PER_SECOND,
		     call->time % NS_PER_SECOND / NS_PER_US);
	columns_addf(columns, "%u/%u", call->pid, call->tid);
	for (size_t i = 0; i < report->nr_events; i++)
		columns_add(columns, format_bounded(&report->events[i], (double)call->values[i],
						    i < probe->stats.nr_events ?
							    probe->stats.events[i].call_error :
							    0)
					     .text);
	vec_for_each(var, &call->vars)
		append_format(&vars, " ", "%s=%s", var->name, var->value.text ?: "null");
	columns_end_row_with(columns, vars);
	add_stack(columns, probe, call);
}

static void print_probe_calls(FILE *file, const struct report *report,
			      const struct report_probe *probe)
{
	char align[MAX_COLUMNS + 1] = "lll";
	struct columns columns = { .align = align };

	memset(align + strlen(align), 'r', report->nr_events);
	align[strlen(align)] = 'l';
	fputs("\nSlowest calls of ", file);
	print_escaped(file, probe->name);
	fputs(", by ", file);
	print_escaped(file, report->slowest_by);
	fputs(":\n", file);

	columns_add(&columns, "");
	columns_add(&columns, "time");
	columns_add(&columns, "pid/tid");
	for (size_t i = 0; i < report->nr_events; i++)
		columns_add(&columns, report->events[i].name);
	columns_end_row(&columns);
	vec_for_each(call, &probe->slowest)
		add_call(&columns, report, probe, call);
	columns_print(&columns, file);
	if (probe->slowest_lost)
		fprintf(file, "%s calls that may belong here were lost, for lack of memory.\n",
			format_count(probe->slowest_lost).text);
}

void slowest_print_text(FILE *file, const struct report *report)
{
	__autofree const struct report_probe **probes = NULL;

	if (!report->slowest_by)
		return;
	probes = sort_probes_by_cost(report, 0);
	for (const struct report_probe **probe = probes; *probe; probe++)
		if ((*probe)->slowest.nr || (*probe)->slowest_lost)
			print_probe_calls(file, report, *probe);
}
