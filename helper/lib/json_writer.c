// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "lib/format.h"
#include "lib/json_writer.h"

static void put_string(FILE *file, const char *text)
{
	size_t length = strlen(text);
	char stack_buffer[256];
	char *quoted = QUOTED_SIZE(length) > sizeof(stack_buffer) ?
			       xcalloc(QUOTED_SIZE(length), 1) :
			       stack_buffer;

	fwrite_unlocked(quoted, 1, put_json_string(quoted, text, length) - quoted, file);
	if (quoted != stack_buffer)
		free(quoted);
}

static void print_newline(const struct json_writer *json)
{
	fprintf(json->file, "\n%*s", 2 * json->depth, "");
}

static void begin_value(struct json_writer *json, const char *key)
{
	if (json->comma)
		putc_unlocked(',', json->file);
	if (json->depth && json->depth <= json->multiline_depth)
		print_newline(json);
	else if (json->comma)
		putc_unlocked(' ', json->file);
	if (key) {
		put_string(json->file, key);
		fputs_unlocked(": ", json->file);
	}
}

static void end_value(struct json_writer *json)
{
	json->comma = json->depth;
	if (!json->depth)
		putc_unlocked('\n', json->file);
}

static void begin_container(struct json_writer *json, const char *key, char bracket)
{
	begin_value(json, key);
	putc_unlocked(bracket, json->file);
	json->depth++;
	json->comma = false;
}

static void end_container(struct json_writer *json, char bracket)
{
	if (--json->depth < json->multiline_depth && json->comma)
		print_newline(json);
	putc_unlocked(bracket, json->file);
	end_value(json);
}

void json_begin_object(struct json_writer *json, const char *key)
{
	begin_container(json, key, '{');
}

void json_end_object(struct json_writer *json)
{
	end_container(json, '}');
}

void json_begin_array(struct json_writer *json, const char *key)
{
	begin_container(json, key, '[');
}

void json_end_array(struct json_writer *json)
{
	end_container(json, ']');
}

void json_write_literal(struct json_writer *json, const char *key, const char *text)
{
	begin_value(json, key);
	fputs_unlocked(text, json->file);
	end_value(json);
}

void json_write_null(struct json_writer *json, const char *key)
{
	json_write_literal(json, key, "null");
}

void json_write_string(struct json_writer *json, const char *key, const char *text)
{
	if (!text) {
		json_write_null(json, key);
		return;
	}
	begin_value(json, key);
	put_string(json->file, text);
	end_value(json);
}

void json_write_u64(struct json_writer *json, const char *key, u64 value)
{
	char text[NUMBER_SIZE];

	*put_u64(text, value) = 0;
	json_write_literal(json, key, text);
}

void json_write_s64(struct json_writer *json, const char *key, s64 value)
{
	char text[NUMBER_SIZE];

	*put_s64(text, value) = 0;
	json_write_literal(json, key, text);
}

void json_write_double(struct json_writer *json, const char *key, double value)
{
	json_write_literal(json, key, isfinite(value) ? format_exact(value).text : "null");
}

void json_write_bool(struct json_writer *json, const char *key, bool value)
{
	json_write_literal(json, key, value ? "true" : "false");
}
