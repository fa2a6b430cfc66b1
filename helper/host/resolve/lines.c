// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <sys/param.h>

#include "host/cfg/stub.h"
#include "host/dwarf/die.h"
#include "host/dwarf/function.h"
#include "host/dwarf/line_table.h"
#include "host/resolve/lines.h"
#include "host/resolve/pattern.h"
#include "host/resolve/unit_filter.h"
#include "lib/suggest.h"

static struct location_range get_row_range(const struct line_row *row)
{
	return (struct location_range){ row->start, row->end, row->statement, row->column,
					row->index };
}

static u64 get_decl_line(struct function_instance *instance)
{
	return die_get_number(&instance->die, DW_AT_decl_line, 0);
}

/* Whether the source of @instance's function may contain the line of @row. */
static bool may_own(struct function_instance *instance, const struct line_row *row)
{
	const char *file = die_get_file(&instance->die, DW_AT_decl_file);

	return get_decl_line(instance) <= row->line &&
	       (!file || !strcmp(get_basename(file), get_basename(row->file)));
}

static struct function_instance *find_code_owner(struct function_instance *function,
						 const struct line_row *row)
{
	struct function_instance *innermost = instance_find_innermost(function, row->start);

	for (struct function_instance *each = innermost; each; each = instance_get_parent(each))
		if (may_own(each, row))
			return each;
	return innermost;
}

static u64 get_distance(struct function_instance *instance, u64 address)
{
	u64 nearest = UINT64_MAX;

	if (ranges_contain(&instance->ranges, address) || instance_get_entry(instance) == address)
		return 0;
	vec_for_each(range, &instance->ranges)
		nearest = MIN(nearest, address < range->start ? range->start - address :
								address - range->end + 1);
	return nearest;
}

/*
 * A row without code marks where a statement begins, and the instruction there often belongs to
 * another inlined instance.  So its owner is the nearest instance of the function that has the
 * line: the one declared at line @declared or, if that is 0, the last one declared before the
 * row's.
 */
static struct function_instance *find_marker_owner(struct function_instance *function,
						   const struct line_row *row, u64 declared)
{
	u64 best_line = 0, best_distance = UINT64_MAX;
	struct function_instance *best = function;

	for (struct function_instance *instance = function;
	     instance < function + function->subtree_size; instance++) {
		u64 line = get_decl_line(instance), distance;

		if ((declared && line != declared) || line < best_line || !may_own(instance, row))
			continue;
		distance = get_distance(instance, row->start);
		if (line > best_line || distance <= best_distance) {
			best = instance;
			best_line = line;
			best_distance = distance;
		}
	}
	return best;
}

static bool is_within(const struct source_functions *functions, const struct function *function,
		      struct function_instance *instance)
{
	vec_for_each(source, functions) {
		vec_for_each(resolved, &source->copies) {
			if (resolved->function == function &&
			    (!resolved->inlined ||
			     (instance && instance >= resolved->instance &&
			      instance < resolved->instance + resolved->instance->subtree_size)))
				return true;
		}
	}
	return false;
}

/* Finds @key in @instances from index @first on, or appends it. */
static struct line_instance *get_line_instance(struct line_instances *instances, size_t first,
					       struct line_instance key)
{
	for (size_t i = instances->nr; i-- > first;) {
		struct line_instance *resolved = &instances->items[i];

		if (resolved->line == key.line && resolved->instance == key.instance &&
		    resolved->function == key.function)
			return resolved;
	}
	*vec_add(instances) = key;
	return &instances->items[instances->nr - 1];
}

struct line_search {
	struct binary *bin;
	const char *file;
	u32 line;
	const struct source_functions *within;
	struct line_instances found;
	u64 declared; /* the first line of the function that has the line, once it is known */
};

static void record_file(struct line_search *search, struct unit *unit, const struct line_row *row)
{
	char *path = get_source_path(&unit->skeleton, row->file);
	struct line_instances *found = &search->found;

	if (found->nr && !search->within && strcmp(path, found->file))
		die("%s:%u is in both %s and %s; give more of the path", search->file, search->line,
		    found->file, path);
	free(found->file);
	found->file = path;
}

