/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Steps through the outer levels of a JSON file, and has json-c parse each value in them.  A whole
 * report as json-c's objects would take fifteen times its size.
 */
#pragma once

#include <json-c/json.h>

#include "lib/util.h"

struct json_reader {
	FILE *file;
	const char *name;
	struct json_tokener *tokener;
	u64 line;
	size_t next, end;
	char chunk[65536];
};

/* These functions die on invalid JSON.  @name is the file's name in error messages. */
void json_reader_open(struct json_reader *reader, FILE *file, const char *name);
void json_reader_close(struct json_reader *reader);

/* The next character that is not a space, or EOF. */
int json_reader_peek(struct json_reader *reader);
void json_reader_expect(struct json_reader *reader, char expected);
/*
 * Returns true if another member or element follows the @count already read.  Otherwise consumes
 * @closing_bracket.
 */
bool json_reader_has_next(struct json_reader *reader, size_t count, char closing_bracket);
/* Parses the next value; NULL is JSON's null.  The caller releases it with json_object_put(). */
struct json_object *json_reader_read_value(struct json_reader *reader);
