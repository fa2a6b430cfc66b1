// SPDX-License-Identifier: GPL-2.0
/* Reports made from the module's rows, against statistics worked out from the values themselves. */
#include <errno.h>
#include <math.h>

#include "report-mock.h"
#include "runtime/report/build.h"
#include "runtime/report/groups.h"
#include "runtime/report/stats.h"
#include "tap.h"

#define VALUES(...) (const u64[]){ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }) / sizeof(u64)
#define ROW(...) ((struct probestat_row){ __VA_ARGS__ })

static struct plan plan;
static struct probestat_config config;
static struct report_event events[2];
static struct report_input input;
static struct report report;
static struct snapshot items;

static int get_rows([[maybe_unused]] void *context, struct probestat_rows *request)
{
	return get_mock_rows(&items, &input, request);
}

static char *describe_caller(void *context __attribute__((unused)),
			     u32 probe __attribute__((unused)), u64 key)
{
	return xasprintf("main x.c:%llu", key / 16);
}

static void begin(size_t nr_probes, size_t nr_events)
{
	static struct plan_probe probes[20];
	static char names[ARRAY_SIZE(probes)][8];

	report_free(&report);
	free(items.data);
	items = (struct snapshot){};
	for (unsigned int i = 0; i < ARRAY_SIZE(probes); i++) {
		snprintf(names[i], sizeof(names[i]), "f%u", i);
		probes[i] = (struct plan_probe){ .name = names[i] };
	}
	plan = (struct plan){ .probes = { probes, nr_probes, nr_probes } };
	config = (struct probestat_config){};
	events[0] = (struct report_event){ .name = "cycles" };
	events[1] = (struct report_event){ .name = "instructions" };
	input = (struct report_input){ .plan = &plan,
				       .config = &config,
				       .events = events,
				       .nr_events = nr_events,
				       .memory_limit = SIZE_MAX,
				       .get_rows = get_rows,
				       .describe_caller = describe_caller };
}

static const struct hit_stats *build(void)
{
	report_build(&report, &input);
	return &report.probes.items->stats;
}

static const char *printed(enum format format)
{
	static char *text;
	size_t length;
	FILE *file;

	free(text);
	file = open_memory_stream(&text, &length);
	report_print(file, &report, &(struct report_style){ .format = format });
	fclose(file);
	return text;
}

static void shows(enum format format, const char *expected, const char *name)
{
	if (!check(strstr(printed(format), expected), "%s", name))
		note("%s", printed(format));
}

static int compare_values(const void *a, const void *b)
{
	return compare_u64(*(const u64 *)a, *(const u64 *)b);
}

static bool near(double got, double expected, double part)
{
	return fabs(got - expected) <= part * expected;
}

static bool hist_is_right(const struct summary *summary, const u64 *values, size_t nr)
{
	size_t next = 0;

	vec_for_each(row, &summary->hist) {
		size_t first = next;

		while (next < nr && values[next] >= row->low && values[next] <= row->high)
			next++;
		if (next - first != row->count || row->low & (row->low - 1) ||
		    row->high != (row->low ? 2 * row->low - 1 : 0))
			return false;
	}
	return next == nr;
}

static bool random_case_is_right(void)
{
	size_t nr = 1 + random() % 300, split = random() % (nr + 1);
	u64 base = random() % 2 ? 0 : 1ULL << random() % 54, spread = 1ULL << random() % 50;
	u64 values[300], sum = 0;
	const struct summary *got;
	double mean = 0, squares = 0;

	for (size_t i = 0; i < nr; i++)
		sum += values[i] = base + ((u64)random() << 31 | random()) % spread;
	begin(1, 1);
	add_row(&items, ROW(), 1, values, split);
	add_row(&items, ROW(), 1, values + split, nr - split);
	got = build()->events;

	qsort(values, nr, sizeof(*values), compare_values);
	for (size_t i = 0; i < nr; i++)
		mean += (double)(values[i] - values[0]) / nr;
	for (size_t i = 0; i < nr; i++)
		squares += pow((double)(values[i] - values[0]) - mean, 2);
	return got->sum == sum && got->min == values[0] && got->max == values[nr - 1] &&
	       near(got->mean, values[0] + mean, 1e-12) &&
	       near(got->stddev, sqrt(squares / nr), 1e-9) &&
	       near(got->p50, values[(nr + 1) / 2 - 1], 0.02) &&
	       near(got->p99, values[(99 * nr + 99) / 100 - 1], 0.02) && got->p50 >= got->min &&
	       got->p99 <= got->max && hist_is_right(got, values, nr);
}

