// SPDX-License-Identifier: GPL-2.0
#include "runtime/report/raw_callers.h"
#include "runtime/report/keys.h"
#include "runtime/stack/unwind.h"

void raw_caller_free(struct raw_caller *caller)
{
	free(caller->text);
	frame_free(&caller->frame);
	stack_free(&caller->entries);
}

void raw_callers_free(struct report *report)
{
	vec_for_each(caller, &report->raw_callers)
		raw_caller_free(caller);
	free(report->raw_callers.items);
}

static bool is_entry(const struct probestat_action *action)
{
	return action->kind == PROBESTAT_ACTION_ENTER ||
	       (!action->distance &&
		(action->kind == PROBESTAT_ACTION_BEGIN || action->kind == PROBESTAT_ACTION_POINT));
}

static void add_entries(struct stack *entries, const struct plan *plan, u32 probe)
{
	vec_for_each(file, &plan->files) {
		const struct probestat_action *action = file->actions.items;

		vec_for_each(site, &file->sites) {
			const struct code_location entry = { site->offset, file->fd,
							     INNERMOST_INSTANCE };

			for (u32 i = 0; i < site->nr_actions; i++, action++)
				if (action->probe == probe && is_entry(action))
					stack_add_location(entries, &entry);
		}
	}
}

static void print_caller(struct json_writer *json, const struct report *report,
			 const struct raw_caller *caller)
{
	json_begin_object(json, NULL);
	json_write_string(json, "probe", report->probes.items[caller->probe].name);
	json_write_string(json, "key", caller->text);
	frame_print_origin(json, &caller->frame);
	if (caller->is_jump)
		json_write_bool(json, "jump", true);
	json_begin_array(json, "entries");
	vec_for_each(entry, &caller->entries.frames) {
		json_begin_object(json, NULL);
		frame_print_origin(json, entry);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void print_live_caller(struct json_writer *json, const struct report *report,
			      const struct caller_key *known, bool with_entries)
{
	const struct report_input *input = &report->source->input;
	u64 key = known->key.value;
	const struct code_location location = {
		.offset = PROBESTAT_CALLER_OFFSET(key),
		.fd = input->get_file(input->context, PROBESTAT_CALLER_FILE(key)),
		.instance = key & PROBESTAT_CALLER_INLINED ? PROBESTAT_CALLER_INSTANCE(key) :
							     INNERMOST_INSTANCE,
	};
	struct raw_caller caller = { .probe = known->key.probe,
				     .text = xstrdup(known->caller->text),
				     .is_jump = key & PROBESTAT_CALLER_JUMP };

	/* The frame is moved out of the stack. */
	stack_add_location(&caller.entries, &location);
	caller.frame = caller.entries.frames.items[--caller.entries.frames.nr];
	if (with_entries)
		add_entries(&caller.entries, input->plan, caller.probe);
	print_caller(json, report, &caller);
	raw_caller_free(&caller);
}

static bool is_raw(const struct caller_key *known)
{
	return !(known->key.value & PROBESTAT_CALLER_KERNEL) && strstr(known->caller->text, "+0x");
}

void raw_callers_print_json(struct json_writer *json, const struct report *report)
{
	const struct group_source *source = report->source;
	bool is_live = source && source->input.get_file &&
		       vec_find(known, &source->callers_by_key, is_raw(known));
	u64 last_probe = UINT64_MAX;

	if (!is_live && !report->raw_callers.nr)
		return;
	json_begin_array(json, "callers");
	vec_for_each(caller, &report->raw_callers)
		print_caller(json, report, caller);
	for (size_t i = 0; is_live && i < source->callers_by_key.nr; i++) {
		const struct caller_key *known = &source->callers_by_key.items[i];

		if (!is_raw(known))
			continue;
		print_live_caller(json, report, known, known->key.probe != last_probe);
		last_probe = known->key.probe;
	}
	json_end_array(json);
}
