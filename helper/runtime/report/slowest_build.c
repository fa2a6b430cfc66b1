// SPDX-License-Identifier: GPL-2.0
/* Fetches the slowest calls from the module. */
#include "runtime/report/rows.h"
#include "runtime/report/slowest_build.h"
#include "runtime/report/slowest.h"
#include "runtime/report/var_format.h"
#include "runtime/session/items.h"
#include "runtime/stack/unwind.h"

static struct report_key format_value(const struct plan_var *var, const u64 *words,
				      size_t string_size)
{
	struct number_text buffer;
	struct report_key value = {};

	if (string_size)
		value.text = xstrndup((const char *)words, string_size);
	else
		value.text = xstrdup(format_var_value(var, *words, &buffer, &value.literal));
	return value;
}

static void add_vars(struct slow_call *call, const struct plan_probe *probe,
		     const struct probestat_hit *hit, const u64 *words)
{
	for (size_t i = 0; i < probe->vars.nr; words += count_var_words(probe, i++)) {
		const struct plan_var *var = &probe->vars.items[i];
		struct call_var *added;

		if (find_shown_var(probe, var->name) != i)
			continue;
		added = vec_add(&call->vars);
		added->name = xstrdup(var->name);
		if (hit->valid_vars & BIT(i))
			added->value = format_value(var, words, probe->def.string_size[i]);
	}
}

static void add_call(struct report *report, const struct report_input *input,
		     const struct probestat_hit *hit)
{
	const struct plan_probe *probe;
	struct slow_call *call;
	size_t size;

	check_module_data(hit->item.size >= sizeof(*hit) && hit->probe < report->probes.nr);
	probe = &input->plan->probes.items[hit->probe];
	size = get_hit_size(probe, report->nr_events);
	check_module_data(hit->item.size >= size);

	call = vec_add(&report->probes.items[hit->probe].slowest);
	call->time = hit->time;
	call->pid = hit->pid;
	call->tid = hit->tid;
	call->cpu = hit->cpu;
	memcpy(call->values, hit->data, report->nr_events * sizeof(u64));
	add_vars(call, probe, hit, hit->data + report->nr_events);
	call->has_stack = input->config->stack_size;
	if (call->has_stack)
		call->stack = stack_duplicate(
			input->describe_stack(input->context, item_get_stack(&hit->item, size)));
}

void slowest_build(struct report *report, const struct report_input *input)
{
	struct row_reader reader = { .input = input };
	const struct probestat_item *item;

	if (!input->config->slowest || !report->nr_events)
		return;
	report->slowest_by = xstrdup(report->events[0].name);
	row_reader_start(&reader, (struct probestat_rows){ .kind = PROBESTAT_ROWS_SLOWEST });
	while ((item = row_reader_next_item(&reader))) {
		const struct probestat_slowest_lost *lost = (const void *)item;

		if (item->type == PROBESTAT_ITEM_HIT)
			add_call(report, input, (const void *)item);
		if (item->type != PROBESTAT_ITEM_SLOWEST_LOST)
			continue;
		check_module_data(item->size >= sizeof(*lost) && lost->probe < report->probes.nr);
		report->probes.items[lost->probe].slowest_lost = lost->count;
	}
	free(reader.buffer);
}
