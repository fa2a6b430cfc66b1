// SPDX-License-Identifier: GPL-2.0
/*
 * A scalar is parsed here only if it is plain and lies within the reader's chunk, and a container
 * only if it replaces one of its type.  json-c parses the rest, and so reports all invalid values.
 */
#include <ctype.h>

#include "host/report_reader/json_reread.h"

/* Every number with this many digits fits in 64 bits. */
#define MAX_DIGITS 19

static const char *get_next(const struct json_reader *reader)
{
	return reader->chunk + reader->next;
}

static const char *get_end(const struct json_reader *reader)
{
	return reader->chunk + reader->end;
}

/* Returns the length of the next string's text, or -1 unless it is a string without escapes. */
static int get_plain_string_length(struct json_reader *reader)
{
	if (json_reader_peek(reader) != '"')
		return -1;
	for (const char *c = get_next(reader) + 1; c < get_end(reader); c++) {
		if (*c == '"')
			return (int)(c - get_next(reader) - 1);
		if (*c == '\\' || (u8)*c < ' ')
			break;
	}
	return -1;
}

/* Consumes the next string if it is @text. */
static bool accept_string(struct json_reader *reader, const char *text)
{
	int length = get_plain_string_length(reader);

	if (length < 0 || strncmp(text, get_next(reader) + 1, length) != 0 || text[length])
		return false;
	reader->next += length + 2;
	return true;
}

/* Consumes the text before @end if a delimiter follows it. */
static bool accept_until(struct json_reader *reader, const char *end)
{
	if (end >= get_end(reader) ||
	    (*end != ',' && *end != ']' && *end != '}' && !isspace((u8)*end)))
		return false;
	reader->next = end - reader->chunk;
	return true;
}

static bool accept_word(struct json_reader *reader, const char *word)
{
	size_t length = strlen(word);

	return reader->end - reader->next > length && !memcmp(get_next(reader), word, length) &&
	       accept_until(reader, get_next(reader) + length);
}

/* Stores the number that starts with the next digit in @old, if it has the type of @old. */
static bool reread_number(struct json_reader *reader, struct json_object *old)
{
	const char *start = get_next(reader), *c = start;
	u64 integer = 0;

	for (; c < get_end(reader) && c < start + MAX_DIGITS && isdigit((u8)*c); c++)
		integer = 10 * integer + (*c - '0');
	if (json_object_is_type(old, json_type_int))
		return accept_until(reader, c) && json_object_set_uint64(old, integer);
	if (!json_object_is_type(old, json_type_double) || c == get_end(reader) || *c != '.')
		return false;
	do
		c++;
	while (c < get_end(reader) && isdigit((u8)*c));
	return accept_until(reader, c) && json_object_set_double(old, strtod(start, NULL));
}

static struct json_object *reread_value(struct json_reader *reader, struct json_object *old);

static void reread_elements(struct json_reader *reader, struct json_object *array)
{
	size_t count;

	for (count = 0; json_reader_has_next(reader, count, ']'); count++) {
		struct json_object *old = json_object_array_get_idx(array, count);
		struct json_object *value = reread_value(reader, old);

		if (value != old || !old)
			json_object_array_put_idx(array, count, value);
	}
	if (count < json_object_array_length(array))
		json_object_array_del_idx(array, count, json_object_array_length(array) - count);
}

/* Returns @old, which may be NULL, with the next value in it; or else a new object. */
static struct json_object *reread_value(struct json_reader *reader, struct json_object *old)
{
	int first = json_reader_peek(reader), length;

	if (isdigit(first) && reread_number(reader, old))
		return old;
	if (first == '{' && json_object_is_type(old, json_type_object)) {
		reader->next++;
		json_reread_members(reader, old, NULL, false);
		return old;
	}
	if (first == '[' && json_object_is_type(old, json_type_array)) {
		reader->next++;
		reread_elements(reader, old);
		return old;
	}
	if (accept_word(reader, "null"))
		return NULL;
	if (accept_word(reader, "true"))
		return json_object_new_boolean(true);
	length = get_plain_string_length(reader);
	if (length < 0)
		return json_reader_read_value(reader);
	reader->next += length + 2;
	return json_object_new_string_len(get_next(reader) - length - 1, length);
}

/* Deletes @entry, which may be NULL, and the members after it. */
static void delete_members(struct json_object *object, struct lh_entry *entry)
{
	for (struct lh_entry *next; entry; entry = next) {
		next = lh_entry_next(entry);
		lh_table_delete_entry(json_object_get_object(object), entry);
	}
}

/* Reads a key, and returns its new member of @object; or NULL for @stop_key. */
static struct lh_entry *add_member(struct json_reader *reader, struct json_object *object,
				   const char *stop_key)
{
	struct json_object *key = reread_value(reader, NULL);
	const char *text = json_object_get_string(key) ?: "";
	struct lh_entry *entry = NULL;

	if (!stop_key || strcmp(text, stop_key) != 0) {
		if (json_object_object_add(object, text, NULL))
			die("out of memory");
		entry = lh_table_lookup_entry(json_object_get_object(object), text);
	}
	json_object_put(key);
	return entry;
}

bool json_reread_members(struct json_reader *reader, struct json_object *object,
			 const char *stop_key, bool resume)
{
	struct lh_entry *unused = resume ? NULL : lh_table_head(json_object_get_object(object));

	for (size_t count = resume; json_reader_has_next(reader, count, '}'); count++) {
		struct lh_entry *entry = unused;
		struct json_object *old, *value;

		if (entry && accept_string(reader, lh_entry_k(entry))) {
			unused = lh_entry_next(entry);
		} else {
			delete_members(object, unused);
			unused = NULL;
			entry = add_member(reader, object, stop_key);
		}
		json_reader_expect(reader, ':');
		if (!entry)
			return true;
		old = lh_entry_v(entry);
		value = reread_value(reader, old);
		if (value != old) {
			json_object_put(old);
			lh_entry_set_val(entry, value);
		}
	}
	delete_members(object, unused);
	return false;
}
