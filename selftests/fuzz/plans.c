// SPDX-License-Identifier: GPL-2.0
/* Plan files.  One that loads must save, load again, and serve to print a trace and a report. */
#include "../unit/plan-unload.h"
#include "../unit/report-mock.h"
#include "fuzz.h"
#include "runtime/plan/checksum.h"
#include "runtime/report/build.h"
#include "runtime/report/stream.h"

static struct plan plan, reloaded;
static char *file;

static char *serialize_plan(const struct plan *from, size_t *length)
{
	char *data;
	FILE *out = open_memory_stream(&data, length);

	plan_save(from, out);
	fclose(out);
	return data;
}

static void check_round_trip(void)
{
	size_t length, other_length;
	__autofree char *data = serialize_plan(&plan, &length);
	__autofree char *other = NULL;

	die_catcher = NULL;
	plan_parse(&reloaded, data, length, "again");
	other = serialize_plan(&reloaded, &other_length);
	ensure(length == other_length && !memcmp(data, other, length));
}

static struct snapshot items;

static int get_rows(void *input, struct probestat_rows *request)
{
	return get_mock_rows(&items, input, request);
}

static void print_with_plan(u8 filler)
{
	static const struct probestat_config config = { .keys = { PROBESTAT_KEY_VAR } };
	const size_t size = PROBESTAT_MAX_VARS * PROBESTAT_MAX_STRING;
	struct report_input input = {
		.plan = &plan, .config = &config, .get_rows = get_rows, .context = &input
	};
	struct output out = { .file = sink };
	struct stream *stream;
	struct report report;

	for (u32 i = 0; i < plan.probes.nr && i < 8; i++) {
		struct probestat_hit *hit = add_item(&items, PROBESTAT_ITEM_HIT,
						     sizeof(*hit) + size);

		hit->probe = i;
		hit->valid_vars = ~0U;
		memset(hit->data, filler, size);
		add_row(&items, (struct probestat_row){ .probe = i }, 0, NULL, 1);
	}
	stream = stream_open(&out, filler % (FORMAT_CHROME + 1), &plan, NULL, 0, NULL, NULL);
	stream_write(stream, items.data, items.length);
	stream_close(stream);
	report_build(&report, &input);
	report_print(sink, &report, &(struct report_style){ .format = filler % (FORMAT_CSV + 1) });
	report_free(&report);
	free(items.data);
	items = (struct snapshot){};
}

static void process_input(const char *data, size_t length)
{
	u64 hash;

	/* Fix up the checksum, or every mutation would be rejected. */
	file = memcpy(xcalloc(length, 1), data, length);
	if (length >= sizeof(hash)) {
		size_t body = length - sizeof(hash);

		hash = htole64(plan_checksum_bytes(body, data, body));
		memcpy(file + body, &hash, sizeof(hash));
	}
	plan_parse(&plan, file, length, "fuzz");
	check_round_trip();
	print_with_plan(data[length - 1]);
}

static void free_state(void)
{
	plan_unload(&plan);
	plan_unload(&reloaded);
	free(file);
}
