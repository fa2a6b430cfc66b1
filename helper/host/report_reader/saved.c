// SPDX-License-Identifier: GPL-2.0
/* Reads what runtime/report/json.c writes.  Members that it does not know are passed over. */
#include <math.h>

#include "host/report_reader/json_reread.h"
#include "host/report_reader/saved.h"
#include "lib/progress.h"
#include "runtime/report/coverage.h"
#include "runtime/report/metrics.h"
#include "runtime/report/raw_callers.h"
#include "runtime/report/runs.h"
#include "runtime/report/slowest.h"
#include "runtime/report/stats.h"
#include "runtime/report/tree.h"
#include "runtime/report/variables.h"

struct loader {
	const char *name;
	struct report *report;
	const char *probe; /* the one being read, or NULL */
};

/* The parser's state.  It is static so that saved_free() can release it after die(). */
static struct json_reader reader;
static struct json_object *header; /* the members of a report but for its probes */
static struct json_object *row; /* those of a probe but for its groups */
static struct json_object *current_value;
static struct json_object *open_nodes; /* the members of each tree node from a root down */
static struct json_object *node_names; /* the "probe" of each tree node */

static __noreturn void die_invalid_member(const struct loader *loader, const char *key,
					  const char *expected)
{
	die("%s: \"%s\"%s%s must be %s; save the report again with probestat stat --json",
	    loader->name, key, loader->probe ? " of " : "", loader->probe ?: "", expected);
}

/* NULL if the member is absent or null. */
static struct json_object *get_member(const struct loader *loader, struct json_object *object,
				      const char *key, enum json_type type)
{
	static const char *const type_names[] = {
		[json_type_boolean] = "true or false",
		[json_type_object] = "an object",
		[json_type_array] = "an array",
		[json_type_string] = "a string",
	};
	struct json_object *member = json_object_object_get(object, key);

	if (member && !json_object_is_type(member, type))
		die_invalid_member(loader, key, type_names[type]);
	return member;
}

static const char *get_text(const struct loader *loader, struct json_object *object,
			    const char *key)
{
	return json_object_get_string(get_member(loader, object, key, json_type_string));
}

static char *get_text_copy(const struct loader *loader, struct json_object *object, const char *key)
{
	return xstrdup_or_null(get_text(loader, object, key));
}

static bool get_bool(const struct loader *loader, struct json_object *object, const char *key)
{
	return json_object_get_boolean(get_member(loader, object, key, json_type_boolean));
}

/* The index of the member's text in @names; 0 if it is absent. */
static size_t get_choice(const struct loader *loader, struct json_object *object, const char *key,
			 const char *const *names, size_t nr)
{
	const char *text = get_text(loader, object, key) ?: names[0];

	for (size_t i = 0; i < nr; i++) {
		if (!strcmp(text, names[i]))
			return i;
	}
	die_invalid_member(loader, key, "a value that this release supports");
}

static double to_double(const struct loader *loader, struct json_object *value, const char *key)
{
	double number = json_object_get_double(value);

	if ((!json_object_is_type(value, json_type_int) &&
	     !json_object_is_type(value, json_type_double)) ||
	    !(number >= 0 && number <= 0x1p64))
		die_invalid_member(loader, key, "a number from 0 to 2^64");
	return number;
}

static u64 to_u64(const struct loader *loader, struct json_object *value, const char *key)
{
	double number = to_double(loader, value, key);

	/* A tool such as jq writes large counts with an exponent. */
	if (json_object_is_type(value, json_type_double))
		return number < 0x1p64 ? (u64)round(number) : UINT64_MAX;
	return json_object_get_uint64(value);
}

static u64 get_u64(const struct loader *loader, struct json_object *object, const char *key)
{
	return to_u64(loader, json_object_object_get(object, key), key);
}

static bool get_optional(const struct loader *loader, struct json_object *object, const char *key,
			 u64 *value)
{
	struct json_object *member = json_object_object_get(object, key);

	*value = member ? to_u64(loader, member, key) : 0;
	return member;
}

static size_t get_array_length(struct json_object *array)
{
	return array ? json_object_array_length(array) : 0;
}

