// SPDX-License-Identifier: GPL-2.0
/* Samples by function and by line. */
#include "host/annotate/source_totals.h"
#include "host/dwarf/die_name.h"
#include "host/dwarf/units.h"
#include "host/elf/symbols.h"
#include "lib/format.h"

struct total_entry {
	u64 key;
	size_t index; /* plus one */
};

struct total_list {
	source_total_vec *totals;
	TABLE(struct total_entry) by_text;
	struct source_total last; /* as it was given; the next is most often the same */
	size_t last_index;
};

/* @total.function is a symbol name, which is demangled if the entry is new. */
static size_t get_total_index(struct total_list *list, const struct binary *binary,
			      struct source_total total)
{
	u64 position = total.code ? total.code->entry : total.line;
	u64 hash = hash_string(hash_string(hash_string(position, total.function), total.source),
			       total.binary);
	struct total_entry *entry = table_get(&list->by_text, hash);

	if (!entry->index) {
		struct function_name name = binary ? get_symbol_name(binary, total.function) :
						     (struct function_name){};

		total.function = name.path ?: xstrdup(total.function);
		free(name.signature);
		*vec_add(list->totals) = total;
		entry->index = list->totals->nr;
	}
	return entry->index - 1;
}

static void add_source_total(struct total_list *list, const struct binary *binary,
			     struct source_total total, struct weight weight)
{
	if (total.function != list->last.function || total.binary != list->last.binary ||
	    total.code != list->last.code || total.source != list->last.source ||
	    total.line != list->last.line) {
		list->last = total;
		list->last_index = get_total_index(list, binary, total);
	}
	weight_add(&list->totals->items[list->last_index].weight, weight);
}

/*
 * Sets the innermost inlined instance of the leading @insn_weights that have ascending addresses in
 * @function, and returns their count.  One lookup for each would scan all instances every time.
 */
static size_t find_instances(struct insn_weight *insn_weights, size_t max_count,
			     struct function_instance *function)
{
	size_t nr = 0;

	do
		insn_weights[nr++].instance = function;
	while (function && nr < max_count && insn_weights[nr].file == insn_weights->file &&
	       insn_weights[nr].address >= insn_weights[nr - 1].address &&
	       ranges_contain(&function->ranges, insn_weights[nr].address));
	for (u32 index = 1; function && index < function->subtree_size; index++) {
		struct function_instance *instance = function + index;

		vec_for_each(range, &instance->ranges) {
			size_t i = lower_bound(j, nr, insn_weights[j].address < range->start);

			for (; i < nr && insn_weights[i].address < range->end; i++)
				if (insn_weights[i].instance ==
				    instance - instance->parent_distance)
					insn_weights[i].instance = instance;
		}
	}
	return nr;
}

/* Distinguishes overloads, and clones such as f.isra.0. */
static char *format_symbol_suffix(struct binary *binary, const struct function *function)
{
	struct function_name name = get_symbol_name(binary, function->name);
	char *suffix = xasprintf("%s%s", name.signature,
				 function->name + get_symbol_stem_length(binary, function->name));

	name_free(&name);
	return suffix;
}

/* Distinguishes static functions. */
static char *format_file_qualifier(struct binary *binary, const struct function *function)
{
	const struct symbol *symbol = binary_find_symbol(binary, function->entry);

	return symbol && symbol->source ? xasprintf("@%s", get_basename(symbol->source)) :
					  xasprintf("@%#llx", function->entry);
}

struct name_count {
	u64 key;
	u64 count;
};

/* Appends a qualifier to each name that several functions of one file have. */
static void qualify_duplicate_names(struct profile *profile,
				    char *(*format_qualifier)(struct binary *binary,
							      const struct function *function))
{
	TABLE(struct name_count) names = {};

	vec_for_each(total, &profile->functions)
		table_get(&names, hash_string(total->file, total->function))->count++;
	vec_for_each(total, &profile->functions) {
		__autofree char *qualifier = NULL;

		if (!total->code ||
		    table_get(&names, hash_string(total->file, total->function))->count == 1)
			continue;
		qualifier = format_qualifier(profile->programs[total->file].binary, total->code);
		append_format(&total->function, "", "%s", qualifier);
	}
	table_free(&names);
}

static int compare_source_totals(const void *a, const void *b)
{
	const struct source_total *x = a, *y = b;
	int order = compare_weights(x->weight, y->weight) ?:
			    strcmp(x->function ?: "", y->function ?: "");

	return order ?: compare_u64(x->line, y->line) ?: strcmp(x->binary, y->binary);
}

void source_totals_sort(source_total_vec *totals)
{
	vec_sort(totals, compare_source_totals);
}

void profile_add_source_totals(struct profile *profile, insn_weight_vec *insn_weights)
{
	struct total_list functions = { .totals = &profile->functions };
	struct total_list lines = { .totals = &profile->lines };
	const struct insn_weight *found = insn_weights->items;
	const struct function_instance *named = NULL;
	const char *name = NULL;

	vec_for_each(insn_weight, insn_weights) {
		struct source_total total = {
			.function = (char *)(insn_weight->function ? insn_weight->function->name :
								     UNKNOWN_FUNCTION),
			.code = insn_weight->function,
			.file = insn_weight->file,
			.binary = profile->samples->files.items[insn_weight->file].path,
		};
		struct binary *binary = profile->programs[insn_weight->file].binary;
		struct source_position row;

		if (profile->selected && (insn_weight->type == NO_TYPE ||
					  profile->types.items[insn_weight->type].hidden))
			continue;
		add_source_total(&functions, binary, total, insn_weight->weight);
		if (!insn_weight->function)
			continue;
		row = binary_find_line(binary, insn_weight->address);
		if (!row.file)
			continue;
		total.code = NULL;
		total.source = row.file;
		total.line = row.line;
		if (insn_weight >= found)
			found = insn_weight +
				find_instances(insn_weight,
					       insn_weights->items + insn_weights->nr - insn_weight,
					       binary_find_instance(binary, insn_weight->address));
		if (insn_weight->instance != named)
			name = insn_weight->instance ? dwarf_diename(&insn_weight->instance->die) :
						       NULL;
		named = insn_weight->instance;
		total.function = (char *)name ?: total.function;
		add_source_total(&lines, binary, total, insn_weight->weight);
	}
	table_free(&functions.by_text);
	table_free(&lines.by_text);
	qualify_duplicate_names(profile, format_symbol_suffix);
	qualify_duplicate_names(profile, format_file_qualifier);
	source_totals_sort(&profile->functions);
	source_totals_sort(&profile->lines);
}