static void test_statistics(void)
{
	int wrong = 0;

	srandom(1);
	for (int i = 0; i < 1000; i++)
		wrong += !random_case_is_right();
	is(wrong, 0, "sums, moments, percentiles and histograms of 1,000 random series");

	begin(1, 1);
	add_row(&items, ROW(), 1, VALUES(UINT64_MAX, UINT64_MAX, UINT64_MAX));
	build();
	shows(FORMAT_JSON, "\"sum\": null", "a sum beyond 64 bits is null");
	shows(FORMAT_JSON, "\"p50\": 18446744073709551615,", "and its percentiles stand");
}

static void test_groups(void)
{
	struct plan_var var = { .name = "name", .format = VAR_STRING };
	struct probestat_string *string;

	begin(1, 0);
	plan.probes.items->vars = (typeof(plan.probes.items->vars)){ &var, 1, 1 };
	config.keys[0] = PROBESTAT_KEY_CALLER;
	config.keys[1] = PROBESTAT_KEY_VAR;
	string = add_item(&items, PROBESTAT_ITEM_STRING, sizeof(*string) + 8);
	string->key = 7;
	strcpy(string->text, "=a,\"\033");
	add_item(&items, 99, 16);
	add_row(&items, ROW(.keys = { 32, 7 }), 0, NULL, 1);
	add_row(&items, ROW(.keys = { 37, 7 }), 0, NULL, 2);
	add_row(&items, ROW(.keys = { 32, 0 }, .flags = PROBESTAT_ROW_NULL(1)), 0, NULL, 4);
	add_row(&items, ROW(.flags = PROBESTAT_ROW_OVERFLOW), 0, NULL, 9);
	build();
	is_str(printed(FORMAT_CSV),
	       "probe,kind,file,line,status,row,caller,name,hits,measured,unmeasured,reason,approximate,filtered\n"
	       "f0,span,,,armed,probe,,,16,16,0,,false,0\n"
	       "f0,span,,,armed,group,main x.c:2,,4,4,0,,false,\n"
	       "f0,span,,,armed,group,main x.c:2,\"'=a,\"\"\\x1b\",3,3,0,,false,\n"
	       "f0,span,,,armed,overflow,,,9,9,0,,false,\n",
	       "rows join by key; null and overflow stay apart; unknown items are skipped");
	shows(FORMAT_JSON, "\"name\": \"=a,\\\"\\u001b\"}", "a key stays text in JSON");
	shows(FORMAT_TEXT, "name==a,\"\\x1b ", "and on a terminal");
}

static void test_order_of_keys(void)
{
	static const u64 keys[] = { 10, -5, INT64_MAX, 0, -10, INT64_MAX - 1, 9 };
	struct plan_var var = { .name = "n", .format = VAR_SIGNED };
	char *order __autofree = NULL;

	begin(1, 0);
	plan.probes.items->def.kind = PROBESTAT_PROBE_POINT;
	plan.probes.items->vars = (typeof(plan.probes.items->vars)){ &var, 1, 1 };
	config.keys[0] = PROBESTAT_KEY_VAR;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		add_row(&items, ROW(.keys = { keys[i] }), 0, NULL, 1);
	build();
	for_each_group(group, &report, report.probes.items)
		append_format(&order, " ", "%s", group->keys->text);
	is_str(order, "-10 -5 0 9 10 9223372036854775806 9223372036854775807",
	       "a point's groups are in the order of their numbers");
}

static void test_widths(void)
{
	/* Two wide characters, an e with a combining accent, and a byte that is not UTF-8. */
	static char *const names[] = { "\u89e3\u6790", "cafe\u0301", "abc\xff" };

	begin(ARRAY_SIZE(names), 0);
	for (u32 i = 0; i < ARRAY_SIZE(names); i++) {
		plan.probes.items[i].name = names[i];
		add_row(&items, ROW(.probe = i), 0, NULL, 1);
	}
	build();
	is_str(printed(FORMAT_TEXT),
	       "\nprobe  calls\n\u89e3\u6790       1\ncafe\u0301       1\nabc\xff       1\n",
	       "names that take four cells of a terminal line up");
}