static void load_hist(const struct loader *loader, struct summary *summary,
		      struct json_object *hist)
{
	for (size_t i = 0; i < get_array_length(hist); i++) {
		struct json_object *cells = json_object_array_get_idx(hist, i);
		struct hist_row *row = vec_add(&summary->hist);

		if (!json_object_is_type(cells, json_type_array) || get_array_length(cells) != 3)
			die_invalid_member(loader, "hist", "rows of low, high and count");
		row->low = to_u64(loader, json_object_array_get_idx(cells, 0), "hist");
		row->high = to_u64(loader, json_object_array_get_idx(cells, 1), "hist");
		row->count = to_u64(loader, json_object_array_get_idx(cells, 2), "hist");
		if (i >= MAX_HIST_ROWS || row->high < row->low || (i && row->low <= row[-1].high))
			die_invalid_member(loader, "hist", "rising powers of two");
	}
}

/* The array @key of @object, which must have @length elements. */
static struct json_object *get_run_array(const struct loader *loader, struct json_object *object,
					 const char *key, size_t length)
{
	struct json_object *array = get_member(loader, object, key, json_type_array);

	if (get_array_length(array) != length)
		die_invalid_member(loader, key, "an array with a number for each run");
	return array;
}

static void load_run_counts(const struct loader *loader, struct hit_stats *stats,
			    struct json_object *per_run)
{
	struct json_object *hits = get_member(loader, per_run, "hits", json_type_array);
	size_t count = get_array_length(hits);
	struct json_object *measured = get_run_array(loader, per_run, "measured", count);

	for (size_t i = 0; i < count; i++) {
		struct run_counts *run = vec_add(&stats->runs);

		run->hits = to_u64(loader, json_object_array_get_idx(hits, i), "hits");
		run->measured = to_u64(loader, json_object_array_get_idx(measured, i), "measured");
	}
}

static void load_run_summaries(const struct loader *loader, run_summary_list *runs,
			       struct json_object *object, size_t run_count)
{
	struct json_object *per_run = get_member(loader, object, "per_run", json_type_object);

	if (!per_run)
		return;
	while (runs->nr < run_count)
		vec_add(runs);
	for (enum run_statistic i = 0; i < NR_RUN_STATISTICS; i++) {
		const char *key = i == RUN_SUM ? "runs" : run_statistic_names[i];
		struct json_object *array;

		if (i != RUN_SUM && i < RUN_P50 && !json_object_object_get(per_run, key))
			continue;
		array = get_run_array(loader, i == RUN_SUM ? object : per_run, key, run_count);
		for (size_t run = 0; run < run_count; run++) {
			struct json_object *value = json_object_array_get_idx(array, run);

			if (!json_object_is_type(value, json_type_int) &&
			    !json_object_is_type(value, json_type_double))
				die_invalid_member(loader, key, "an array of numbers");
			runs->items[run].values[i] = json_object_get_double(value) < 0 ?
							     json_object_get_int64(value) :
							     (s64)json_object_get_uint64(value);
		}
	}
}

static double get_bound(const struct loader *loader, struct json_object *object, const char *key)
{
	struct json_object *member = json_object_object_get(object, key);

	return member ? to_double(loader, member, key) : 0;
}

/* A report without bounds has a noise floor for the event @name, which bounds all its values. */
static void load_bounds(const struct loader *loader, struct summary *summary,
			struct json_object *object, const char *name, u64 measured)
{
	struct json_object *events = get_member(loader, header, "events", json_type_object);

	if (json_object_object_get_ex(object, "error", NULL)) {
		summary->error = get_bound(loader, object, "error");
		summary->self_error = get_bound(loader, object, "self_error");
		summary->total_error = get_bound(loader, object, "total_error");
		summary->call_error = get_bound(loader, object, "call_error");
		summary->random_fraction = fmin(get_bound(loader, object, "random_fraction"), 1);
		return;
	}
	summary->error = get_bound(loader, json_object_object_get(events, name), "noise_floor");
	summary->self_error = summary->error * (double)measured;
	summary->total_error = summary->self_error;
	summary->call_error = summary->error;
}

