// SPDX-License-Identifier: GPL-2.0
#include "host/annotate/print_json.h"
#include "host/annotate/print_paths.h"
#include "host/annotate/rows.h"
#include "host/dwarf/type_name.h"
#include "lib/json_writer.h"

#define ANNOTATE_FORMAT 1

static void put_weight(struct json_writer *json, struct weight weight)
{
	json_write_u64(json, "samples", weight.samples);
	json_write_u64(json, "period", weight.period);
}

static void put_counts(struct json_writer *json, const struct counts *counts)
{
	put_weight(json, counts->weight);
	json_write_u64(json, "loads", counts->loads);
	json_write_u64(json, "stores", counts->stores);
}

static void put_member(struct json_writer *json, const struct layout_row *row)
{
	char *type __autofree = row->field ? type_format_name(&row->field->member.type) : NULL;

	json_begin_object(json, NULL);
	json_write_string(json, "name", row->path);
	json_write_string(json, "type", type);
	json_write_u64(json, "offset", row->offset);
	json_write_u64(json, "size", row->size);
	if (row->field && row->field->member.bit_size) {
		json_write_u64(json, "bit_offset", row->field->member.bit_offset);
		json_write_u64(json, "bit_size", row->field->member.bit_size);
	}
	put_counts(json, &row->counts);
	json_end_object(json);
}

static void put_type(struct json_writer *json, const struct profile_type *type)
{
	row_vec rows = rows_build(type);

	json_begin_object(json, NULL);
	json_write_string(json, "name", type->name);
	json_write_u64(json, "size", type->layout->size);
	put_counts(json, &type->counts_tree.counts);
	json_begin_array(json, "members");
	vec_for_each(row, &rows)
		if (row->kind == ROW_MEMBER || row->counts.weight.samples)
			put_member(json, row);
	json_end_array(json);
	json_begin_array(json, "holes");
	vec_for_each(row, &rows) {
		if (row->kind != ROW_HOLE || row->depth)
			continue;
		json_begin_object(json, NULL);
		json_write_u64(json, "offset", row->offset);
		json_write_u64(json, "size", row->size);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
	rows_free(&rows);
}

/* @binary_key names the member that has the mapped file. */
static void put_source_totals(struct json_writer *json, const char *key, const char *binary_key,
			      const source_total_vec *totals)
{
	json_begin_array(json, key);
	vec_for_each(source_total, totals) {
		json_begin_object(json, NULL);
		if (source_total->source) {
			json_write_string(json, "file", source_total->source);
			json_write_u64(json, "line", source_total->line);
		}
		if (source_total->function)
			json_write_string(json, source_total->source ? "function" : "name",
					  source_total->function);
		json_write_string(json, binary_key, source_total->binary);
		put_weight(json, source_total->weight);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_summary(struct json_writer *json, const struct profile *profile)
{
	const struct samples *samples = profile->samples;

	json_write_u64(json, "format", ANNOTATE_FORMAT);
	json_write_string(json, "event", samples->event);
	put_weight(json, profile->total);
	json_write_u64(json, "imprecise", samples->imprecise);
	json_write_u64(json, "lost", samples->lost);
	json_write_u64(json, "throttled", samples->throttled);
	json_write_u64(json, "lost_maps", samples->lost_maps);
}

void hotspots_print_json(FILE *out, const struct profile *profile, const struct call_paths *paths,
			 const struct stat_command *command)
{
	struct json_writer json = { .file = out, .multiline_depth = 2 };

	json_begin_object(&json, NULL);
	put_summary(&json, profile);
	put_source_totals(&json, "files", "file", &profile->files);
	put_source_totals(&json, "functions", "file", &profile->functions);
	put_source_totals(&json, "lines", "binary", &profile->lines);
	if (paths)
		call_paths_print_json(&json, profile, paths);
	if (command->plan)
		json_write_string(&json, "plan_command", command->plan);
	json_write_string(&json, "stat_command", command->stat);
	json_end_object(&json);
}

void profile_print_json(FILE *out, const struct profile *profile)
{
	struct json_writer json = { .file = out, .multiline_depth = 2 };

	json_begin_object(&json, NULL);
	put_summary(&json, profile);
	json_write_u64(&json, "on_memory", profile->on_memory);
	json_write_u64(&json, "unresolved", profile->unresolved.samples);
	json_begin_object(&json, "reasons");
	vec_for_each(reason, &profile->reasons)
		json_write_u64(&json, reason->name, reason->weight.samples);
	json_end_object(&json);
	json_begin_array(&json, "types");
	vec_for_each(type, &profile->types)
		if (!type->hidden)
			put_type(&json, type);
	json_end_array(&json);
	put_source_totals(&json, "functions", "binary", &profile->functions);
	put_source_totals(&json, "lines", "binary", &profile->lines);
	json_end_object(&json);
}