static void add_row(struct line_search *search, struct unit *unit, size_t first,
		    struct line_row *row)
{
	struct line_instance key = { .line = row->line };
	u64 address = row->start;

	if (binary_find_unit(search->bin, address) != unit)
		return;
	key.function = binary_find_function(search->bin, address);
	if (!key.function)
		return;
	key.instance = binary_find_instance(search->bin, address);
	if (key.instance && row->end > address) {
		key.instance = find_code_owner(key.instance, row);
		if (may_own(key.instance, row))
			search->declared = MAX(search->declared, get_decl_line(key.instance));
	} else if (key.instance) {
		key.instance = find_marker_owner(key.instance, row, search->declared);
	}
	while (key.instance && instance_is_reinlined(key.instance))
		key.instance -= key.instance->parent_distance;
	if (search->within && !is_within(search->within, key.function, key.instance))
		return;

	/* The last row of a function includes the padding after it. */
	vec_for_each(range, &key.function->ranges)
		if (address >= range->start && address < range->end)
			row->end = MIN(row->end, range->end);
	record_file(search, unit, row);
	*vec_add(&get_line_instance(&search->found, first, key)->rows) = get_row_range(row);
}

static void record_nearest_line(struct line_search *search, const struct line_row *row)
{
	struct line_instances *found = &search->found;

	if (!row->statement || !binary_is_code(search->bin, row->start))
		return;
	if (row->line < search->line)
		found->before = MAX(found->before, row->line);
	else if (!found->after || row->line < found->after)
		found->after = row->line;
}

static bool matches_file(struct line_search *search, struct unit *unit, const char *file)
{
	__autofree char *path = NULL;

	if (strcmp(get_basename(file), get_basename(search->file)))
		return false;
	path = get_source_path(&unit->skeleton, file);
	if (!path_matches(search->file, path))
		return false;
	if (unit->missing)
		die("cannot find %s:%u: %s", search->file, search->line, search->bin->debug_error);
	search->found.file = search->found.file ?: xstrdup(path);
	return true;
}

static void search_unit(struct line_search *search, struct unit *unit)
{
	struct line_table table = line_table_load(unit);
	size_t first = search->found.nr;
	VEC(struct line_row) markers = {};
	const char *file = NULL;
	bool file_matches = false;
	struct line_row row;

	line_table_for_each_row(&row, &table, 0, UINT64_MAX) {
		if (row.file != file)
			file_matches = matches_file(search, unit, row.file);
		file = row.file;
		if (!file_matches)
			continue;
		if (row.line != search->line)
			record_nearest_line(search, &row);
		else if (row.end > row.start)
			add_row(search, unit, first, &row);
		else if (row.statement)
			*vec_add(&markers) = row;
	}
	vec_for_each(marker, &markers)
		add_row(search, unit, first, marker);
	free(markers.items);
}

struct line_instances lines_find(struct binary *bin, const char *file, u32 line,
				 const struct source_functions *within)
{
	struct line_search search = { .bin = bin, .file = file, .line = line, .within = within };
	struct unit_filter *filter = unit_filter_new(bin, FILTER_FILE, get_basename(file));

	vec_for_each(unit, binary_get_units(bin))
		if (unit_filter_matches(filter, unit))
			search_unit(&search, unit);
	unit_filter_free(filter);
	vec_for_each(resolved, &search.found)
		vec_sort_by_address(&resolved->rows);
	return search.found;
}

/* GCC leaves rows of the caller among the code of an inlined instance. */
static bool belongs_to_caller(const struct source_function *source,
			      struct function_instance *instance, const struct line_row *row)
{
	while ((instance = instance_get_parent(instance)))
		if (get_decl_line(instance) > source->line && may_own(instance, row))
			return true;
	return false;
}

