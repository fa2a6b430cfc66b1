// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <limits.h>
#include <sys/param.h>

#include "lib/format.h"
#include "lib/suggest.h"

#define MAX_NAME_LENGTH 128

/* The case-insensitive edit distance from @a to @b.  An adjacent transposition is one edit. */
static unsigned int get_edit_distance(const char *a, size_t a_length, const char *b,
				      size_t b_length)
{
	unsigned int rows[3][MAX_NAME_LENGTH + 1] = {};

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		unsigned int *row = rows[i % 3], *up = rows[(i + 2) % 3], *up2 = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			bool differ = tolower((u8)a[i - 1]) != tolower((u8)b[j - 1]);

			row[j] = MIN(up[j - 1] + differ, MIN(up[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], up2[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestions_add(struct suggestions *suggestions, const char *name)
{
	size_t input_length = strlen(suggestions->input), length = strlen(name);
	unsigned int limit = 1 + input_length / 4, edits = UINT_MAX;
	size_t slot = ARRAY_SIZE(suggestions->names);

	if (MAX(input_length, length) <= MIN(MAX_NAME_LENGTH, MIN(input_length, length) + limit))
		edits = get_edit_distance(suggestions->input, input_length, name, length);
	if (edits > limit) {
		if (input_length < 3 || !strcasestr(name, suggestions->input))
			return;
		edits = limit + length - input_length;
	}

	for (size_t i = 0; i < slot; i++)
		if (suggestions->names[i] && !strcmp(suggestions->names[i], name))
			return;
	slot--;
	if (suggestions->names[slot] && suggestions->distances[slot] <= edits)
		return;
	free(suggestions->names[slot]);
	for (; slot && (!suggestions->names[slot - 1] || suggestions->distances[slot - 1] > edits);
	     slot--) {
		suggestions->names[slot] = suggestions->names[slot - 1];
		suggestions->distances[slot] = suggestions->distances[slot - 1];
	}
	suggestions->names[slot] = xstrdup(name);
	suggestions->distances[slot] = edits;
}

char *suggestions_format(struct suggestions *suggestions)
{
	__autofree char *list = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(suggestions->names) && suggestions->names[i]; i++) {
		bool is_last = i + 1 == ARRAY_SIZE(suggestions->names) ||
			       !suggestions->names[i + 1];

		append_format(&list, is_last ? " or " : ", ", "%s", suggestions->names[i]);
		free(suggestions->names[i]);
		suggestions->names[i] = NULL;
	}
	return list ? xasprintf("; did you mean %s?", list) : xstrdup("");
}
