// SPDX-License-Identifier: GPL-2.0
/* Converts a type to rows, one for each member and hole. */
#include "host/annotate/rows.h"

/* A struct or union, at some depth in the type. */
struct nesting_level {
	struct type_layout *record;
	const struct member_counts *counts_tree; /* or NULL */
	const char *prefix; /* of its members' paths */
	u64 offset;
	u32 depth;
};

static void add_level(row_vec *rows, const struct nesting_level *level);

static struct layout_row *add_row(row_vec *rows, const struct nesting_level *level,
				  enum row_kind kind, u64 offset, u64 size)
{
	struct layout_row *row = vec_add(rows);

	*row = (struct layout_row){
		.kind = kind, .depth = level->depth, .offset = level->offset + offset, .size = size
	};
	return row;
}

static struct counts get_self_counts(const struct member_counts *counts_tree)
{
	struct counts counts = counts_tree->counts;

	vec_for_each(member, &counts_tree->members) {
		counts.weight.samples -= member->counts.weight.samples;
		counts.weight.period -= member->counts.weight.period;
		counts.loads -= member->counts.loads;
		counts.stores -= member->counts.stores;
	}
	return counts;
}

/* A nested struct is expanded if its members have samples, or if it is anonymous. */
static void add_field(row_vec *rows, const struct nesting_level *level, u32 index)
{
	struct layout_field *field = &level->record->fields.items[index];
	const char *name = field->member.name;
	struct nesting_level inner = {
		.record = layout_get_element(field->layout),
		.offset = level->offset + field->member.offset,
		.depth = level->depth + 1,
	};
	char *prefix __autofree = NULL;
	struct layout_row *row;

	for (size_t i = 0; level->counts_tree && i < level->counts_tree->members.nr; i++) {
		const struct member_counts *member = &level->counts_tree->members.items[i];

		if (member->step.first == index && member->step.last == index)
			inner.counts_tree = member;
	}
	row = add_row(rows, level, ROW_MEMBER, field->member.offset, field->size);
	row->field = field;
	row->path = xasprintf("%s%s", level->prefix, name ?: "");
	if (inner.counts_tree)
		row->counts = get_self_counts(inner.counts_tree);
	if (!layout_is_record(inner.record) || inner.depth > MAX_NESTING ||
	    (name && !(inner.counts_tree && inner.counts_tree->members.nr)))
		return;
	row->kind = ROW_OPEN;
	prefix = xasprintf("%s%s%s", row->path, inner.record == field->layout ? "" : "[]",
			   name ? "." : "");
	inner.prefix = prefix;
	add_level(rows, &inner);
	add_row(rows, level, ROW_CLOSE, field->member.offset, field->size)->field = field;
}

/* Writes "a|b|c". */
static void put_names(FILE *out, const struct type_layout *record, struct path_step step, bool *any)
{
	for (u32 i = step.first; i <= step.last && i < record->fields.nr; i++) {
		const struct layout_field *field = &record->fields.items[i];

		if (field->member.name) {
			fprintf(out, "%s%s", *any ? "|" : "", field->member.name);
			*any = true;
		} else if (layout_is_record(field->layout)) {
			put_names(out, field->layout, (struct path_step){ 0, UINT32_MAX }, any);
		}
	}
}

static void add_shared(row_vec *rows, const struct nesting_level *level,
		       const struct member_counts *counts_tree)
{
	const struct layout_field *fields = level->record->fields.items;
	u64 start = fields[counts_tree->step.first].member.offset, end = start;
	bool any = false;
	struct layout_row *row;
	size_t length;
	FILE *out;

	for (u32 i = counts_tree->step.first; i <= counts_tree->step.last; i++)
		if (fields[i].member.offset + fields[i].size > end)
			end = fields[i].member.offset + fields[i].size;
	row = add_row(rows, level, ROW_SHARED, start, end - start);
	row->counts = counts_tree->counts;
	out = open_memory_stream(&row->path, &length);
	fputs(level->prefix, out);
	put_names(out, level->record, counts_tree->step, &any);
	fclose(out);
}

static void add_level(row_vec *rows, const struct nesting_level *level)
{
	u64 end = 0;

	for (u32 i = 0; i < level->record->fields.nr; i++) {
		const struct layout_field *field = &level->record->fields.items[i];

		if (field->member.offset > end)
			add_row(rows, level, ROW_HOLE, end, field->member.offset - end);
		add_field(rows, level, i);
		if (field->member.offset + field->size > end)
			end = field->member.offset + field->size;
		for (size_t j = 0; level->counts_tree && j < level->counts_tree->members.nr; j++) {
			const struct member_counts *member = &level->counts_tree->members.items[j];

			if (member->step.last == i && member->step.first != i)
				add_shared(rows, level, member);
		}
	}
	if (end && end < level->record->size)
		add_row(rows, level, ROW_HOLE, end, level->record->size - end);
}

row_vec rows_build(const struct profile_type *type)
{
	row_vec rows = {};

	add_level(&rows, &(struct nesting_level){ .record = type->layout,
						  .counts_tree = &type->counts_tree,
						  .prefix = "" });
	return rows;
}

void rows_free(row_vec *rows)
{
	vec_for_each(row, rows)
		free(row->path);
	free(rows->items);
}
