// SPDX-License-Identifier: GPL-2.0
#include <search.h>

#include "runtime/report/keys.h"
#include "runtime/report/var_format.h"

const char *const builtin_key_names[PROBESTAT_KEY_VAR] = {
	[PROBESTAT_KEY_TID] = "tid",
	[PROBESTAT_KEY_PID] = "pid",
	[PROBESTAT_KEY_CPU] = "cpu",
	[PROBESTAT_KEY_CALLER] = "caller",
};

enum probestat_key parse_key(const char *word)
{
	for (enum probestat_key key = PROBESTAT_KEY_TID; key < PROBESTAT_KEY_VAR; key++)
		if (!strcmp(word, builtin_key_names[key]))
			return key;
	return PROBESTAT_KEY_VAR;
}

static void free_caller(void *element)
{
	struct caller *caller = element;

	free(caller->text);
	free(caller->keys.items);
	free(caller);
}

void group_source_free(struct group_source *source)
{
	if (!source)
		return;
	tdestroy(source->callers_by_text, free_caller);
	table_free(&source->callers_by_key);
	free(source);
}

static int compare_callers(const void *left, const void *right)
{
	const struct caller *a = left, *b = right;

	return compare_u64(a->probe, b->probe) ?: strcmp(a->text, b->text);
}

struct caller *get_caller(struct group_source *source, u32 probe, u64 key)
{
	const struct caller_key lookup = { .key = { probe, key } };
	struct caller_key *known = table_get(&source->callers_by_key, lookup.key);
	struct caller *caller, **found;

	if (known->caller)
		return known->caller;
	caller = xcalloc(1, sizeof(*caller));
	caller->probe = probe;
	caller->text = source->input.describe_caller(source->input.context, probe, key);
	found = tsearch(caller, &source->callers_by_text, compare_callers);
	if (!found)
		die("out of memory");
	if (*found != caller)
		free_caller(caller);
	known->caller = *found;
	*vec_add(&known->caller->keys) = key;
	return known->caller;
}

const struct plan_var *get_key_var(const struct report_input *input, const struct plan_probe *probe,
				   size_t index)
{
	size_t var = 0;

	if (input->config->keys[index] != PROBESTAT_KEY_VAR)
		return NULL;
	while (index--)
		var += input->config->keys[index] == PROBESTAT_KEY_VAR;
	return var < probe->vars.nr ? &probe->vars.items[var] : NULL;
}

struct report_key format_key(struct group_source *source, const struct row_reader *reader,
			     const struct probestat_row *row, size_t index,
			     struct number_text *buffer)
{
	static const struct plan_var default_var = { .format = VAR_UNSIGNED };
	const struct report_input *input = &source->input;
	const struct plan_var *var = get_key_var(input, &input->plan->probes.items[row->probe],
						 index);
	struct report_key key = {};
	u64 value = row->keys[index];

	if (!has_key(row->flags, index))
		return key;
	if (input->config->keys[index] == PROBESTAT_KEY_CALLER)
		key.text = get_caller(source, row->probe, value)->text;
	else if (var && var->format == VAR_STRING)
		key.text = (char *)row_reader_find_string(reader, value);
	else
		key.text = (char *)format_var_value(var ?: &default_var, value, buffer,
						    &key.literal);
	return key;
}
