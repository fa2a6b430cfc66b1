// SPDX-License-Identifier: GPL-2.0
/* A comparison as a table, as TAP and as JSON. */
#include <math.h>

#include "host/report_reader/diff_print.h"
#include "lib/columns.h"
#include "lib/json_writer.h"
#include "runtime/report/stats.h"
#include "runtime/report/variables.h"

#define for_each_statistic(statistic, mask)                                     \
	for (size_t statistic = 0; statistic < NR_DIFF_STATISTICS; statistic++) \
		if ((mask) & BIT(statistic))

static struct number_text format_value(const struct diff_entry *entry,
				       enum diff_statistic statistic, double value)
{
	const struct diff_quantity *quantity = &entry->quantity;

	if ((quantity->nanoseconds || quantity->scale.factor) && statistic != DIFF_CALLS)
		return format_event_amount(value, quantity->nanoseconds, &quantity->scale);
	return format_signed_amount(value);
}

static struct number_text format_rise(const struct diff_change *change)
{
	struct number_text number = { "-" };

	if (isinf(change->rise))
		return (struct number_text){ "from zero" };
	if (!isnan(change->rise))
		snprintf(number.text, sizeof(number.text), change->rise ? "%+.2f%%" : "%.0f%%",
			 100 * change->rise);
	return number;
}

/* Whether @entry has regressed, but significantly only in its fastest calls. */
static bool is_from_p10(const struct diff_entry *entry)
{
	for_each_statistic(statistic, entry->gated_mask)
		if (entry->changes[statistic].status == DIFF_REGRESSED &&
		    !entry->changes[statistic].from_p10)
			return false;
	return entry->status == DIFF_REGRESSED;
}

static const char *get_remark(const struct diff_entry *entry)
{
	if (entry->remark)
		return entry->remark;
	if (entry->status == DIFF_INCONCLUSIVE)
		return "too few runs; use -r";
	if (entry->status == DIFF_NOISE)
		return "within the noise";
	if (is_from_p10(entry))
		return "the fastest calls rose";
	return is_approximate(entry) ? "approximate" : "";
}

static bool has_changed(const struct diff_entry *entry)
{
	for_each_statistic(statistic, ~0U)
		if (entry->changes[statistic].changed)
			return true;
	if (entry->old && entry->new && entry->old->approximate != entry->new->approximate)
		return true;
	if (entry->status == DIFF_SKIPPED)
		return isnan(entry->changes[DIFF_MEAN].old) != isnan(entry->changes[DIFF_MEAN].new);
	return is_failure(entry);
}

/* NAN if no gated statistic has a rise. */
static double get_greatest_rise(const struct diff_entry *entry)
{
	double rise = NAN;

	for_each_statistic(statistic, entry->gated_mask)
		rise = fmax(rise, entry->changes[statistic].rise);
	return rise;
}

/* Sorts by descending rise, with NAN last. */
static int compare_rises(const void *left, const void *right)
{
	const struct diff_entry *a = *(void *const *)left, *b = *(void *const *)right;
	double a_rise = get_greatest_rise(a), b_rise = get_greatest_rise(b);
	int order = !!isnan(a_rise) - !!isnan(b_rise);

	order = order ?: (a_rise < b_rise) - (a_rise > b_rise);
	return order ?: (a > b) - (a < b);
}

static void add_calls(struct columns *columns, const struct report_probe *probe, double calls)
{
	columns_addf(columns, "%s%s", !isnan(calls) && probe->approximate ? "~" : "",
		     format_amount(calls, false).text);
}

static void add_header(struct columns *columns, u32 statistics)
{
	columns_add(columns, "probe");
	columns_add(columns, "event");
	for_each_statistic(statistic, statistics) {
		columns_addf(columns, "old %s", diff_statistic_names[statistic]);
		columns_addf(columns, "new %s", diff_statistic_names[statistic]);
		if (statistic != DIFF_CALLS)
			columns_add(columns, "change");
	}
	columns_end_row(columns);
}

static void add_entry(struct columns *columns, const struct diff_entry *entry, u32 statistics)
{
	columns_add(columns, entry->name);
	columns_add(columns, entry->quantity.name);
	for_each_statistic(statistic, statistics & ~BIT(DIFF_CALLS)) {
		const struct diff_change *change = &entry->changes[statistic];

		columns_add(columns, format_value(entry, statistic, change->old).text);
		columns_add(columns, format_value(entry, statistic, change->new).text);
		columns_add(columns, format_rise(change).text);
	}
	add_calls(columns, entry->old, entry->changes[DIFF_CALLS].old);
	add_calls(columns, entry->new, entry->changes[DIFF_CALLS].new);
	columns_end_row_with(columns, get_remark(entry));
}

static void print_line(FILE *file, const char *prefix, const char *text)
{
	fputs(prefix, file);
	print_escaped(file, text);
	fputc('\n', file);
}