static void test_table(void)
{
	begin(6, 2);
	config.max_calls = 2;
	events[0] = (struct report_event){ "cycles", .has_total = true, .total = 10000,
					   .noise_floor = 8, .uncertainty.per_trap = 8 };
	plan.probes.items[5].refusal = "it is Thumb code";
	add_status(&items, 0, PROBESTAT_STATUS_MAPPED | PROBESTAT_STATUS_DONE, 0);
	add_status(&items, 2, PROBESTAT_STATUS_MAPPED, 0);
	add_status(&items, 3, 0, 0);
	add_status(&items, 4, PROBESTAT_STATUS_MAPPED, EINVAL);
	add_status(&items, 5, PROBESTAT_STATUS_MAPPED, 0);
	add_row(&items, ROW(.probe = 0), 2, VALUES(4, 5));
	add_row(&items, ROW(.probe = 1, .unmeasured[PROBESTAT_UNWOUND] = 3), 2, VALUES(2500));
	build();
	is_str(printed(FORMAT_TEXT),
	       "\n"
	       "probe        calls  event          mean    p50    p99    max   total   self  share\n"
	       "f1               4  cycles        2,500  2,500  2,500  2,500   2,500  1,250  25.0%  1 measured, 3 unwound\n"
	       "                    instructions  5,000  5,000  5,000  5,000   5,000  2,500      -  2.00 per cycle\n"
	       "f0               2  cycles          <13    <12    <13    <13     <25    <20      -  stopped by --max-calls 2\n"
	       "                    instructions      9      8     10     10      18      9      -\n"
	       "f2               0\n"
	       "f3               -  not mapped: no target loaded this code\n"
	       "f4               -  refused: the kernel cannot probe the instruction at file offset 0 (errno 22)\n"
	       "f5               -  refused: it is Thumb code\n"
	       "(whole run)         cycles                                    10,000\n"
	       "                    instructions                                   -\n"
	       "\n"
	       "± bounds the error left by removing the probes' cost. "
	       "Where it exceeds a value, < gives an upper limit.\n"
	       "A span with a < is too short for that event; probe its caller, or count instructions.\n",
	       "the table");
	shows(FORMAT_JSON, "\"status\": \"refused\", \"reason\": \"it is Thumb code\"",
	      "a refusal in JSON");
	shows(FORMAT_CSV, "f3,span,,,not_mapped,,,,,cycles,count,,,,,,,,,,,8,false,,false,,,,\n",
	      "no zeroes for what was not measured");

	begin(20, 1);
	plan.probes.items[19].refusal = "why";
	build();
	shows(FORMAT_TEXT, "f9\n  and 9 more", "many probes without hits are cut short");
	shows(FORMAT_TEXT, "\n  f19: why\n", "but a refusal is not");
}

static void test_approximate(void)
{
	begin(1, 0);
	plan.probes.items->approximate = true;
	add_row(&items, ROW(), 0, NULL, 3);
	build();
	shows(FORMAT_JSON, "\"approximate\": true",
	      "an approximate probe gives an approximate row");
}

static void test_filtered(void)
{
	struct probestat_filtered *filtered;

	begin(20, 0);
	filtered = add_item(&items, PROBESTAT_ITEM_FILTERED, sizeof(*filtered));
	filtered->probe = 15;
	filtered->count = 1234;
	build();
	shows(FORMAT_TEXT, "\nf15        0  1,234 filtered\n",
	      "a probe whose hits were all filtered is in the table");
	shows(FORMAT_TEXT, "(19):", "a probe whose hits were all filtered is not listed as idle");
	shows(FORMAT_JSON, "\"filtered\": 1234,", "JSON has the filtered hits");
	shows(FORMAT_CSV, "\nf15,span,,,armed,0,0,0,,false,1234\n", "CSV has the filtered hits");
}

static void test_numbers(void)
{
	is_str(format_amount(999999999, false).text, "999,999,999", "counts are exact");
	is_str(format_amount(12345678901, false).text, "12.3G", "until they are long");
	is_str(format_amount(1e-6, false).text, "<0.01", "a small mean is not zero");
	is_str(format_amount(999600, true).text, "1.00 ms", "rounding carries into the unit");
	is_str(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615", "the longest count");
}

int main(void)
{
	test_statistics();
	test_groups();
	test_order_of_keys();
	test_widths();
	test_table();
	test_approximate();
	test_filtered();
	test_numbers();
	return finish();
}