/* Returns the member @key, which is from 0 to 1, or @fallback if it is absent. */
static double get_fraction(const struct loader *loader, struct json_object *object, const char *key,
			   double fallback)
{
	struct json_object *member = json_object_object_get(object, key);
	double value = member ? to_double(loader, member, key) : fallback;

	if (!(value >= 0 && value <= 1))
		die_invalid_member(loader, key, "a number from 0 to 1");
	return value;
}

static void load_summary(const struct loader *loader, struct summary *summary,
			 struct json_object *object)
{
	summary->mean = NAN;
	summary->stddev = NAN;
	if (get_optional(loader, object, "sum", &summary->sum)) {
		summary->has_unknown_self = !get_optional(loader, object, "self", &summary->self);
		summary->total = get_u64(loader, object, "total");
		summary->mean = to_double(loader, json_object_object_get(object, "mean"), "mean");
		summary->stddev = to_double(loader, json_object_object_get(object, "stddev"),
					    "stddev");
	}
	summary->has_min = get_optional(loader, object, "min", &summary->min);
	summary->has_max = get_optional(loader, object, "max", &summary->max);
	summary->p50 = get_u64(loader, object, "p50");
	summary->p99 = get_u64(loader, object, "p99");
	load_hist(loader, summary, get_member(loader, object, "hist", json_type_array));
}

/* As to_double(), but @value may be negative. */
static double to_signed_double(const struct loader *loader, struct json_object *value,
			       const char *key)
{
	double number = json_object_get_double(value);

	if (number < 0 && number >= -0x1p63 && !json_object_is_type(value, json_type_string))
		return number;
	return to_double(loader, value, key);
}

static void load_var(const struct loader *loader, struct var_summary *var,
		     struct json_object *object)
{
	bool has_sum = json_object_object_get(object, "sum");

	var->count = get_u64(loader, object, "count");
	var->mean = NAN;
	var->stddev = NAN;
	if (!var->count)
		return;
	for (size_t i = has_sum ? FORMULA_SUM : FORMULA_MIN; i < FORMULA_MEAN; i++) {
		const char *key = formula_statistic_names[i];
		struct json_object *value = json_object_object_get(object, key);
		bool is_negative = to_signed_double(loader, value, key) < 0;

		var->is_signed |= is_negative;
		var->integers[i] = is_negative ? (u64)json_object_get_int64(value) :
						 to_u64(loader, value, key);
	}
	if (has_sum) {
		var->mean = to_signed_double(loader, json_object_object_get(object, "mean"),
					     "mean");
		var->stddev = to_double(loader, json_object_object_get(object, "stddev"), "stddev");
	}
	for (size_t i = 0; i < ARRAY_SIZE(var->halves); i++)
		load_hist(loader, &var->halves[i],
			  get_member(loader, object, var_hist_names[i], json_type_array));
}

static void load_vars(const struct loader *loader, struct hit_stats *stats,
		      struct json_object *vars)
{
	json_object_object_foreach(vars, name, object) {
		struct var_summary *var = vec_add(&stats->vars);

		var->name = xstrdup(name);
		load_var(loader, var, object);
		load_run_summaries(loader, &var->runs, object, stats->runs.nr);
		if (var->count > stats->measured)
			die_invalid_member(loader, "count", "no more than \"measured\"");
	}
}

static void load_reasons(const struct loader *loader, struct hit_stats *stats,
			 struct json_object *reasons)
{
	json_object_object_foreach(reasons, name, count) {
		size_t slot = 0;

		while (slot < PROBESTAT_NR_REASONS && strcmp(name, get_reason_name(slot)) != 0)
			slot++;
		stats->unmeasured[slot] += to_u64(loader, count, name);
	}
}

static bool has_values(struct json_object *events)
{
	json_object_object_foreach(events, name, summary) {
		(void)name;
		if (json_object_object_get(summary, "sum") ||
		    json_object_object_get(summary, "p50"))
			return true;
	}
	return false;
}

static void load_stats(const struct loader *loader, struct hit_stats *stats,
		       struct json_object *object)
{
	struct json_object *reasons = get_member(loader, object, "unmeasured", json_type_object);
	struct json_object *vars = get_member(loader, object, "vars", json_type_object);
	struct json_object *events = get_member(loader, object, "events", json_type_object);
	const struct report *report = loader->report;

