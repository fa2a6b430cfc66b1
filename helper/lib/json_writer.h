/* SPDX-License-Identifier: GPL-2.0 */
/* Writes JSON. */
#pragma once

#include "lib/util.h"

/*
 * Initialise @file and, optionally, @multiline_depth: the number of outer levels whose elements
 * each get a line.  In the functions below, @key is the member's name, or NULL for an array element
 * or the top-level value, which ends with a newline.
 */
struct json_writer {
	FILE *file;
	unsigned int multiline_depth;
	unsigned int depth;
	bool comma;
};

void json_begin_object(struct json_writer *json, const char *key);
void json_end_object(struct json_writer *json);
void json_begin_array(struct json_writer *json, const char *key);
void json_end_array(struct json_writer *json);

/* Writes null if @text is NULL. */
void json_write_string(struct json_writer *json, const char *key, const char *text);
void json_write_u64(struct json_writer *json, const char *key, u64 value);
void json_write_s64(struct json_writer *json, const char *key, s64 value);
/* Writes null if @value is not finite. */
void json_write_double(struct json_writer *json, const char *key, double value);
void json_write_bool(struct json_writer *json, const char *key, bool value);
void json_write_null(struct json_writer *json, const char *key);
/* Writes @text, which must be valid JSON, unquoted. */
void json_write_literal(struct json_writer *json, const char *key, const char *text);