/* The line of @source that the code of @row is for, or 0 if DWARF does not say. */
static u32 get_source_line(const struct source_function *source, struct function_instance *instance,
			   const struct line_row *row)
{
	struct function_instance *child = instance_find_child(instance, row->start);
	const char *file = row->file;
	u32 line = row->line;

	if (!child && belongs_to_caller(source, instance, row))
		return 0;
	while (child && instance_is_reinlined(child))
		child = instance_find_child(child, row->start);
	if (row->start == row->end) {
		struct function_instance *owner = find_marker_owner(instance, row, 0);

		if (!row->statement || (owner != instance && !instance_is_reinlined(owner)))
			return 0;
	} else if (child) {
		file = die_get_file(&child->die, DW_AT_call_file) ?: "";
		line = die_get_number(&child->die, DW_AT_call_line, 0);
	}
	if (strcmp(get_basename(file), get_basename(source->file)))
		return 0;
	return line >= source->line ? line : 0;
}

static void add_code(struct line_instance *resolved, struct location_range code)
{
	struct location_range *last = resolved->rows.nr ?
					      &resolved->rows.items[resolved->rows.nr - 1] :
					      NULL;

	if (last && last->end == code.start)
		last->end = code.end;
	else if (code.start < code.end)
		*vec_add(&resolved->rows) = code;
}

static bool is_piece(const struct source_function *source, u64 address)
{
	size_t count = vec_upper_bound(&source->copies, address);
	const struct resolved_instance *resolved = &source->copies.items[count ? count - 1 : 0];

	return resolved->address == address && resolved->piece && !resolved->inlined;
}

/* A .part has lines of its own, so the call of it is left out of the line that makes it. */
static void add_own_code(struct binary *bin, const struct source_function *source,
			 struct line_instance *line, struct location_range code)
{
	struct insn insn;

	for (u64 at = code.start; at < code.end && binary_decode_insn(bin, at, &insn);
	     at += insn.length) {
		if (!is_piece(source, insn.target) || insn.target == line->function->entry)
			continue;
		add_code(line, (struct location_range){ .start = code.start, .end = at });
		code.start = at + insn.length;
	}
	add_code(line, code);
}

static void partition_instance(struct binary *bin, const struct source_function *source,
			       const struct resolved_instance *resolved,
			       struct line_instances *lines)
{
	struct line_table table = line_table_load(binary_find_unit(bin, resolved->address));
	struct line_instance key = {
		source->line, resolved->function, resolved->instance, {}, false
	};
	size_t first = lines->nr;
	struct line_row row;

	vec_for_each(range, &resolved->instance->ranges) {
		size_t i = line_table_find_row(&table, range->start);

		for (i -= i > 0; line_table_next_row(&table, &i, range->end, &row);) {
			struct line_instance row_key = key, *line;

			if (row.start < range->start && row.end <= range->start)
				continue;
			row.start = MAX(row.start, range->start);
			row.end = MIN(row.end, range->end);
			/* Code of no line stays with the line before, so that the lines add up. */
			row_key.line = get_source_line(source, resolved->instance, &row);
			if (row.start < row.end) {
				key.line = row_key.line ?: key.line;
				row_key.line = key.line;
			}
			if (!row_key.line)
				continue;
			line = get_line_instance(lines, first, row_key);
			add_own_code(bin, source, line, get_row_range(&row));
			line->named |= row.line == row_key.line &&
				       !strcmp(get_basename(row.file), get_basename(source->file));
		}
	}
}

struct line_instances lines_partition_function(struct binary *bin,
					       const struct source_function *source)
{
	struct line_instances lines = {};

	if (!source->file || !arch_find(bin->machine))
		return lines;
	lines.file = xstrdup(source->file);
	vec_for_each(resolved, &source->copies)
		if (resolved->instance)
			partition_instance(bin, source, resolved, &lines);
	vec_sort_by_address(&lines);
	return lines;
}

void lines_free(struct line_instances *instances)
{
	vec_for_each(resolved, instances)
		free(resolved->rows.items);
	free(instances->items);
	free(instances->file);
}

char *lines_suggest_file(struct binary *bin, const char *file)
{
	struct suggestions suggestions = { .input = get_basename(file) };

	vec_for_each(unit, binary_get_units(bin))
		suggestions_add(&suggestions, get_basename(dwarf_diename(&unit->die) ?: ""));
	return suggestions_format(&suggestions);
}
