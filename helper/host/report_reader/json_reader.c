// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "host/report_reader/json_reader.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HINT "save a report with probestat stat --json -o FILE"

static bool fill_buffer(struct json_reader *reader)
{
	if (reader->next < reader->end)
		return true;
	reader->next = 0;
	reader->end = fread(reader->chunk, 1, sizeof(reader->chunk), reader->file);
	if (ferror(reader->file))
		die_errno("cannot read %s", reader->name);
	return reader->end;
}

static __noreturn void die_invalid_json(struct json_reader *reader, const char *cause)
{
	if (!fill_buffer(reader))
		die("%s is cut short; " HINT, reader->name);
	die("%s:%llu: not the JSON of a report (%s); " HINT, reader->name, reader->line, cause);
}

static bool starts_with(const struct json_reader *reader, const char *magic)
{
	return reader->end >= strlen(magic) && !memcmp(reader->chunk, magic, strlen(magic));
}

void json_reader_open(struct json_reader *reader, FILE *file, const char *name)
{
	const size_t mark = strlen(BYTE_ORDER_MARK);

	*reader = (struct json_reader){ file, name, json_tokener_new(), .line = 1 };
	if (!reader->tokener)
		die("out of memory");
	if (fill_buffer(reader) && starts_with(reader, BYTE_ORDER_MARK))
		reader->next = mark;
	if (starts_with(reader, "probestat-samples"))
		die("%s holds samples, not a report; read it with `probestat annotate -i %s`", name,
		    name);
	if (starts_with(reader, "PERFILE2"))
		die("%s is perf's, and only perf reads it; " HINT, name);
	if (json_reader_peek(reader) == EOF)
		die("%s is empty; " HINT, name);
}

void json_reader_close(struct json_reader *reader)
{
	if (reader->tokener)
		json_tokener_free(reader->tokener);
	reader->tokener = NULL;
}

int json_reader_peek(struct json_reader *reader)
{
	for (; reader->next < reader->end || fill_buffer(reader); reader->next++) {
		u8 c = reader->chunk[reader->next];

		if (c != ' ' && (c > ' ' || !isspace(c)))
			return c;
		reader->line += c == '\n';
	}
	return EOF;
}

void json_reader_expect(struct json_reader *reader, char expected)
{
	char cause[16];

	if (json_reader_peek(reader) != expected) {
		snprintf(cause, sizeof(cause), "'%c' expected", expected);
		die_invalid_json(reader, cause);
	}
	reader->next++;
}

bool json_reader_has_next(struct json_reader *reader, size_t count, char closing_bracket)
{
	if (json_reader_peek(reader) == closing_bracket) {
		reader->next++;
		return false;
	}
	if (count)
		json_reader_expect(reader, ',');
	return true;
}

struct json_object *json_reader_read_value(struct json_reader *reader)
{
	enum json_tokener_error error = json_tokener_continue;
	struct json_object *value = NULL;

	json_tokener_reset(reader->tokener);
	while (error == json_tokener_continue && fill_buffer(reader)) {
		const char *text = reader->chunk + reader->next, *end;

		value = json_tokener_parse_ex(reader->tokener, text,
					      (int)(reader->end - reader->next));
		error = json_tokener_get_error(reader->tokener);
		end = text + json_tokener_get_parse_end(reader->tokener);
		reader->next = end - reader->chunk;
		for (; (text = memchr(text, '\n', end - text)); text++)
			reader->line++;
	}
	if (error != json_tokener_success)
		die_invalid_json(reader, json_tokener_error_desc(error));
	return value;
}