void diff_print_table(FILE *file, const struct diff *diff)
{
	__autofree const struct diff_entry **entries = xcalloc(diff->entries.nr, sizeof(void *));
	struct columns columns = { .align = "llrrrrrrrrrrrrrrrrrrrrl" };
	bool has_approximate = false;
	size_t count = 0;

	vec_for_each(entry, &diff->entries)
		if (has_changed(entry))
			entries[count++] = entry;
	if (count) {
		qsort(entries, count, sizeof(void *), compare_rises);
		add_header(&columns, diff->shown_mask);
		for (size_t i = 0; i < count; i++) {
			add_entry(&columns, entries[i], diff->shown_mask);
			has_approximate |= is_approximate(entries[i]);
		}
		columns_print(&columns, file);
		if (count < diff->entries.nr || diff->notes.nr || diff->run_failure ||
		    has_approximate)
			fputc('\n', file);
	}
	if (count < diff->entries.nr)
		fprintf(file, "Unchanged, or within the noise: %s of %s rows.\n",
			format_count(diff->entries.nr - count).text,
			format_count(diff->entries.nr).text);
	if (diff->run_failure)
		print_line(file, "A run failed: ", diff->run_failure);
	vec_for_each(note, &diff->notes)
		print_line(file, "", *note);
	if (has_approximate)
		fputs(approximate_legend, file);
}

/* The values are on a separate line, so that a test's name is stable. */
static void print_tap_values(FILE *file, const struct diff_entry *entry, u32 statistics)
{
	__autofree char *text = NULL;

	for_each_statistic(statistic, statistics) {
		const struct diff_change *change = &entry->changes[statistic];
		bool is_value = entry->quantity.kind == QUANTITY_METRIC && statistic == DIFF_MEAN;

		if (isnan(change->old) && isnan(change->new))
			continue;
		append_format(&text, ", ", "%s %s -> %s (%s)",
			      is_value ? "value" : diff_statistic_names[statistic],
			      format_value(entry, statistic, change->old).text,
			      format_value(entry, statistic, change->new).text,
			      format_rise(change).text);
	}
	if (*get_remark(entry))
		append_format(&text, "; ", "%s", get_remark(entry));
	if (text)
		print_line(file, "# ", text);
}

void diff_print_tap(FILE *file, const struct diff *diff)
{
	size_t number = 0;

	fprintf(file, "TAP version 13\n1..%zu\n", diff->entries.nr + !!diff->run_failure);
	vec_for_each(entry, &diff->entries) {
		if (has_changed(entry))
			print_tap_values(file, entry, diff->shown_mask);
		fprintf(file, "%s %zu ", is_failure(entry) ? "not ok" : "ok", ++number);
		print_tap_text(file, entry->name);
		fputs(": ", file);
		print_tap_text(file, entry->quantity.name);
		if (entry->status == DIFF_SKIPPED || entry->status == DIFF_INCONCLUSIVE)
			fprintf(file, " # SKIP %s", get_remark(entry));
		fputc('\n', file);
	}
	if (diff->run_failure) {
		print_line(file, "# ", diff->run_failure);
		fprintf(file, "not ok %zu (whole run)\n", ++number);
	}
	vec_for_each(note, &diff->notes)
		print_line(file, "# ", *note);
	fprintf(file, "# %zu of %zu failed; the limit is %g%%\n", diff->failure_count, number,
		diff->limit);
}

static void print_json_change(struct json_writer *json, const struct diff_change *change,
			      enum diff_status status)
{
	static const char *const status_names[] = {
		[DIFF_SKIPPED] = "skipped",	[DIFF_OK] = "ok",
		[DIFF_NOISE] = "noise",		[DIFF_INCONCLUSIVE] = "inconclusive",
		[DIFF_REGRESSED] = "regressed", [DIFF_LOST] = "lost",
	};

	json_write_double(json, "old", change->old);
	json_write_double(json, "new", change->new);
	json_write_double(json, "percent", 100 * change->rise);
	json_write_string(json, "verdict", status_names[status]);
}

static void print_json_entry(struct json_writer *json, const struct diff_entry *entry,
			     u32 statistics)
{
	static const char *const kind_names[] = {
		[QUANTITY_EVENT] = "event",
		[QUANTITY_VARIABLE] = "variable",
		[QUANTITY_METRIC] = "metric",
	};

	json_begin_object(json, NULL);
	json_write_string(json, "probe", entry->name);
	json_write_string(json, "event", entry->quantity.name);
	json_write_string(json, "kind", kind_names[entry->quantity.kind]);
	json_write_bool(json, "exact", entry->quantity.exact);
	print_json_change(json, &entry->changes[DIFF_MEAN], entry->status);
	if (*get_remark(entry))
		json_write_string(json, "remark", get_remark(entry));
	json_write_bool(json, "approximate", is_approximate(entry));
	json_begin_object(json, "statistics");
	for_each_statistic(statistic, statistics) {
		const struct diff_change *change = &entry->changes[statistic];

		json_begin_object(json, diff_statistic_names[statistic]);
		print_json_change(json, change, change->status);
		json_write_double(json, "p_value", change->p_value);
		json_end_object(json);
	}
	json_end_object(json);
	json_end_object(json);
}

void diff_print_json(FILE *file, const struct diff *diff)
{
	struct json_writer json = { .file = file, .multiline_depth = 2 };

	json_begin_object(&json, NULL);
	json_write_u64(&json, "format", REPORT_FORMAT);
	json_write_double(&json, "limit", diff->limit);
	json_write_u64(&json, "failures", diff->failure_count);
	json_write_string(&json, "run_failure", diff->run_failure);
	json_begin_array(&json, "notes");
	vec_for_each(note, &diff->notes)
		json_write_string(&json, NULL, *note);
	json_end_array(&json);
	json_begin_array(&json, "changes");
	vec_for_each(entry, &diff->entries)
		print_json_entry(&json, entry, diff->shown_mask);
	json_end_array(&json);
	json_end_object(&json);
}
