// SPDX-License-Identifier: GPL-2.0
/* Formats the error for a name that matches no function. */
#include <sys/param.h>

#include "host/elf/debug_file.h"
#include "host/elf/symbols.h"
#include "host/resolve/explain.h"
#include "host/resolve/pattern.h"
#include "host/resolve/source_function.h"
#include "lib/suggest.h"

/* Lists the functions called @name, for a query whose signature or file is wrong. */
static char *format_same_name_functions(struct binary *bin, const char *name)
{
	struct source_functions found = source_functions_find(bin, name, NULL);
	char *text = NULL;

	for (size_t i = 0; i < MIN(found.nr, 8); i++) {
		const struct source_function *source = &found.items[i];
		const char *file = *source->name.signature ? NULL : source->file ?: source->unit;
		__autofree char *prefix = text;

		text = xasprintf("%s%s%s%s%s%s", prefix ?: "; it has ", prefix ? ", " : "",
				 source->name.path, source->name.signature, file ? "@" : "",
				 get_basename(file ?: ""));
	}
	source_functions_free(&found);
	return text;
}

static char *format_similar_names(struct binary *bin, const char *name)
{
	struct suggestions suggestions = { .input = name };

	vec_for_each(symbol, binary_get_symbols(bin)) {
		__autofree char *path = symbol->code ? get_symbol_path(bin, symbol->name) : NULL;

		for (const char *suffix = path; suffix;
		     suffix = strstr(suffix, "::") ? strstr(suffix, "::") + 2 : NULL)
			suggestions_add(&suggestions, suffix);
	}
	/* Reading every unit of a large file is slow, and symbols have most names. */
	if (!suggestions.names[0] || suggestions.distances[0] > 1) {
		vec_for_each(unit, binary_get_units(bin)) {
			unit_build_index(bin, unit);
			vec_for_each(instance, &unit->instances)
				if (instance->parent_distance && dwarf_diename(&instance->die))
					suggestions_add(&suggestions,
							dwarf_diename(&instance->die));
		}
	}
	return suggestions_format(&suggestions);
}

char *explain_missing_function(struct binary *bin, const char *name, const char *qualifier)
{
	const struct symbol *symbol = binary_lookup_symbol(bin, name);
	__autofree char *hint = NULL, *debug_hint = NULL;
	struct pattern pattern;

	if (symbol && !symbol->code)
		return xasprintf("%s is not a function in %s", name, bin->path);
	if (!strcmp(name, "record"))
		return xasprintf(
			"no function record in %s; for `perf stat record`, use --json -o FILE",
			bin->path);
	pattern_init(&pattern, name, bin->go);
	if (qualifier || pattern.signature)
		hint = format_same_name_functions(bin, pattern.path);
	if (!hint && !pattern.glob)
		hint = format_similar_names(bin, pattern.path);
	pattern_free(&pattern);
	if (!binary_get_dwarf(bin) || bin->debug_error)
		debug_hint = binary_format_debug_hint(bin);
	return xasprintf("no function %s%s%s in %s%s%s%s", name, qualifier ? "@" : "",
			 qualifier ?: "", bin->path,
			 hint && *hint ? hint : "; see probestat list functions",
			 debug_hint ? "\n" : "", debug_hint ?: "");
}
