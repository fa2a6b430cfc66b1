// SPDX-License-Identifier: GPL-2.0
#include "host/annotate/print_paths.h"
#include "host/annotate/print_text.h"
#include "host/annotate/rows.h"
#include "host/dwarf/type_name.h"
#include "host/elf/debug_file.h"
#include "lib/columns.h"
#include "lib/format.h"

#define MAX_ROWS 15
#define INDENT 4

/* The columns of a layout.  Other tables leave some empty, and those have zero width. */
enum {
	SHARE,
	SAMPLES,
	LOADS,
	STORES,
	OFFSET,
	SIZE,
	TEXT
};

static struct columns begin_table(FILE *out, size_t nr_numbers, const char *title)
{
	static const char *const titles[] = { "share",	"samples", "loads",
					      "stores", "offset",  "size" };
	struct columns table = { .align = "rrrrrrl" };

	fputc('\n', out);
	for (size_t i = 0; i < nr_numbers; i++)
		columns_add(&table, titles[i]);
	columns_skip_to(&table, TEXT);
	columns_add(&table, title);
	return table;
}

/* @count is how many rows there are to show. */
static void end_table(FILE *out, struct columns *table, size_t count)
{
	if (count > MAX_ROWS) {
		columns_skip_to(table, TEXT);
		columns_addf(table, "(%zu more; --json has them all)", count - MAX_ROWS);
	}
	columns_print(table, out);
}

static void add_count(struct columns *table, u64 count)
{
	columns_add(table, count ? format_count(count).text : "");
}

static void add_weight(struct columns *table, struct weight weight, struct weight total)
{
	if (weight.samples && total.period)
		columns_add(table, format_percent((double)weight.period / total.period).text);
	columns_skip_to(table, SAMPLES);
	add_count(table, weight.samples);
}

static void add_counts(struct columns *table, const struct counts *counts, struct weight total)
{
	add_weight(table, counts->weight, total);
	add_count(table, counts->loads);
	add_count(table, counts->stores);
}

/* The name goes inside the type of an array or of a pointer to a function. */
static char *format_declaration(struct member *member)
{
	char *type __autofree = type_format_name(&member->type);
	char *split = strrchr(type, '>') ?: type, bits[16] = "";

	split = strstr(split, "(*") ?: strchrnul(split, '[');
	split += strspn(split, "(*");
	if (member->bit_size)
		snprintf(bits, sizeof(bits), ":%u", member->bit_size);
	return xasprintf("%.*s%s%s%s%s;", (int)(split - type), type,
			 split > type && strchr("* ", split[-1]) ? "" : " ", member->name ?: "",
			 split, bits);
}

static char *format_opening(struct layout_field *field)
{
	struct type_layout *record = layout_get_element(field->layout);
	char *type __autofree = type_format_name(&record->named);

	if (!dwarf_diename(&record->named))
		return xstrdup(record->shape == SHAPE_UNION ? "union {" : "struct {");
	return xasprintf("%s {%s", type, field->member.is_base ? " /* base class */" : "");
}

static char *format_row(const struct layout_row *row)
{
	struct layout_field *field = row->field;

	if (!field)
		return row->path ? xasprintf("/* one of %s */", row->path) : xstrdup("/* hole */");
	if (row->kind == ROW_MEMBER)
		return format_declaration(&field->member);
	if (row->kind == ROW_OPEN)
		return format_opening(field);
	return xasprintf("}%s%s%s;", field->member.name ? " " : "", field->member.name ?: "",
			 field->layout->shape == SHAPE_ARRAY ? "[]" : "");
}

static void add_row(struct columns *table, const struct layout_row *row, struct weight total)
{
	char *text __autofree = format_row(row);

	add_counts(table, &row->counts, total);
	if (row->kind != ROW_CLOSE) {
		if (row->field && row->field->member.bit_size)
			columns_addf(table, "%llu:%u", row->offset, row->field->member.bit_offset);
		else
			columns_addf(table, "%llu", row->offset);
		columns_addf(table, "%llu", row->size);
	}
	columns_skip_to(table, TEXT);
	columns_addf(table, "%*s%s", INDENT * (row->depth + 1), "", text);
}

static void print_layout(FILE *out, const struct profile_type *type)
{
	struct columns table = begin_table(out, TEXT, "");
	struct weight total = type->counts_tree.counts.weight;
	row_vec rows = rows_build(type);
	u64 line = 0;

	add_counts(&table, &type->counts_tree.counts, total);
	columns_skip_to(&table, SIZE);
	columns_addf(&table, "%llu", type->layout->size);
	columns_addf(&table, "%s%s", type->name, rows.nr ? " {" : "");
	vec_for_each(row, &rows) {
		if (row->offset / CACHE_LINE > line) {
			line = row->offset / CACHE_LINE;
			columns_skip_to(&table, TEXT);
			columns_addf(&table, "%*s/* --- cache line %llu, from offset %llu --- */",
				     INDENT, "", line, line * CACHE_LINE);
		}
		add_row(&table, row, total);
	}
	if (rows.nr) {
		columns_skip_to(&table, TEXT);
		columns_add(&table, "};");
	}
	columns_print(&table, out);
	rows_free(&rows);
}

