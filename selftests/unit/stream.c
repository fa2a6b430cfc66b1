// SPDX-License-Identifier: GPL-2.0
/* The records of a trace, in each format. */
#include "report-items.h"
#include "lib/format.h"
#include "runtime/report/stream.h"
#include "tap.h"

static struct plan_enumerator colours[] = { { "RED", -1 } };
static struct plan_var vars[] = {
	{ .name = "s", .format = VAR_STRING },
	{ .name = "secret", .hidden = true },
	{ .name = "n", .format = VAR_SIGNED },
	{ .name = "p", .format = VAR_POINTER },
	{ .name = "c", .format = VAR_ENUM, .enumerators = { colours, 1, 1 } },
	{ .name = "x", .format = VAR_DOUBLE },
};

static struct plan_probe probes[] = {
	{ .name = "f<a,b>", .def.string_size = { 8 }, .vars = { vars, ARRAY_SIZE(vars), 0 } },
	{ .name = "%end", .def.kind = PROBESTAT_PROBE_END },
};

static const struct plan plan = { .probes = { probes, ARRAY_SIZE(probes), 0 } };
static const struct report_event events[] = { { .name = "cycles" } };

static void add_hit(struct snapshot *items, u32 probe, u32 valid_vars, const u64 *data, size_t size)
{
	struct probestat_hit *hit = add_item(items, PROBESTAT_ITEM_HIT, sizeof(*hit) + size);

	*hit = (struct probestat_hit){ hit->item, 5000012345, 70,     71,	 3,
				       probe,	  2001,	      !probe, valid_vars };
	memcpy(hit->data, data, size);
}

static char *trace(enum format format, const struct snapshot *items)
{
	struct output out = {};
	struct stream *stream;
	size_t length;
	char *text;

	out.file = open_memory_stream(&text, &length);
	stream = stream_open(&out, format, &plan, events, ARRAY_SIZE(events), NULL, NULL);
	stream_write(stream, items->data, items->length);
	stream_close(stream);
	fclose(out.file);
	return text;
}

static void test_formats(void)
{
	/* The string fills its buffer, and has a quote, a newline, an e acute and a stray byte. */
	u64 data[] = { UINT64_MAX, 0, 9, -5, 0xbeef, -1, 0x3fb999999999999a };
	struct snapshot items = {};
	struct probestat_lost *lost;

	memcpy(&data[1], "a\"\n\xc3\xa9\xffyz", 8);
	add_hit(&items, 0, 0x3f, data, sizeof(data));
	lost = add_item(&items, PROBESTAT_ITEM_LOST, sizeof(*lost));
	lost->count = 12;
	add_hit(&items, 1, 0, data, 8);

	is_str(trace(FORMAT_TEXT, &items),
	       "5.000012 70/71 [003] f<a,b> (2.001 us): cycles=18446744073709551615 s=\"a\\\"\\u000a\xc3\xa9\\\\xffyz\" n=-5 p=0xbeef c=RED x=0.1\n"
	       "lost 12 records\n"
	       "5.000012 70/71 [003] %end: cycles=null\n",
	       "text");
	is_str(trace(FORMAT_JSON, &items),
	       "{\"time\":5000012345,\"pid\":70,\"tid\":71,\"cpu\":3,\"probe\":\"f<a,b>\",\"duration\":2001,\"events\":{\"cycles\":18446744073709551615},\"vars\":{\"s\":\"a\\\"\\u000a\xc3\xa9\\\\xffyz\",\"n\":-5,\"p\":\"0xbeef\",\"c\":\"RED\",\"x\":0.1}}\n"
	       "{\"lost\":12}\n"
	       "{\"time\":5000012345,\"pid\":70,\"tid\":71,\"cpu\":3,\"probe\":\"%end\",\"events\":{\"cycles\":null},\"vars\":{}}\n",
	       "JSON lines");
	is_str(trace(FORMAT_CSV, &items),
	       "time,pid,tid,cpu,probe,duration,lost,cycles,s,n,p,c,x\n"
	       "5000012345,70,71,3,\"f<a,b>\",2001,,18446744073709551615,\"a\"\"\\x0a\xc3\xa9\\xffyz\",-5,0xbeef,RED,0.1\n"
	       ",,,,,,12,,,,,,\n"
	       "5000012345,70,71,3,%end,,,,,,,,\n",
	       "CSV");

	items.length = 0;
	data[6] = 0x7ff0000000000000;
	add_hit(&items, 0, 0x20, data, sizeof(data));
	lost = add_item(&items, PROBESTAT_ITEM_LOST, sizeof(*lost));
	lost->count = 12;
	add_hit(&items, 1, 0, data, 8);
	is_str(trace(FORMAT_CHROME, &items),
	       "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
	       "{\"name\":\"f<a,b>\",\"ph\":\"X\",\"dur\":2.001,\"ts\":5000010.344,\"pid\":70,\"tid\":71,\"args\":{\"cpu\":3,\"events\":{\"cycles\":18446744073709551615},\"vars\":{\"s\":null,\"n\":null,\"p\":null,\"c\":null,\"x\":\"inf\"}}},\n"
	       "{\"name\":\"lost records\",\"ph\":\"i\",\"s\":\"g\",\"pid\":0,\"tid\":0,\"args\":{\"lost\":12},\"ts\":5000012.345},\n"
	       "{\"name\":\"%end\",\"ph\":\"i\",\"s\":\"t\",\"ts\":5000012.345,\"pid\":70,\"tid\":71,\"args\":{\"cpu\":3,\"events\":{\"cycles\":null},\"vars\":{}}}\n"
	       "]}\n",
	       "Chrome's format, with a span at its start time");
}

static void test_long_records(void)
{
	struct snapshot items = {};
	size_t one;

	probes[1].name = memset(xcalloc(100001, 1), 'n', 100000);
	add_hit(&items, 1, 0, &(u64){ 0 }, 8);
	one = strlen(trace(FORMAT_JSON, &items));
	for (int i = 1; i < 5; i++)
		add_hit(&items, 1, 0, &(u64){ 0 }, 8);
	is(strlen(trace(FORMAT_JSON, &items)), 5 * one, "records longer than the buffer are whole");
}

static void test_digits(void)
{
	char got[NUMBER_SIZE], expected[NUMBER_SIZE];
	int wrong = 0;

	for (u64 power = 1, i = 0; i < 20; i++, power *= 10) {
		for (u64 value = power - 1; value <= power + 1; value++) {
			*put_u64(got, value) = 0;
			snprintf(expected, sizeof(expected), "%llu", value);
			wrong += strcmp(got, expected) != 0;
		}
	}
	is(wrong, 0, "numbers around each power of ten");
	*put_s64(got, INT64_MIN) = 0;
	is_str(got, "-9223372036854775808", "the least number");
}

int main(void)
{
	test_formats();
	test_long_records();
	test_digits();
	return finish();
}
