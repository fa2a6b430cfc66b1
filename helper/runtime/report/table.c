// SPDX-License-Identifier: GPL-2.0
/* The table: a line for each probe and event. */
#include "lib/columns.h"
#include "runtime/report/bounds.h"
#include "runtime/report/coverage.h"
#include "runtime/report/groups.h"
#include "runtime/report/lines.h"
#include "runtime/report/metrics.h"
#include "runtime/report/runs.h"
#include "runtime/report/stats.h"
#include "runtime/report/table.h"
#include "runtime/report/variables.h"

/* More probes without hits than this are listed under the table, and not in it. */
#define MAX_IDLE_ROWS 10
#define LIST_WIDTH 100
#define EVENT_COLUMN 2
#define TOTAL_COLUMN 7
/* An estimate of the bytes in the cells of a line. */
#define LINE_SIZE 64

struct probe_table {
	const struct report *report;
	const struct report_probe **probes; /* ends with NULL */
	bool points; /* it has the points, and not the spans */
	bool with_idle;
	struct columns *columns;
	bool has_shares;
};

static void add_amount(struct probe_table *table, size_t event, bool known, u64 value, double error)
{
	const struct report_event *report_event = &table->report->events[event];

	columns_add(table->columns,
		    known ? format_bounded(report_event, (double)value, error).text : "-");
}

static void add_values(struct probe_table *table, const struct report_probe *probe,
		       const struct hit_stats *stats, size_t event)
{
	const struct report *report = table->report;
	const struct summary *summary = &stats->events[event];
	double share = stats_get_share(report, probe, stats, event);

	columns_add(table->columns, report->events[event].name);
	columns_add(table->columns,
		    format_bounded(&report->events[event], summary->mean, summary->error).text);
	add_amount(table, event, true, summary->p50, summary->call_error);
	add_amount(table, event, true, summary->p99, summary->call_error);
	if (probe->point)
		add_amount(table, event, summary->has_min, summary->min, summary->call_error);
	add_amount(table, event, summary->has_max, summary->max, summary->call_error);
	if (probe->point) {
		columns_add(table->columns, "");
	} else {
		add_amount(table, event, has_sums(summary), summary->total, summary->total_error);
		add_amount(table, event, has_self(report, summary), summary->self,
			   summary->self_error);
	}
	columns_add(table->columns, table->has_shares ? format_percent(share).text : "");
	columns_add(table->columns, format_run_spread(summary).text);
}

static void add_var(struct columns *columns, const struct var_summary *var, bool is_point,
		    u64 measured)
{
	static const u8 statistics[][5] = {
		{ FORMULA_MEAN, FORMULA_P50, FORMULA_P99, FORMULA_MAX, FORMULA_SUM },
		{ FORMULA_MEAN, FORMULA_P50, FORMULA_P99, FORMULA_MIN, FORMULA_MAX },
	};
	__autofree char *note = xstrdup("");

	columns_skip_to(columns, EVENT_COLUMN);
	columns_add(columns, var->name);
	for (size_t i = 0; i < ARRAY_SIZE(statistics[0]); i++)
		columns_add(columns, var_format_amount(var, statistics[is_point][i]).text);
	if (is_point && var->count)
		append_format(&note, "", "sum %s", var_format_amount(var, FORMULA_SUM).text);
	if (var->count != measured)
		append_format(&note, "; ", "%s null", format_count(measured - var->count).text);
	columns_skip_to(columns, TOTAL_COLUMN + 2);
	columns_end_row_with(columns, note);
}

/* A metric's value is in the first column of numbers. */
static void add_metrics(struct probe_table *table, const struct report_probe *probe,
			const struct hit_stats *stats)
{
	const struct report *report = table->report;
	struct estimate values[MAX_METRICS];

	if (!stats->measured || !vec_find(metric, &report->metrics, metric->requested))
		return;
	stats_evaluate_metrics(report, probe, stats, values);
	for (size_t i = 0; i < report->metrics.nr; i++) {
		__autofree char *note = estimate_format_problem(&values[i]);

		if (!report->metrics.items[i].requested || values[i].lacks_variable)
			continue;
		columns_skip_to(table->columns, EVENT_COLUMN);
		columns_add(table->columns, report->metrics.items[i].name);
		columns_add(table->columns, estimate_format(&values[i]).text);
		columns_end_row_with(table->columns, note);
	}
}

static void add_stats(struct probe_table *table, const char *label,
		      const struct report_probe *probe, const struct hit_stats *stats)
{
	struct columns *columns = table->columns;

	columns_add(columns, label);
	columns_add(columns, format_hits(probe, stats->hits).text);
	for (size_t event = 0; event < (stats->nr_events ?: 1); event++) {
		__autofree char *note = stats_format_note(table->report, probe, stats, event,
							  !event);

		columns_skip_to(columns, EVENT_COLUMN);
		if (stats->nr_events)
			add_values(table, probe, stats, event);
		columns_end_row_with(columns, note);
	}
	vec_for_each(var, &stats->vars)
		add_var(columns, var, probe->point, stats->measured);
	add_metrics(table, probe, stats);
}

static void add_probe(struct probe_table *table, const struct report_probe *probe)
{
	const struct report *report = table->report;
	size_t line_count = (report->nr_events ?: 1) + probe->stats.vars.nr + report->metrics.nr;
	u64 size = report->group_count * line_count * LINE_SIZE;
	enum group_order order;

	add_stats(table, probe->name, probe, &probe->stats);
	if (report->run.view == VIEW_BALANCE)
		return;
	order = columns_expect_size(table->columns, size) ? GROUPS_UNORDERED : GROUPS_AS_REPORTED;
	for_each_group_in_order(group, report, probe, order) {
		__autofree char *key = format_group_label(report, group);
		__autofree char *label = xcalloc(strlen(key) + 3, 1);

		stpcpy(stpcpy(label, "  "), key);
		add_stats(table, label, probe, &group->stats);
	}
}

