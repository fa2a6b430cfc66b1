// SPDX-License-Identifier: GPL-2.0
/* Makes a report from the module's statistics. */
#include "runtime/kernel/sites.h"
#include "runtime/report/accumulator.h"
#include "runtime/report/build.h"
#include "runtime/report/slowest_build.h"
#include "runtime/session/items.h"
#include "runtime/report/keys.h"
#include "runtime/report/metrics.h"
#include "runtime/report/stats.h"
#include "runtime/report/tree_fetch.h"

static const char *get_key_name(const struct report_input *input, size_t index)
{
	if (input->config->keys[index] < PROBESTAT_KEY_VAR)
		return builtin_key_names[input->config->keys[index]];
	vec_for_each(probe, &input->plan->probes) {
		const struct plan_var *var = get_key_var(input, probe, index);

		if (var)
			return var->name;
	}
	return "value";
}

/* Returns why a probe with the PROBESTAT_STATUS_* @flags may have missed calls, or NULL. */
static char *describe_missed_calls(u32 flags)
{
	static const struct {
		u32 flag;
		const char *text;
	} reasons[] = {
		{ PROBESTAT_STATUS_FILE_CHANGED,
		  "the file was modified, and its new contents were not probed" },
		{ PROBESTAT_STATUS_FILE_REPLACED,
		  "the file was replaced or deleted, and no new file was probed" },
		{ PROBESTAT_STATUS_UNLOADED, "its module was unloaded" },
		{ PROBESTAT_STATUS_PTRACED, "a process was not probed while it was under ptrace" },
		{ PROBESTAT_STATUS_MAPPED_AS_DATA,
		  "a process was not probed, since it also maps this code as data" },
		{ PROBESTAT_STATUS_SHADOW_STACK,
		  "a call instruction was not probed in a process with a shadow stack" },
		{ PROBESTAT_STATUS_CODE_COPIED,
		  "a process ran a copy of this code with its breakpoint and got SIGTRAP; "
		  "use -D to start after the copy is made" },
	};
	char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++)
		if (flags & reasons[i].flag)
			append_format(&text, "; ", "%s", reasons[i].text);
	return text;
}

static void read_status(struct report *report, const struct probestat_probe_status *status)
{
	struct report_probe *probe;

	check_module_data(status->item.size >= sizeof(*status) &&
			  status->probe < report->probes.nr);
	probe = &report->probes.items[status->probe];
	if (probe->state == PROBE_REFUSED)
		return;
	if (status->error &&
	    report->source->input.plan->probes.items[status->probe].kernel_symbol) {
		probe->state = PROBE_REFUSED;
		probe->reason = xstrdup(describe_kernel_refusal(status->error));
	} else if (status->error) {
		probe->state = PROBE_REFUSED;
		probe->reason = xasprintf(
			"the kernel cannot probe the instruction at file offset %#llx (errno %u)",
			status->error_offset, status->error);
	} else if (status->flags & PROBESTAT_STATUS_DONE) {
		probe->state = PROBE_MAX_CALLS;
	} else {
		free(probe->reason);
		probe->reason = describe_missed_calls(status->flags);
		if (probe->reason)
			probe->state = PROBE_INCOMPLETE;
		else if (status->flags & PROBESTAT_STATUS_MAPPED)
			probe->state = PROBE_ARMED;
	}
}

static void read_total(struct report *report, const struct probestat_row *row)
{
	struct stats_accumulator accumulator;

	check_module_data(row_is_complete(row, report->nr_events) &&
			  row->probe < report->probes.nr);
	accumulator_start(&accumulator, &report->probes.items[row->probe].stats, report->nr_events);
	accumulator_select_vars(&accumulator,
				&report->source->input.plan->probes.items[row->probe]);
	accumulator_add_row(&accumulator, row);
	accumulator_finish(&accumulator, report->events);
}

static void read_filtered(struct report *report, const struct probestat_filtered *filtered)
{
	check_module_data(filtered->item.size >= sizeof(*filtered) &&
			  filtered->probe < report->probes.nr);
	report->probes.items[filtered->probe].filtered = filtered->count;
}