	stats->hits = get_u64(loader, object, "hits");
	stats->measured = get_u64(loader, object, "measured");
	if (stats->measured > stats->hits)
		die_invalid_member(loader, "measured", "no more than \"hits\"");
	load_run_counts(loader, stats, get_member(loader, object, "per_run", json_type_object));
	if (reasons)
		load_reasons(loader, stats, reasons);
	if (vars)
		load_vars(loader, stats, vars);
	if (!stats->measured || !events || !has_values(events))
		return;

	stats->events = xcalloc(report->nr_events, sizeof(*stats->events));
	stats->nr_events = report->nr_events;
	for (size_t i = 0; i < report->nr_events; i++) {
		const char *name = report->events[i].name;
		struct json_object *summary = get_member(loader, events, name, json_type_object);

		if (!summary)
			die_invalid_member(loader, name, "among the events");
		load_summary(loader, &stats->events[i], summary);
		load_bounds(loader, &stats->events[i], summary, name, stats->measured);
		load_run_summaries(loader, &stats->events[i].runs, summary, stats->runs.nr);
	}
}

static struct report_key load_key(const struct loader *loader, struct json_object *value)
{
	switch (json_object_get_type(value)) {
	case json_type_null:
		return (struct report_key){};
	case json_type_string:
		return (struct report_key){ xstrdup(json_object_get_string(value)), false };
	case json_type_boolean:
	case json_type_int:
		return (struct report_key){ xstrdup(json_object_get_string(value)), true };
	case json_type_double:
		return (struct report_key){
			xstrdup(format_exact(json_object_get_double(value)).text),
			isfinite(json_object_get_double(value))
		};
	default:
		die_invalid_member(loader, "key", "an object of scalar values");
	}
}

static size_t find_or_add_key(const struct loader *loader, const char *name)
{
	struct report *report = loader->report;

	for (size_t i = 0; i < report->nr_keys; i++) {
		if (!strcmp(report->keys[i], name))
			return i;
	}
	if (report->nr_keys == PROBESTAT_MAX_KEYS)
		die_invalid_member(loader, "key", "an object of at most four values");
	report->keys[report->nr_keys] = xstrdup(name);
	return report->nr_keys++;
}

/* Each row names the events, and does so in their order. */
static void load_event_names(const struct loader *loader, struct json_object *object)
{
	struct json_object *events = get_member(loader, object, "events", json_type_object);
	struct report *report = loader->report;

	if (!events || report->nr_events)
		return;
	if (json_object_object_length(events) > PROBESTAT_MAX_COUNTERS)
		die_invalid_member(loader, "events", "an object of at most sixteen members");
	json_object_object_foreach(events, name, unused) {
		(void)unused;
		report->events[report->nr_events++].name = xstrdup(name);
	}
}

static bool has_format(const struct loader *loader)
{
	u64 format;

	if (get_optional(loader, header, "format", &format) && format != REPORT_FORMAT)
		die("%s is a report of format %llu, and this probestat reads format %d; "
		    "use a newer release",
		    loader->name, format, REPORT_FORMAT);
	return format;
}

static struct json_object *read_next_value(void)
{
	json_object_put(current_value);
	current_value = NULL;
	current_value = json_reader_read_value(&reader);
	return current_value;
}

static void load_tree(struct loader *loader);

/*
 * Gathers the members of the next object in *@object.  The array called @list can be huge, so
 * @load_element takes its elements as they come.  Returns whether it is there.
 */
static bool read_object(struct loader *loader, struct json_object **object, const char *list,
			void (*load_element)(struct loader *loader))
{
	bool has_list = false;

	json_object_put(*object);
	*object = json_object_new_object();
	json_reader_expect(&reader, '{');
	for (size_t i = 0; json_reader_has_next(&reader, i, '}'); i++) {
		const char *key = json_object_get_string(read_next_value()) ?: "";

		json_reader_expect(&reader, ':');
		if (object == &header && !strcmp(key, "tree") && json_reader_peek(&reader) == '[') {
			load_tree(loader);
			continue;
		}
		if (strcmp(key, list) != 0 || json_reader_peek(&reader) != '[') {
			json_object_object_add(*object, key, json_reader_read_value(&reader));
			continue;
		}
		/* The rows of another format would only give a puzzling error. */
		has_format(loader);
		has_list = true;
		json_reader_expect(&reader, '[');
		for (size_t j = 0; json_reader_has_next(&reader, j, ']'); j++)
			load_element(loader);
	}
	return has_list;
}

