// SPDX-License-Identifier: GPL-2.0
/* The unit filter never excludes a unit in which a full decode finds the name. */
/* packages: libc6-dbg */
#include <dlfcn.h>

#include "host/dwarf/line_table.h"
#include "host/resolve/pattern.h"
#include "host/resolve/unit_filter.h"
#include "host/dwarf/die_name.h"
#include "tap.h"

struct totals {
	size_t checked; /* pairs of a name and a unit that contains it */
	size_t missed; /* those of @checked that the filter excluded */
};

static void check_name(struct binary *bin, struct unit *unit, enum filter_kind kind,
		       const char *name, struct totals *totals)
{
	struct unit_filter *filter = unit_filter_new(bin, kind, name);

	totals->checked++;
	if (!unit_filter_matches(filter, unit)) {
		totals->missed++;
		note("%s is excluded for %s", dwarf_diename(&unit->die) ?: "a unit", name);
	}
	unit_filter_free(filter);
}

/* Queries each function by its source-level name, as the search for a probe does. */
static void check_functions(struct binary *bin, struct unit *unit, struct totals *totals)
{
	TABLE(struct { u64 key; }) origins = {};

	unit_build_index(bin, unit);
	vec_for_each(instance, &unit->instances) {
		struct function_name name;
		struct pattern pattern;

		if (table_find(&origins, die_get_origin(&instance->die)))
			continue;
		table_get(&origins, die_get_origin(&instance->die));
		name = get_die_name(bin, &instance->die);
		pattern_init(&pattern, name.path, bin->go);
		if (pattern.word && pattern_matches(&pattern, &name))
			check_name(bin, unit, FILTER_FUNCTION, pattern.word, totals);
		pattern_free(&pattern);
		name_free(&name);
	}
	table_free(&origins);
}

static void check_files(struct binary *bin, struct unit *unit, struct totals *totals)
{
	struct line_table table = line_table_load(unit);
	TABLE(struct { const char *key; }) files = {};
	struct line_row row;

	line_table_for_each_row(&row, &table, 0, UINT64_MAX)
		table_get(&files, row.file);
	vec_for_each(file, &files)
		check_name(bin, unit, FILTER_FILE, get_basename(file->key), totals);
	table_free(&files);
}

/* Checks every @stride'th unit.  Returns the number that an absent name excludes. */
static size_t check_binary(const char *path, const char *label, size_t stride)
{
	struct binary *bin = binary_open(NULL, path);
	struct unit_filter *absent = unit_filter_new(bin, FILTER_FUNCTION, "no_such_function");
	struct totals functions = {}, files = {};
	unit_vec *units = binary_get_units(bin);
	size_t excluded_count = 0;

	for (size_t i = 0; i < units->nr; i += stride) {
		check_functions(bin, &units->items[i], &functions);
		check_files(bin, &units->items[i], &files);
		excluded_count += !unit_filter_matches(absent, &units->items[i]);
	}
	note("%s: %zu functions, %zu files", label, functions.checked, files.checked);
	check(functions.checked && !functions.missed,
	      "the unit filter keeps each unit of %s that has an instance of the function", label);
	check(files.checked && !files.missed,
	      "the unit filter keeps each unit of %s that has code from the source file", label);
	unit_filter_free(absent);
	binary_close(bin);
	return excluded_count;
}

int main(void)
{
	static const char *const programs[] = {
		"copies",     "copies-O0",	  "copies-gcc12", "copies-clang",
		"copies-lto", "copies-clang-lto", "copies-dwz",	  "copies-split",
		"overloads",  "overloads-clang",  "counts-cases", "counts-cases-clang",
		"rust_names", "go-names"
	};
	size_t stride = getenv("ALL_UNITS") ? 1 : 8;
	Dl_info libc;

	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		__autofree char *path = xasprintf("%s/%s", getenv("PROGRAMS"), programs[i]);

		check_binary(path, programs[i], 1);
	}
	dladdr(stdout, &libc);
	check(check_binary(libc.dli_fname, "libc", stride),
	      "the unit filter excludes units of libc for a function that it lacks");
	return finish();
}