static void read_items(struct report *report, enum probestat_rows_kind kind)
{
	struct row_reader reader = { .input = &report->source->input };
	const struct probestat_item *item;

	row_reader_start(&reader, (struct probestat_rows){ .kind = kind });
	while ((item = row_reader_next_item(&reader))) {
		if (item->type == PROBESTAT_ITEM_PROBE)
			read_status(report, (const void *)item);
		else if (item->type == PROBESTAT_ITEM_ROW)
			read_total(report, (const void *)item);
		else if (item->type == PROBESTAT_ITEM_FILTERED)
			read_filtered(report, (const void *)item);
	}
	report->group_count = reader.request.out_groups;
	free(reader.buffer);
}

static void add_probe(struct report *report, const struct plan_probe *from)
{
	struct report_probe *probe = vec_add(&report->probes);
	u32 kind = from->def.kind;

	probe->name = xstrdup(from->name);
	probe->source = xstrdup_or_null(from->source);
	probe->line = from->line;
	probe->point = kind != PROBESTAT_PROBE_SPAN;
	probe->approximate = from->approximate;
	probe->reason = xstrdup_or_null(from->refusal);
	if (from->refusal)
		probe->state = PROBE_REFUSED;
	else if ((kind == PROBESTAT_PROBE_SPAN || kind == PROBESTAT_PROBE_POINT) &&
		 !from->kernel_symbol)
		probe->state = PROBE_NOT_MAPPED;
}

static void name_unmapped_binaries(struct report *report, const struct plan *plan)
{
	vec_for_each(file, &plan->files) {
		vec_for_each(action, &file->actions) {
			struct report_probe *probe = &report->probes.items[action->probe];

			/* A HOLD site can be in another file than the probe's own code. */
			/* NOLINTNEXTLINE(*.NullDereference): action->probe is in range */
			if (probe->state == PROBE_NOT_MAPPED && !probe->binary &&
			    action->kind != PROBESTAT_ACTION_HOLD)
				probe->binary = xstrdup(file->path);
		}
	}
}

/* A function's lines are consecutive probes, and all but the first have this flag. */
static bool is_line_span(const struct plan *plan, u32 index)
{
	for (size_t i = index; i < plan->probes.nr && i <= index + 1; i++)
		if (plan->probes.items[i].def.flags & PROBESTAT_PROBE_SHARED_TOTAL)
			return true;
	return false;
}

/* An inlined call may leave no instruction, so no hits do not show that there was none. */
static void mark_idle_inlined_functions(struct report *report, const struct plan *plan)
{
	vec_for_each(file, &plan->files) {
		vec_for_each(action, &file->actions) {
			struct report_probe *probe = &report->probes.items[action->probe];

			/* NOLINTNEXTLINE(*.NullDereference): action->probe is in range */
			if (probe->state == PROBE_ARMED &&
			    action->flags & PROBESTAT_ACTION_INLINE && !probe->stats.hits &&
			    !probe->filtered && !is_line_span(plan, action->probe))
				probe->approximate = true;
		}
	}
}

void report_build(struct report *report, const struct report_input *input)
{
	*report = (struct report){
		.run = input->run,
		.raw = input->config->flags & PROBESTAT_CONFIG_RAW,
		.max_calls = input->config->max_calls,
		.nr_events = input->nr_events,
		.source = xcalloc(1, sizeof(*report->source)),
		.memory_limit = input->memory_limit,
	};
	report->source->input = *input;
	report->run.target = xstrdup_or_null(input->run.target);
	for (size_t i = 0; i < input->nr_events; i++) {
		report->events[i] = input->events[i];
		report->events[i].name = xstrdup(input->events[i].name);
	}
	report_add_predefined_metrics(report);
	for (size_t i = 0; i < PROBESTAT_MAX_KEYS && input->config->keys[i]; i++)
		report->keys[report->nr_keys++] = xstrdup(get_key_name(input, i));
	vec_for_each(probe, &input->plan->probes)
		add_probe(report, probe);

	read_items(report, PROBESTAT_ROWS_STATUSES);
	read_items(report, PROBESTAT_ROWS_TOTALS);
	vec_for_each(probe, &report->probes) {
		if (probe->state == PROBE_NOT_MAPPED && (probe->stats.hits || probe->filtered))
			probe->state = PROBE_ARMED;
	}
	name_unmapped_binaries(report, input->plan);
	mark_idle_inlined_functions(report, input->plan);
	slowest_build(report, input);
	if (input->config->flags & PROBESTAT_CONFIG_TREE)
		tree_fetch(report);
}