static void add_header(struct probe_table *table, bool points)
{
	static const char *const titles[][9] = {
		{ "probe", "calls", "event", "mean", "p50", "p99", "max", "total", "self" },
		{ "point", "hits", "reading", "mean", "p50", "p99", "min", "max", "" },
	};
	const struct report *report = table->report;

	table->has_shares = false;
	for (size_t i = 0; i < report->nr_events; i++)
		table->has_shares |= !points && report->events[i].has_total;
	for (size_t i = 0; i < ARRAY_SIZE(titles[0]); i++)
		columns_add(table->columns,
			    i < EVENT_COLUMN || report->nr_events ? titles[points][i] : "");
	columns_add(table->columns, table->has_shares ? "share" : "");
	columns_add(table->columns,
		    report->run.finished_runs > 1 && report->nr_events ? "spread" : "");
	columns_end_row(table->columns);
}

static void add_whole_run(struct probe_table *table)
{
	const struct report *report = table->report;
	const char *label = report->run.interval_ns ? "(whole interval)" : "(whole run)";

	for (size_t event = 0; event < report->nr_events; event++) {
		columns_add(table->columns, event ? "" : label);
		columns_skip_to(table->columns, EVENT_COLUMN);
		columns_add(table->columns, report->events[event].name);
		columns_skip_to(table->columns, TOTAL_COLUMN);
		add_amount(table, event, report->events[event].has_total,
			   report->events[event].total, report->events[event].total_error);
		columns_end_row(table->columns);
	}
}

static bool is_idle(const struct report *report, const struct report_probe *probe)
{
	return !probe->stats.hits && !probe->filtered && !probe->is_sampled &&
	       !is_line_probe(report, probe);
}

static void add_rows(struct columns *columns, void *context)
{
	struct probe_table *table = context;
	bool has_header = false;

	table->columns = columns;
	for (const struct report_probe **next = table->probes; *next; next++) {
		const struct report_probe *probe = *next;

		if (probe->point != table->points || is_line_probe(table->report, probe) ||
		    (is_idle(table->report, probe) && !table->with_idle))
			continue;
		if (!has_header) {
			columns_add_empty_row(columns);
			add_header(table, table->points);
			has_header = true;
		}
		add_probe(table, probe);
	}
	if (table->has_shares)
		add_whole_run(table);
}

static bool is_in_idle_list(const struct report *report, const struct report_probe *probe,
			    enum probe_state state, bool approximate)
{
	return probe->state == state && is_idle(report, probe) &&
	       approximate == (probe->approximate && state == PROBE_ARMED);
}

/* Armed probes that are @approximate have their own list, since their code may have run. */
static void list_idle(FILE *file, const struct report *report, enum probe_state state,
		      bool approximate, bool list_all)
{
	static const char *const headings[NR_PROBE_STATES] = {
		[PROBE_ARMED] = "Probed, but not hit",
		[PROBE_MAX_CALLS] = "Stopped earlier by --max-calls",
		[PROBE_NOT_MAPPED] = "Not mapped: no target loaded this code",
		[PROBE_REFUSED] = "Refused, and so not counted",
		[PROBE_INCOMPLETE] = "Incomplete: not hit, but may have run",
	};
	size_t count = 0, shown = 0, column = LIST_WIDTH;
	const char *binary = "";

	vec_for_each(probe, &report->probes)
		count += is_in_idle_list(report, probe, state, approximate);
	if (!count)
		return;
	fprintf(file, "\n%s (%s):",
		approximate ? "Approximate (~0): not hit, but may have run" : headings[state],
		format_count(count).text);
	vec_for_each(probe, &report->probes) {
		size_t width = strlen(probe->name) + 2;

		if (!is_in_idle_list(report, probe, state, approximate))
			continue;
		/* A refusal is never left out. */
		if (shown++ == MAX_IDLE_ROWS && !list_all && state != PROBE_REFUSED) {
			fprintf(file, "\n  and %s more, which --json and --csv list",
				format_count(count - MAX_IDLE_ROWS).text);
			break;
		}
		if (probe->binary && strcmp(probe->binary, binary)) {
			binary = probe->binary;
			fputs("\n  in ", file);
			print_escaped(file, binary);
			fputc(':', file);
			column = LIST_WIDTH;
		}
		if (column + width > LIST_WIDTH || probe->reason) {
			fputc('\n', file);
			column = 0;
		}
		column += width;
		fputs("  ", file);
		print_escaped(file, probe->name);
		if (probe->reason) {
			fputs(": ", file);
			print_escaped(file, probe->reason);
		}
	}
	fputc('\n', file);
}

void print_table(FILE *file, const struct report *report, bool list_all)
{
	__autofree const struct report_probe **probes = sort_probes_by_cost(report, 0);
	size_t idle = 0;

	vec_for_each(probe, &report->probes)
		idle += is_idle(report, probe);
	for (int points = 0; points < 2; points++) {
		struct probe_table table = { report, probes, points,
					     .with_idle = idle <= MAX_IDLE_ROWS };

		columns_print_generated(file, "lrlrrrrrrrrl", report->memory_limit, add_rows,
					&table);
	}
	for (int state = 0; state < NR_PROBE_STATES && idle > MAX_IDLE_ROWS; state++) {
		list_idle(file, report, state, false, list_all);
		list_idle(file, report, state, true, list_all);
	}
}
