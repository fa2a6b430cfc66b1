// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "runtime/report/accumulator.h"
#include "runtime/session/items.h"
#include "runtime/report/rows.h"

/* Only a single row that is larger makes the buffer grow. */
#define CHUNK_SIZE (32U << 10)

void row_reader_start(struct row_reader *reader, struct probestat_rows request)
{
	reader->request = request;
	reader->request.out_more = true;
	reader->offset = 0;
}

static void read_chunk(struct row_reader *reader)
{
	struct probestat_rows *request = &reader->request;
	size_t needed = CHUNK_SIZE;
	int error;

	do {
		if (reader->capacity < needed) {
			reader->buffer = xrealloc(reader->buffer, needed, 1);
			reader->capacity = needed;
		}
		request->buffer = (uintptr_t)reader->buffer;
		request->length = reader->capacity;
		error = reader->input->get_rows(reader->input->context, request);
		needed = request->out_length;
	} while (error == EMSGSIZE);
	if (error)
		die("cannot fetch the statistics: %s%s", strerror(error),
		    error == ENOTTY ? "; load the module of this release" : "");
	reader->offset = 0;
}

static void add_string(struct row_reader *reader, const struct probestat_string *string)
{
	check_module_data(string->item.size > sizeof(*string) &&
			  reader->string_count < ARRAY_SIZE(reader->strings) &&
			  memchr(string->text, 0, string->item.size - sizeof(*string)));
	reader->strings[reader->string_count++] = string;
}

const struct probestat_item *row_reader_next_item(struct row_reader *reader)
{
	reader->string_count = 0;
	for (;;) {
		const struct probestat_item *item =
			item_next(reader->buffer, reader->request.out_length, &reader->offset);

		if (item && item->type != PROBESTAT_ITEM_STRING)
			return item;
		if (item) {
			add_string(reader, (const void *)item);
			continue;
		}
		check_module_data(!reader->string_count);
		if (!reader->request.out_more)
			return NULL;
		read_chunk(reader);
	}
}

const struct probestat_row *row_reader_next_row(struct row_reader *reader)
{
	const struct probestat_item *item;

	do
		item = row_reader_next_item(reader);
	while (item && item->type != PROBESTAT_ITEM_ROW);
	check_module_data(!item || row_is_complete((const void *)item, reader->input->nr_events));
	return (const void *)item;
}

const char *row_reader_find_string(const struct row_reader *reader, u64 key)
{
	for (size_t i = 0; i < reader->string_count; i++) {
		if (reader->strings[i]->key == key)
			return reader->strings[i]->text;
	}
	return NULL;
}
