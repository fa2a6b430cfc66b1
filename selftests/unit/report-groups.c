// SPDX-License-Identifier: GPL-2.0
/* A report that takes many passes over the module's rows equals one that takes a single pass. */
#include "report-mock.h"
#include "runtime/report/build.h"
#include "runtime/report/groups.h"
#include "runtime/report/stats.h"
#include "tap.h"

#define VALUE_COUNT 30
#define CALLER_COUNT 6
/* Callers with the same remainder have one description, and are not adjacent. */
#define LINE_COUNT 4
#define FIRST_VALUE 1000
/* About five sort entries. */
#define SMALL_LIMIT 400

static struct snapshot items;
static struct plan_var var = { .name = "value" };
static struct plan_probe probes[] = {
	{ .name = "get", .vars = { &var, 1, 1 } },
	{ .name = "put", .vars = { &var, 1, 1 } },
};

static const struct plan plan = { .probes = { probes, 2, 2 } };
static struct probestat_config config = { .keys = { PROBESTAT_KEY_VAR, PROBESTAT_KEY_CALLER } };
static const struct report_event events[] = { { .name = "first" }, { .name = "second" } };
static size_t scan_count;
/* Of the first probe.  The last value is null. */
static u64 expected_hits[VALUE_COUNT + 1][LINE_COUNT];

static char *describe_caller([[maybe_unused]] void *context, [[maybe_unused]] u32 probe, u64 key)
{
	return xasprintf("main x.c:%llu", 8 + key % LINE_COUNT);
}

static int get_rows(void *input, struct probestat_rows *request)
{
	scan_count += request->kind == PROBESTAT_ROWS_GROUPS && !request->next.keys[0];
	return get_mock_rows(&items, input, request);
}

/* As signed numbers, the last third are negative. */
static u64 get_raw_value(u32 index)
{
	return index < 2 * VALUE_COUNT / 3 ? FIRST_VALUE + index : (u64)index - 200;
}

static void add_random_row(u32 probe, u32 value, u32 caller)
{
	const u64 costs[] = { random() % 3, random() % 2 };
	struct probestat_row row = { .probe = probe, .keys = { get_raw_value(value), caller } };
	size_t measured = random() % 3;

	if (value == VALUE_COUNT) {
		row.flags = PROBESTAT_ROW_NULL(0);
		row.keys[0] = 0;
	}
	row.unmeasured[PROBESTAT_UNWOUND] = !measured;
	add_row(&items, row, ARRAY_SIZE(events), costs, measured);
	if (!probe)
		expected_hits[value][caller % LINE_COUNT] += measured ?: 1;
}

static void make_items(void)
{
	for (u32 value = 0; value < VALUE_COUNT; value++) {
		struct probestat_string *string = add_item(&items, PROBESTAT_ITEM_STRING,
							   sizeof(*string) + 16);

		string->key = get_raw_value(value);
		snprintf(string->text, 16, "text%u", value * 7 % VALUE_COUNT);
	}
	for (u32 probe = 0; probe < 2; probe++) {
		for (u32 i = 0; i < (VALUE_COUNT + 1) * CALLER_COUNT; i++) {
			if (random() % 3)
				add_random_row(probe, i / CALLER_COUNT, i % CALLER_COUNT);
		}
		add_row(&items,
			(struct probestat_row){ .probe = probe, .flags = PROBESTAT_ROW_OVERFLOW },
			ARRAY_SIZE(events), (const u64[]){ 99 }, 1);
	}
}

static void build_report(struct report *report, enum report_view view, size_t memory_limit)
{
	static struct report_input input;

	input = (struct report_input){ .run.view = view,
				       .plan = &plan,
				       .config = &config,
				       .events = events,
				       .nr_events = ARRAY_SIZE(events),
				       .memory_limit = memory_limit,
				       .get_rows = get_rows,
				       .describe_caller = describe_caller,
				       .context = &input };
	report_build(report, &input);
}