static void load_group(struct loader *loader)
{
	struct report *report = loader->report;
	struct report_group *group = vec_add(&report->probes.items[report->probes.nr - 1].groups);
	struct json_object *object = read_next_value(), *keys;

	loader->probe = get_text(loader, row, "name");
	keys = get_member(loader, object, "key", json_type_object);
	if (!keys)
		die_invalid_member(loader, "key", "an object");
	json_object_object_foreach(keys, name, value) {
		size_t index = find_or_add_key(loader, name);

		group->keys[index] = load_key(loader, value);
	}
	group->overflow = get_bool(loader, object, "overflow");
	load_event_names(loader, object);
	load_stats(loader, &group->stats, object);
	loader->probe = NULL;
}

static void load_frame(const struct loader *loader, struct stack_frame *frame,
		       struct json_object *object)
{
	u64 number;

	frame->function = get_text_copy(loader, object, "function");
	frame->source = get_text_copy(loader, object, "path");
	if (!frame->source)
		frame->source = get_text_copy(loader, object, "file");
	get_optional(loader, object, "line", &number);
	frame->line = number;
	frame->inlined = get_bool(loader, object, "inlined");
	frame->binary = get_text_copy(loader, object, "binary");
	frame->build_id = get_text_copy(loader, object, "build_id");
	get_optional(loader, object, "offset", &frame->offset);
	frame->instance = get_optional(loader, object, "instance", &number) ? number :
									      INNERMOST_INSTANCE;
}

static void load_slow_call(const struct loader *loader, struct slow_call *call,
			   struct json_object *object)
{
	struct json_object *events = get_member(loader, object, "events", json_type_object);
	struct json_object *vars = get_member(loader, object, "vars", json_type_object);
	struct json_object *stack = get_member(loader, object, "stack", json_type_array);

	call->time = get_u64(loader, object, "time");
	call->pid = get_u64(loader, object, "pid");
	call->tid = get_u64(loader, object, "tid");
	call->cpu = get_u64(loader, object, "cpu");
	for (size_t i = 0; i < loader->report->nr_events; i++)
		call->values[i] = get_u64(loader, events, loader->report->events[i].name);
	call->has_stack = stack;
	call->stack.truncated = get_bool(loader, object, "stack_truncated");
	call->stack.frame_pointers = get_bool(loader, object, "frame_pointers");
	for (size_t i = 0; i < get_array_length(stack); i++)
		load_frame(loader, vec_add(&call->stack.frames),
			   json_object_array_get_idx(stack, i));
	if (!vars)
		return;
	json_object_object_foreach(vars, name, value) {
		struct call_var *var = vec_add(&call->vars);

		var->name = xstrdup(name);
		var->value = load_key(loader, value);
	}
}

static void load_slowest(const struct loader *loader, struct report_probe *probe,
			 struct json_object *object)
{
	struct json_object *calls = get_member(loader, object, "slowest", json_type_array);

	get_optional(loader, object, "slowest_lost", &probe->slowest_lost);
	for (size_t i = 0; i < get_array_length(calls); i++)
		load_slow_call(loader, vec_add(&probe->slowest),
			       json_object_array_get_idx(calls, i));
}

static void load_raw_caller(const struct loader *loader, struct json_object *object)
{
	struct json_object *entries = get_member(loader, object, "entries", json_type_array);
	const char *name = get_text(loader, object, "probe") ?: "";
	struct report *report = loader->report;
	struct report_probe *probe = vec_find(each, &report->probes, !strcmp(each->name, name));
	struct raw_caller *caller;

	/* A filter such as jq may have removed the row. */
	if (!probe)
		return;
	caller = vec_add(&report->raw_callers);
	caller->probe = probe - report->probes.items;
	caller->text = xstrdup(get_text(loader, object, "key") ?: "");
	caller->is_jump = get_bool(loader, object, "jump");
	load_frame(loader, &caller->frame, object);
	for (size_t i = 0; i < get_array_length(entries); i++)
		load_frame(loader, vec_add(&caller->entries.frames),
			   json_object_array_get_idx(entries, i));
}

