/* SPDX-License-Identifier: GPL-2.0 */
/* The text of the keys in the module's rows. */
#pragma once

#include "lib/format.h"
#include "lib/hash_table.h"
#include "runtime/report/rows.h"

/* The names of the keys of --by that are not variables, by enum probestat_key. */
extern const char *const builtin_key_names[PROBESTAT_KEY_VAR];
/* The key that @word of --by stands for. */
enum probestat_key parse_key(const char *word);

/* The callers of a probe that have one description, such as two calls on one line. */
struct caller {
	u32 probe; /* a tail call makes the description depend on it */
	char *text;
	VEC(u64) keys;
	struct sort_entry *entry; /* for groups.c, while it joins rows */
};

struct caller_key {
	struct {
		u64 probe;
		u64 value;
	} key;
	struct caller *caller;
};

/* The state that a report needs to fetch groups from the module and describe their callers. */
struct group_source {
	struct report_input input;
	TABLE(struct caller_key) callers_by_key;
	void *callers_by_text; /* for tsearch() */
};

void group_source_free(struct group_source *source);
struct caller *get_caller(struct group_source *source, u32 probe, u64 key);

/* The variable of @probe that is key number @index of --by, or NULL if that key is built in. */
const struct plan_var *get_key_var(const struct report_input *input, const struct plan_probe *probe,
				   size_t index);

/* Whether key number @index is not null in a row with the PROBESTAT_ROW_* @flags. */
static inline bool has_key(u32 flags, size_t index)
{
	return !(flags & (PROBESTAT_ROW_NULL(index) | PROBESTAT_ROW_OVERFLOW));
}

/* Key number @index of @row, which @reader returned last.  The text may be in @buffer. */
struct report_key format_key(struct group_source *source, const struct row_reader *reader,
			     const struct probestat_row *row, size_t index,
			     struct number_text *buffer);
