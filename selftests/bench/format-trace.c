// SPDX-License-Identifier: GPL-2.0
/* format-trace text|json|csv|chrome COUNT: prints COUNT thousand trace records, as trace does. */
#include "runtime/report/stream.h"

#define BATCH_SIZE 1000
#define RECORD_SIZE (sizeof(struct probestat_hit) + 2 * sizeof(u64))

int main(int argc, char **argv)
{
	static const char *const formats[] = {
		[FORMAT_TEXT] = "text",
		[FORMAT_JSON] = "json",
		[FORMAT_CSV] = "csv",
		[FORMAT_CHROME] = "chrome",
	};
	struct plan_var var = { .name = "size", .format = VAR_SIGNED };
	struct plan_probe probe = { .name = "parse", .vars = { &var, 1, 1 } };
	const struct plan plan = { .probes = { &probe, 1, 1 } };
	const struct report_event event = { .name = "cycles" };
	static u64 batch[BATCH_SIZE * RECORD_SIZE / sizeof(u64)];
	struct output *out = output_open("-", 0);
	struct stream *stream;
	size_t format = 0;
	u64 count;

	while (argc == 3 && format < ARRAY_SIZE(formats) && strcmp(formats[format], argv[1]))
		format++;
	if (argc != 3 || format == ARRAY_SIZE(formats) || !parse_u64(argv[2], &count))
		die("usage: format-trace text|json|csv|chrome COUNT");
	for (size_t i = 0; i < BATCH_SIZE; i++) {
		struct probestat_hit *hit = (void *)((char *)batch + i * RECORD_SIZE);

		hit->item.type = PROBESTAT_ITEM_HIT;
		hit->item.size = RECORD_SIZE;
		*hit = (struct probestat_hit){
			hit->item, 5000000000 + 3001 * i, 4321, 4322, 1, 0, 2000 + i, 1, 1
		};
		hit->data[0] = 6000 + 7 * i;
		hit->data[1] = i;
	}
	stream = stream_open(out, format, &plan, &event, 1, NULL, NULL);
	while (count--)
		stream_write(stream, batch, sizeof(batch));
	stream_close(stream);
	output_close(out);
	return 0;
}