static void print_types(FILE *out, const struct profile *profile)
{
	struct columns table = begin_table(out, OFFSET, "type");

	for (size_t i = 0; i < profile->types.nr && i < MAX_ROWS; i++) {
		add_counts(&table, &profile->types.items[i].counts_tree.counts, profile->total);
		columns_skip_to(&table, TEXT);
		columns_add(&table, profile->types.items[i].name);
	}
	end_table(out, &table, profile->types.nr);
}

static void print_source_totals(FILE *out, const struct profile *profile, const char *title,
				const source_total_vec *totals)
{
	struct columns table;

	if (!totals->nr)
		return;
	table = begin_table(out, LOADS, title);
	for (size_t i = 0; i < totals->nr && i < MAX_ROWS; i++) {
		const struct source_total *source_total = &totals->items[i];

		add_weight(&table, source_total->weight, profile->total);
		columns_skip_to(&table, TEXT);
		if (source_total->source)
			columns_addf(&table, "%s:%u (%s)", get_basename(source_total->source),
				     source_total->line, source_total->function);
		else if (!source_total->function || *source_total->binary == '[')
			columns_add(&table, source_total->binary);
		else
			columns_addf(&table, "%s (%s)", source_total->function,
				     get_basename(source_total->binary));
	}
	end_table(out, &table, totals->nr);
}

static void print_reasons(FILE *out, const struct profile *profile)
{
	struct columns table = begin_table(out, LOADS, "unresolved");

	vec_for_each(reason, &profile->reasons) {
		add_weight(&table, reason->weight, profile->total);
		columns_skip_to(&table, TEXT);
		columns_addf(&table, "%s: %s", reason->name, reason->meaning);
	}
	columns_print(&table, out);
}

static void print_caveat(FILE *out, u64 count, const char *text)
{
	if (count)
		fprintf(out, "%s %s\n", format_count(count).text, text);
}

static void print_sample_count(FILE *out, const struct profile *profile)
{
	fprintf(out, "%s samples of ", format_count(profile->total.samples).text);
	print_escaped(out, profile->samples->event);
}

static void print_losses(FILE *out, const struct samples *samples)
{
	print_caveat(out, samples->lost, "more were lost; raise --ring-size, or sample less often");
	print_caveat(out, samples->throttled,
		     "times the kernel throttled sampling; sample less often");
	print_caveat(out, samples->lost_maps, "changes to mappings were lost; raise --ring-size");
}

static void print_summary(FILE *out, const struct profile *profile)
{
	const struct samples *samples = profile->samples;

	print_sample_count(out, profile);
	fprintf(out, ", %s of them resolved to a type\n",
		format_count(profile->total.samples - profile->unresolved.samples).text);
	print_caveat(out, samples->imprecise,
		     "are imprecise: they may fall after the instruction that caused them");
	print_losses(out, samples);
}

void profile_print_text(FILE *out, const struct profile *profile)
{
	print_summary(out, profile);
	if (!profile->selected && profile->types.nr)
		print_types(out, profile);
	/* Unless a type was asked for, the hottest struct is shown. */
	vec_for_each(type, &profile->types) {
		if (profile->selected ? type->hidden : !layout_is_record(type->layout))
			continue;
		print_layout(out, type);
		if (!profile->selected)
			break;
	}
	print_source_totals(out, profile, "function", &profile->functions);
	print_source_totals(out, profile, "line", &profile->lines);
	if (profile->reasons.nr)
		print_reasons(out, profile);
}

/* Explains the first function in the table that has no symbol. */
static void print_debug_hint(FILE *out, const struct profile *profile)
{
	for (size_t i = 0; i < profile->functions.nr && i < MAX_ROWS; i++) {
		const struct source_total *total = &profile->functions.items[i];
		__autofree char *hint = NULL;
		struct binary *binary;

		if (!total->code || !total->code->anonymous)
			continue;
		binary = profile->programs[total->file].binary;
		if (binary_get_dwarf(binary))
			continue;
		hint = binary_format_debug_hint(binary);
		fputs("\n" ANONYMOUS_PREFIX
		      "ADDRESS is a function without a symbol, and can be probed "
		      "under that name:\n",
		      out);
		for (char *rest = hint; rest; fputc('\n', out))
			print_escaped(out, strsep(&rest, "\n"));
		return;
	}
}

static void print_stat_command(FILE *out, const struct stat_command *command)
{
	if (command->refusals.nr)
		fputs("\nThese cannot be probed:\n", out);
	vec_for_each(refusal, &command->refusals) {
		fputs("  ", out);
		print_escaped(out, *refusal);
		fputc('\n', out);
	}
	if (command->plan)
		fprintf(out,
			"\nTo measure each call of the hottest functions, make a plan here:\n  %s\n"
			"and run it where the samples were taken:\n  %s\n",
			command->plan, command->stat);
	else if (command->stat)
		fprintf(out, "\nTo measure each call of the hottest functions:\n  %s\n",
			command->stat);
}

void hotspots_print_text(FILE *out, const struct profile *profile, const struct call_paths *paths,
			 const struct stat_command *command)
{
	print_sample_count(out, profile);
	fputs(profile->total.samples ? "\n" : "; sample for longer, or more often with -F or -c\n",
	      out);
	print_losses(out, profile->samples);
	print_source_totals(out, profile, "file", &profile->files);
	print_source_totals(out, profile, "function", &profile->functions);
	print_source_totals(out, profile, "line", &profile->lines);
	if (paths)
		call_paths_print_text(out, profile, paths);
	print_debug_hint(out, profile);
	print_stat_command(out, command);
}