static char *print_all_formats(size_t memory_limit)
{
	struct report report;
	size_t length;
	char *text;
	FILE *file = open_memory_stream(&text, &length);

	for (int balance = 0; balance < 2; balance++) {
		build_report(&report, balance ? VIEW_BALANCE : VIEW_TABLE, memory_limit);
		for (enum format format = 0; format <= FORMAT_CSV; format++)
			report_print(file, &report,
				     &(struct report_style){ .format = format, .hist = !balance });
		report_free(&report);
	}
	fclose(file);
	return text;
}

static void check_order(const char *name)
{
	struct report_group previous = {};
	struct summary totals[ARRAY_SIZE(events)] = {};
	size_t group_count = 0, misplaced_count = 0;
	struct report report;

	build_report(&report, VIEW_TABLE, SMALL_LIMIT);
	for_each_group(group, &report, report.probes.items) {
		int order = previous.overflow - group->overflow;

		if (!report.probes.items->point)
			order = order ?: compare_costs(&previous.stats, &group->stats, 0);
		order = order ?: compare_keys(previous.keys, group->keys);
		misplaced_count += group_count++ && order >= 0;
		free_keys(previous.keys);
		previous = *group;
		for (size_t i = 0; i < PROBESTAT_MAX_KEYS; i++)
			previous.keys[i] = copy_key(&group->keys[i]);
		if (group->stats.events)
			previous.stats.events = memcpy(totals, group->stats.events, sizeof(totals));
	}
	check(group_count > VALUE_COUNT && !misplaced_count && previous.overflow,
	      "%s: groups are in order across windows", name);
	free_keys(previous.keys);
	report_free(&report);
}

static void test_key_format(enum var_format format, const char *name)
{
	__autofree char *expected = NULL, *actual = NULL;
	size_t single_pass_scans;

	var.format = format;
	scan_count = 0;
	expected = print_all_formats(SIZE_MAX);
	single_pass_scans = scan_count;
	actual = print_all_formats(SMALL_LIMIT);
	check(scan_count > 3 * single_pass_scans && !strcmp(actual, expected),
	      "%s: the memory limit changes the passes and not the output", name);
	check_order(name);
}

/* Without callers, the pass for a table's widths reads the rows in the module's order. */
static void test_single_key(void)
{
	config.keys[1] = PROBESTAT_KEY_NONE;
	items.length = 0;
	for (u32 i = 0; i < 2 * (VALUE_COUNT + 1); i++)
		add_random_row(i / (VALUE_COUNT + 1), i % (VALUE_COUNT + 1), 0);
	add_row(&items, (struct probestat_row){ .flags = PROBESTAT_ROW_OVERFLOW },
		ARRAY_SIZE(events), (const u64[]){ 123456 }, 1);
	test_key_format(VAR_SIGNED, "a single key");
}

static void test_joined_hits(void)
{
	u64 hits[VALUE_COUNT + 1][LINE_COUNT] = {};
	size_t duplicate_count = 0;
	struct report report;

	var.format = VAR_SIGNED;
	build_report(&report, VIEW_TABLE, SMALL_LIMIT);
	for_each_group(group, &report, report.probes.items) {
		long value = group->keys[0].text ? strtol(group->keys[0].text, NULL, 10) : 0;
		long index = !value ? VALUE_COUNT : value < 0 ? value + 200 : value - FIRST_VALUE;
		u64 *cell;

		if (group->overflow)
			continue;
		cell = &hits[index][strtol(strchr(group->keys[1].text, ':') + 1, NULL, 10) - 8];
		duplicate_count += *cell != 0;
		*cell = group->stats.hits;
	}
	check(!duplicate_count && !memcmp(hits, expected_hits, sizeof(hits)),
	      "each value and line has one group, with the hits of all its callers");
	report_free(&report);
}

int main(void)
{
	srandom(1);
	make_items();
	test_joined_hits();
	test_key_format(VAR_SIGNED, "signed keys");
	test_key_format(VAR_UNSIGNED, "unsigned keys");
	test_key_format(VAR_STRING, "string keys");
	probes[0].def.kind = PROBESTAT_PROBE_POINT;
	test_key_format(VAR_POINTER, "pointer keys of a point");
	test_single_key();
	free(items.data);
	return finish();
}