static void load_raw_callers(const struct loader *loader, struct json_object *callers)
{
	for (size_t i = 0; i < get_array_length(callers); i++)
		load_raw_caller(loader, json_object_array_get_idx(callers, i));
}

static void load_probe(struct loader *loader)
{
	static const char *const kinds[] = { "span", "point" };
	struct report_probe *probe = vec_add(&loader->report->probes);
	u64 line;

	read_object(loader, &row, "groups", load_group);
	probe->name = get_text_copy(loader, row, "name");
	if (!probe->name)
		die_invalid_member(loader, "name", "a string");
	loader->probe = probe->name;
	if (json_object_object_get(row, "groups"))
		die_invalid_member(loader, "groups", "an array");
	probe->point = get_choice(loader, row, "kind", kinds, ARRAY_SIZE(kinds));
	probe->source = get_text_copy(loader, row, "path") ?: get_text_copy(loader, row, "file");
	get_optional(loader, row, "line", &line);
	probe->line = line;
	probe->state = get_choice(loader, row, "status", probe_state_names, NR_PROBE_STATES);
	probe->reason = get_text_copy(loader, row, "reason");
	probe->binary = get_text_copy(loader, row, "binary");
	probe->approximate = get_bool(loader, row, "approximate");
	probe_set_coverage(loader->report, probe, get_fraction(loader, row, "coverage", 1));
	get_optional(loader, row, "filtered", &probe->filtered);
	load_event_names(loader, row);
	load_stats(loader, &probe->stats, row);
	load_slowest(loader, probe, row);
	loader->probe = NULL;
}

static void load_node(struct loader *loader, u32 index, struct json_object *object)
{
	struct json_object *name = get_member(loader, object, "probe", json_type_string);
	struct tree_node *node = &loader->report->tree->nodes.items[index];
	u64 row_index;

	if (!name)
		die_invalid_member(loader, "probe", "a string in each node of \"tree\"");
	json_object_array_put_idx(node_names, index, json_object_get(name));
	loader->probe = json_object_get_string(name);
	get_optional(loader, object, "row", &row_index);
	node->probe = row_index;
	node->overflow = get_bool(loader, object, "overflow");
	node->stats = xcalloc(1, sizeof(*node->stats));
	load_event_names(loader, object);
	load_stats(loader, node->stats, object);
	loader->probe = NULL;
}

/* Nodes can nest more deeply than json-c or recursion allows, so this steps through them. */
static void load_tree(struct loader *loader)
{
	u32 current = TREE_NO_PARENT;
	struct report_tree *tree;
	size_t depth = 0;
	bool is_first = true;

	has_format(loader);
	if (loader->report->tree)
		die_invalid_member(loader, "tree", "given only once");
	tree = xcalloc(1, sizeof(*tree));
	loader->report->tree = tree;
	json_object_put(open_nodes);
	json_object_put(node_names);
	open_nodes = json_object_new_array();
	node_names = json_object_new_array();

	json_reader_expect(&reader, '[');
	for (;;) {
		bool is_new = json_reader_has_next(&reader, !is_first, ']');
		struct json_object *object;

		if (is_new) {
			json_reader_expect(&reader, '{');
			current = tree_add_node(tree, current, 0);
			if (depth++ == get_array_length(open_nodes))
				json_object_array_add(open_nodes, json_object_new_object());
		} else if (!depth) {
			return;
		}
		object = json_object_array_get_idx(open_nodes, depth - 1);
		is_first = json_reread_members(&reader, object, "children", !is_new);
		if (is_first) {
			json_reader_expect(&reader, '[');
			continue;
		}
		load_node(loader, current, object);
		current = tree->nodes.items[current].parent;
		depth--;
	}
}

/*
 * Sets the probe of each node from its name, unless its "row" has that name.  The probes can follow
 * the tree in the file.
 */
static void resolve_node_names(const struct loader *loader)
{
	struct report *report = loader->report;

	json_object_put(row);
	row = json_object_new_object();
	for (size_t i = report->probes.nr; i--;)
		json_object_object_add(row, report->probes.items[i].name,
				       json_object_new_uint64(i));
	for (size_t i = 0; i < report->tree->nodes.nr; i++) {
		const char *name = json_object_get_string(json_object_array_get_idx(node_names, i));
		struct json_object *index = json_object_object_get(row, name);
		u32 *probe = &report->tree->nodes.items[i].probe;

		if (!index)
			die("%s: \"tree\" has a node of %s, which is not in \"probes\"; "
			    "restore that row, or delete \"tree\"",
			    loader->name, name);
		if (*probe >= report->probes.nr || strcmp(report->probes.items[*probe].name, name))
			*probe = json_object_get_uint64(index);
	}
	tree_sort(report->tree);
}

/* For a report without "exact".  An event that a hit never causes has a noise floor of 0 too. */
static bool is_exact_by_default(const struct report_event *event)
{
	static const char *const inexact_words[] = { "cache",  "cycles", "migration",
						     "miss",   "refill", "stall",
						     "switch", "LLC",	 "TLB" };

	for (size_t i = 0; i < ARRAY_SIZE(inexact_words); i++)
		if (strstr(event->name, inexact_words[i]))
			return false;
	return !event->noise_floor && !event->nanoseconds && !event->per_cpu;
}

static void load_event_metadata(const struct loader *loader, struct json_object *events)
{
	for (size_t i = 0; i < loader->report->nr_events; i++) {
		struct report_event *event = &loader->report->events[i];
		struct json_object *object = get_member(loader, events, event->name,
							json_type_object);

		event->nanoseconds = !strcmp(get_text(loader, object, "unit") ?: "", "ns");
		event->scale = make_event_scale(get_bound(loader, object, "scale"),
						get_text(loader, object, "scaled_unit"));
		event->per_cpu = get_bool(loader, object, "per_cpu");
		event->has_total = get_optional(loader, object, "total", &event->total);
		get_optional(loader, object, "noise_floor", &event->noise_floor);
		event->total_error = get_bound(loader, object, "total_error");
		event->exact = json_object_object_get(object, "exact") ?
				       get_bool(loader, object, "exact") :
				       is_exact_by_default(event);
	}
}

static void load_repeat(const struct loader *loader, struct json_object *repeat)
{
	struct report_run *run = &loader->report->run;
	struct json_object *times;

	get_optional(loader, repeat, "requested", &run->requested_runs);
	get_optional(loader, repeat, "finished", &run->finished_runs);
	run->interrupted = get_bool(loader, repeat, "interrupted");
	vec_for_each(probe, &loader->report->probes)
		if (probe->stats.runs.nr && probe->stats.runs.nr != run->finished_runs)
			die_invalid_member(loader, "finished", "the number of runs in each row");
	if (!json_object_object_get(repeat, "reference_ns"))
		return;
	times = get_run_array(loader, repeat, "reference_ns", run->finished_runs);
	run->reference_ns = xcalloc(run->finished_runs, sizeof(*run->reference_ns));
	for (size_t i = 0; i < run->finished_runs; i++)
		run->reference_ns[i] = to_u64(loader, json_object_array_get_idx(times, i),
					      "reference_ns");
}

static void load_environment(const struct loader *loader, struct json_object *object)
{
	struct json_object *binaries = get_member(loader, object, "binaries", json_type_array);
	struct report_environment *environment = &loader->report->environment;

	environment->kernel = get_text_copy(loader, object, "kernel");
	environment->cpu = get_text_copy(loader, object, "cpu");
	for (size_t i = 0; i < get_array_length(binaries); i++) {
		struct json_object *element = json_object_array_get_idx(binaries, i);
		struct report_binary *binary = vec_add(&environment->binaries);

		binary->path = get_text_copy(loader, element, "path");
		binary->build_id = get_text_copy(loader, element, "build_id");
	}
}

/* The values in the rows are not read, since they follow from the definitions. */
static void load_metrics(const struct loader *loader, struct json_object *metrics)
{
	report_add_predefined_metrics(loader->report);
	if (!metrics)
		return;
	json_object_object_foreach(metrics, name, object) {
		__autofree char *definition = NULL;

		if (!get_bool(loader, object, "predefined")) {
			definition = xasprintf("%s=%s", name,
					       get_text(loader, object, "expression") ?: "");
			report_add_metric(loader->report, definition);
		} else if (get_bool(loader, object, "requested") &&
			   report_find_metric(loader->report, name)) {
			report_add_metric(loader->report, name);
		}
	}
}

static void load_run(const struct loader *loader, struct json_object *object)
{
	struct json_object *by = get_member(loader, object, "by", json_type_array);
	struct report *report = loader->report;
	struct report_run *run = &report->run;
	u64 status;

	run->has_exit_status = get_optional(loader, object, "exit_status", &status);
	run->exit_status = (u8)status;
	run->target = get_text_copy(loader, object, "target");
	run->view = get_choice(loader, object, "view", view_names, NR_VIEWS);
	get_optional(loader, object, "elapsed_ns", &run->elapsed_ns);
	get_optional(loader, object, "interval_ns", &run->interval_ns);
	run->has_overhead = get_optional(loader, object, "overhead_ns", &run->overhead_ns);
	run->attached = get_bool(loader, object, "attached");
	get_optional(loader, object, "lost_threads", &run->lost_threads);
	get_optional(loader, object, "detached_threads", &run->detached_threads);
	load_repeat(loader, get_member(loader, object, "repeat", json_type_object));
	get_optional(loader, object, "max_calls", &report->max_calls);
	report->max_overhead = get_fraction(loader, object, "max_overhead", 0);
	report->slowest_by = get_text_copy(loader, object, "slowest_by");
	report->raw = get_bool(loader, object, "raw");
	report->isolated = get_bool(loader, object, "isolated");
	for (size_t i = 0; i < get_array_length(by); i++)
		find_or_add_key(loader,
				json_object_get_string(json_object_array_get_idx(by, i)) ?: "");
	load_event_names(loader, object);
	load_event_metadata(loader, get_member(loader, object, "events", json_type_object));
}

static void load_report(struct saved *saved)
{
	struct loader loader = { .name = saved->name, .report = vec_add(&saved->reports) };
	bool has_probes = read_object(&loader, &header, "probes", load_probe);

	if (!has_format(&loader) || !has_probes)
		die("%s is JSON, but not a report; save one with probestat stat --json",
		    saved->name);
	load_run(&loader, header);
	load_metrics(&loader, get_member(&loader, header, "metrics", json_type_object));
	load_environment(&loader, header);
	load_raw_callers(&loader, get_member(&loader, header, "callers", json_type_array));
	if (json_object_object_get(header, "tree"))
		die_invalid_member(&loader, "tree", "an array");
	if (loader.report->tree)
		resolve_node_names(&loader);
}

static void end_parse(void)
{
	json_object_put(header);
	json_object_put(row);
	json_object_put(current_value);
	json_object_put(open_nodes);
	json_object_put(node_names);
	open_nodes = NULL;
	node_names = NULL;
	header = NULL;
	row = NULL;
	current_value = NULL;
	json_reader_close(&reader);
}

void saved_read(struct saved *saved, FILE *file, const char *name)
{
	saved->name = name;
	json_reader_open(&reader, file, name);
	while (json_reader_peek(&reader) != EOF)
		load_report(saved);
	end_parse();
}

void saved_load(struct saved *saved, const char *path)
{
	FILE *file = strcmp(path, "-") != 0 ? fopen(path, "re") : stdin;

	if (!file)
		die_errno("cannot read %s", path);
	progress_begin_reading("reading the report", file);
	saved_read(saved, file, file == stdin ? "standard input" : path);
	progress_end();
	if (file != stdin)
		fclose(file);
}

void saved_free(struct saved *saved)
{
	end_parse();
	vec_for_each(report, &saved->reports)
		report_free(report);
	free(saved->reports.items);
	*saved = (struct saved){};
}
