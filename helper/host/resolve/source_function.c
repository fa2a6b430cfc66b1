// SPDX-License-Identifier: GPL-2.0
/*
 * Symbols give the instances that are out of line, under each of their aliases.  DWARF gives the
 * inlined ones, and tells which of the instances that share a name are one function.
 */
#include <dwarf.h>

#include "host/cfg/cold_parts.h"
#include "host/dwarf/die.h"
#include "host/dwarf/function.h"
#include "host/dwarf/types.h"
#include "host/elf/demangle.h"
#include "host/elf/symbols.h"
#include "host/elf/unwind.h"
#include "host/resolve/folded.h"
#include "host/resolve/ifunc.h"
#include "host/resolve/label.h"
#include "host/resolve/name_index.h"
#include "host/resolve/pattern.h"
#include "host/resolve/source_function.h"
#include "host/resolve/unit_filter.h"

/* @source is an index into function_search.found plus one, so that 0 means none. */
struct function_link {
	u64 key;
	u32 source;
	bool matched;
};

struct function_search {
	struct binary *bin;
	struct pattern pattern;
	const char *qualifier;
	struct name_index *name_index; /* or NULL */
	bool units_indexed;
	struct source_functions found;
	TABLE(struct function_link) by_name; /* by hash */
	/* By the DIE that all instances in a unit refer to. */
	TABLE(struct function_link) by_origin;
	/* An out-of-line instance has only one source function. */
	TABLE(struct function_link) by_entry;
};

/* GCC gives the call of a .part the position of the function's own name. */
static bool is_inlined_part(struct function_instance *instance)
{
	Dwarf_Die *die = &instance->die;
	u64 line = die_get_number(die, DW_AT_call_line, 0);
	u64 column = die_get_number(die, DW_AT_call_column, 0);

	return instance->parent_distance && line == die_get_number(die, DW_AT_decl_line, 0) &&
	       column && column == die_get_number(die, DW_AT_decl_column, 0);
}

bool instance_is_reinlined(struct function_instance *instance)
{
	return is_inlined_part(instance) &&
	       die_get_origin(&instance->die) ==
		       die_get_origin(&instance_get_parent(instance)->die);
}

/* The DIE with the source position of @function.  GCC gives a lambda's only to its closure type. */
static Dwarf_Die find_declaring_die(Dwarf_Die *function)
{
	Dwarf_Die type;

	if (!dwarf_hasattr_integrate(function, DW_AT_decl_file) &&
	    die_follow_reference(function, DW_AT_object_pointer, &type) &&
	    die_get_type(&type, &type) && !dwarf_peel_type(&type, &type) &&
	    die_get_type(&type, &type) && !dwarf_peel_type(&type, &type))
		return type;
	return *function;
}

static void read_declaration(struct source_function *source, Dwarf_Die *die)
{
	Dwarf_Die declaration = find_declaring_die(die), unit;
	const char *file = die_get_file(&declaration, DW_AT_decl_file);
	Dwarf_Attribute attribute;

	/* The attribute may be in another unit than @die, with another directory. */
	if (file && dwarf_attr_integrate(&declaration, DW_AT_decl_file, &attribute) &&
	    dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL)) {
		source->file = get_source_path(&unit, file);
		source->line = die_get_number(&declaration, DW_AT_decl_line, 0);
	}
	source->unit = NULL;
	if (!dwarf_hasattr_integrate(die, DW_AT_external) && dwarf_diecu(die, &unit, NULL, NULL))
		source->unit = get_basename(dwarf_diename(&unit) ?: "");
}

static bool strings_equal(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

/* Compares @a and @b up to the suffix with which ThinLTO renames a static function. */
static bool have_same_name(const struct symbol *a, const struct symbol *b)
{
	size_t length = (strstr(a->name, ".llvm.") ?: strchr(a->name, '\0')) - a->name;

	return !strncmp(a->name, b->name, length) &&
	       (!b->name[length] || !strncmp(b->name + length, ".llvm.", strlen(".llvm.")));
}

/* Distinguishes two static functions when there is neither DWARF nor a file symbol. */
static bool are_distinct_statics(const struct symbol *a, const struct symbol *b)
{
	return a && b && !a->global && !b->global && a->address != b->address &&
	       (have_same_name(a, b) ||
		(strstr(a->name, ".lto_priv.") && strstr(b->name, ".lto_priv.")));
}

static bool is_same_function(const struct source_function *a, const struct source_function *b)
{
	const char *left = a->name.signature, *right = b->name.signature;

	if (strcmp(a->name.path, b->name.path) || !strings_equal(a->version, b->version) ||
	    a->indirect != b->indirect)
		return false;
	/* DWARF has no signature for a static function. */
	if (strcmp(left, right) && ((*left && *right) || strchr(*left ? left : right, '[')))
		return false;
	if (a->file && b->file && (a->unit || b->unit || !*left))
		return a->line == b->line && !strcmp(a->file, b->file);
	return strings_equal(a->unit, b->unit) && !are_distinct_statics(a->symbol, b->symbol);
}

void source_function_free(struct source_function *source)
{
	name_free(&source->name);
	free(source->label);
	free(source->file);
	free(source->copies.items);
}

/* Takes ownership of @source.  Returns its index plus one, or that of an equal function. */
static u32 intern_function(struct function_search *search, struct source_function *source)
{
	struct function_link *head = table_get(&search->by_name, elf_gnu_hash(source->name.path));

	for (u32 known = head->source; known; known = search->found.items[known - 1].hash_next) {
		struct source_function *other = &search->found.items[known - 1];

		if (!is_same_function(source, other))
			continue;
		if (!other->file) {
			other->file = source->file;
			other->line = source->line;
			source->file = NULL;
		}
		source_function_free(source);
		return known;
	}
	source->hash_next = head->source;
	*vec_add(&search->found) = *source;
	head->source = search->found.nr;
	return head->source;
}

static bool matches_qualifier(const struct function_search *search,
			      const struct source_function *source)
{
	const char *qualifier = search->qualifier, *separator;
	__autofree char *file = NULL;
	u64 number;

	if (!qualifier)
		return true;
	if (parse_u64(qualifier, &number))
		return source->symbol && source->symbol->address == number;
	separator = strchrnul(qualifier, '#');
	if (*separator && (!parse_u64(separator + 1, &number) || number != source->line))
		return false;
	file = xstrndup(qualifier, separator - qualifier);
	return path_matches(file, source->file ?: source->unit ?: "");
}

static struct function_instance *find_instance_starting_at(struct binary *bin, u64 address)
{
	struct function_instance *instance = binary_find_instance(bin, address);

	if (instance && vec_find(range, &instance->ranges, range->start == address))
		return instance;
	return NULL;
}

/* Returns the new instance, or NULL if @address is in no function or in one that is taken. */
static struct resolved_instance *add_out_of_line(struct function_search *search, u32 source,
						 u64 address)
{
	const struct function *function = binary_find_function(search->bin, address);
	struct resolved_instance *resolved;
	struct function_link *owner;

	if (!function)
		return NULL;
	owner = table_get(&search->by_entry, function->entry);
	if (owner->source)
		return NULL;
	owner->source = source;
	resolved = vec_add(&search->found.items[source - 1].copies);
	*resolved = (struct resolved_instance){
		.address = function->entry,
		.function = function,
		.instance = find_instance_starting_at(search->bin, function->entry),
		.piece = function->piece,
	};
	return resolved;
}

static void add_indirect(struct function_search *search, u32 number, u64 resolver)
{
	struct source_function *source = &search->found.items[number - 1];
	address_vec implementations = {};

	source->refusal = ifunc_find_implementations(search->bin, resolver, &implementations);
	if (source->refusal)
		add_out_of_line(search, number, resolver);
	for (size_t i = 0; !source->refusal && i < implementations.nr; i++)
		add_out_of_line(search, number, implementations.items[i]);
	/* DWARF may give the resolver the function's name. */
	if (!search->pattern.glob)
		table_get(&search->by_entry, resolver)->source = number;
	free(implementations.items);
}

/* The clone of a global function is a local symbol, but belongs to no one file. */
static const char *get_symbol_unit(struct binary *bin, const struct symbol *symbol)
{
	__autofree char *stem = xstrndup(symbol->name, get_symbol_stem_length(bin, symbol->name));
	const char *unit = symbol->source;

	for (const struct symbol *original = NULL;
	     (original = binary_next_symbol(bin, stem, original));) {
		if (original->source == symbol->source)
			return symbol->source ? get_basename(symbol->source) : NULL;
		if (!original->source)
			unit = NULL;
	}
	return unit ? get_basename(unit) : NULL;
}

/* Indexes the units that may define a function that matches the pattern. */
static void index_matching_units(struct function_search *search)
{
	struct unit_filter *filter;

	if (search->name_index || search->units_indexed)
		return;
	search->units_indexed = true;
	filter = unit_filter_new(search->bin, FILTER_FUNCTION, search->pattern.word);
	vec_for_each(unit, binary_get_units(search->bin))
		if (!unit->indexed && unit_filter_matches(filter, unit))
			unit_build_index(search->bin, unit);
	unit_filter_free(filter);
}

/* The DIE of the function @symbol if it was folded into @instance, or else NULL. */
static Dwarf_Die *find_folded_die(struct function_search *search, const struct symbol *symbol,
				  const char *path, struct function_instance *instance)
{
	Dwarf_Die *die;

	if (!instance || !symbol_may_be_folded(search->bin, symbol, instance))
		return NULL;
	index_matching_units(search);
	die = find_own_definition(search->bin, symbol, path);
	return die && die_get_origin(die) != die_get_origin(&instance->die) ? die : NULL;
}

static void add_symbol(struct function_search *search, const struct symbol *symbol,
		       struct function_name name)
{
	struct binary *bin = search->bin;
	struct source_function source = { .name = name, .unit = get_symbol_unit(bin, symbol) };
	bool exact_clone = symbol->name[get_symbol_stem_length(bin, symbol->name)] &&
			   !strcmp(search->pattern.text, symbol->name);
	struct function_instance *instance = NULL;
	struct resolved_instance *resolved = NULL;
	Dwarf_Die *folded = NULL;
	u32 number;

	source.symbol = symbol;
	source.indirect = symbol->type == STT_GNU_IFUNC;
	source.version = symbol->old_version ? symbol->version : NULL;
	if (!source.indirect) {
		instance = find_instance_starting_at(bin, symbol->address);
		folded = find_folded_die(search, symbol, name.path, instance);
	}
	if (folded || instance)
		read_declaration(&source, folded ?: &instance->die);
	if (!matches_qualifier(search, &source) &&
	    !strings_equal(search->qualifier, symbol->version)) {
		source_function_free(&source);
		return;
	}
	if (search->pattern.glob && symbol->type == STT_NOTYPE &&
	    !binary_find_fde(bin, symbol->address))
		source.refusal = "it is untyped and may be data; give its exact name if it is code";

	number = intern_function(search, &source);
	if (source.indirect)
		add_indirect(search, number, symbol->address);
	else
		resolved = add_out_of_line(search, number, symbol->address);
	if (resolved && folded) {
		resolved->folded_die = folded;
		resolved->folded_name = symbol->name;
	}
	if (instance && !folded && !exact_clone && !is_deleting_destructor(symbol->name))
		*table_get(&search->by_origin, die_get_origin(&instance->die)) =
			(struct function_link){ die_get_origin(&instance->die), number, true };
}

/* Cold parts, mold's PLT stubs and the padding before kernel functions are never called. */
static bool is_function(const struct binary *bin, const struct symbol *symbol)
{
	return symbol->code && !find_part_suffix(bin, symbol->name) &&
	       !strstr(symbol->name, "$plt") && strncmp(symbol->name, "__pfx_", 6);
}

static void try_symbol(struct function_search *search, const struct symbol *symbol, bool indirect)
{
	const struct pattern *pattern = &search->pattern;
	bool is_ifunc = symbol->type == STT_GNU_IFUNC;
	struct function_name name;

	if (is_ifunc != indirect || pattern_excludes_symbol(pattern, symbol->name) ||
	    !is_function(search->bin, symbol) || table_find(&search->by_entry, symbol->address))
		return;
	name = get_symbol_name(search->bin, symbol->name);
	if (pattern_matches_symbol(pattern, symbol->name) || pattern_matches(pattern, &name))
		add_symbol(search, symbol, name);
	else
		name_free(&name);
}

/* IFUNCs come first, so that their implementations go by the name that callers use. */
static void search_symbols(struct function_search *search)
{
	const struct pattern *pattern = &search->pattern;
	const struct symbol *symbol = NULL;
	item_vec symbols = {};

	if (search->name_index) {
		symbols = name_index_find_symbols(search->name_index, pattern->symbol_word);
	} else if (pattern->glob) {
		symbols = name_index_filter_symbols(search->bin, pattern->literal);
	} else {
		while ((symbol = binary_next_candidate(search->bin, pattern->path, symbol)))
			*vec_add(&symbols) = (void *)symbol;
	}
	vec_for_each(each, &symbols)
		try_symbol(search, *each, true);
	vec_for_each(each, &symbols)
		try_symbol(search, *each, false);
	if (!search->name_index)
		free(symbols.items);
}

static void try_anonymous(struct function_search *search, u64 address)
{
	struct binary *bin = search->bin;
	const struct function *function = binary_find_function(bin, address);
	struct source_function source = {};

	if (!function || !function->anonymous ||
	    strstr(binary_find_section(bin, address, NULL) ?: "", "plt"))
		return;
	source.name = get_symbol_name(bin, function->name);
	if (pattern_matches(&search->pattern, &source.name) && !explain_not_callable(bin, function))
		add_out_of_line(search, intern_function(search, &source), address);
	else
		source_function_free(&source);
}

/* The functions of a stripped file that only its unwind data shows. */
static void search_anonymous(struct function_search *search)
{
	const char *text = search->pattern.text;
	u64 released_address = 0;

	if (search->qualifier ||
	    (strcmp(text, "*") && strncmp(text, ANONYMOUS_PREFIX, strlen(ANONYMOUS_PREFIX))))
		return;
	if (!search->pattern.glob)
		return try_anonymous(search, strtoull(text + strlen(ANONYMOUS_PREFIX), NULL, 16));
	vec_for_each(fde, binary_get_fdes(search->bin)) {
		binary_release_pages(search->bin, fde->start, &released_address);
		try_anonymous(search, fde->start);
	}
}

static u32 match_die(struct function_search *search, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die) ?: "", *linkage = die_get_linkage_name(die) ?: "";
	const struct pattern *pattern = &search->pattern;
	struct source_function source = {};

	if ((!*name && !*linkage) || dwarf_hasattr(die, DW_AT_trampoline) ||
	    (pattern->word && !strstr(name, pattern->word) && !strstr(linkage, pattern->word)))
		return 0;
	if (!pattern->word && pattern->symbol_word && symbol_is_mangled(linkage) &&
	    !strstr(linkage, pattern->symbol_word))
		return 0;
	source.name = get_die_name(search->bin, die);
	if (pattern_matches_symbol(pattern, linkage) || pattern_matches(pattern, &source.name)) {
		read_declaration(&source, die);
		if (matches_qualifier(search, &source))
			return intern_function(search, &source);
	}
	source_function_free(&source);
	return 0;
}

static void add_instance(struct function_search *search, u32 source,
			 struct function_instance *instance)
{
	struct function_instance *outer = instance_get_root(instance);
	u64 address = instance_get_entry(instance);
	const struct function *function;

	/* Each unit that emitted an inline function may describe the one that was kept. */
	if (binary_find_instance(search->bin, instance_get_entry(outer)) != outer ||
	    instance_is_reinlined(instance))
		return;
	function = binary_find_function(search->bin, instance_get_entry(outer));
	if (function && instance == outer && !is_deleting_destructor(function->name))
		add_out_of_line(search, source, address);
	else if (function && instance != outer)
		*vec_add(&search->found.items[source - 1].copies) = (struct resolved_instance){
			.address = address,
			.function = function,
			.instance = instance,
			.inlined = true,
			.piece = is_inlined_part(instance),
		};
}

/* The source function of all instances that have the origin of @instance, or 0. */
static u32 match_origin(struct function_search *search, struct function_instance *instance)
{
	struct function_link *link = table_get(&search->by_origin, die_get_origin(&instance->die));

	if (!link->matched)
		link->source = match_die(search, &instance->die);
	link->matched = true;
	return link->source;
}

static void search_units(struct function_search *search)
{
	index_matching_units(search);
	/* Those of the symbols that matched are indexed too, and may use other names for them. */
	vec_for_each(unit, binary_get_units(search->bin)) {
		vec_for_each(instance, &unit->instances) {
			u32 source = match_origin(search, instance);

			if (source)
				add_instance(search, source, instance);
		}
	}
}

static void search_name_index(struct function_search *search)
{
	item_vec instances = name_index_find_instances(search->name_index, search->pattern.word);

	vec_for_each(instance, &instances)
		match_origin(search, *instance);
	vec_for_each(link, &search->by_origin) {
		instances = name_index_find_by_origin(search->name_index, link->key);
		for (size_t i = 0; link->source && i < instances.nr; i++)
			add_instance(search, link->source, instances.items[i]);
	}
}

static struct source_functions search_once(struct binary *bin, const char *name,
					   const char *qualifier, bool ignore_const)
{
	struct function_search search = { .bin = bin, .qualifier = qualifier };

	pattern_init(&search.pattern, name, bin->go);
	search.pattern.ignore_const = ignore_const;
	search.found.glob = search.pattern.glob;
	search.name_index = search.pattern.symbol_word ? name_index_get(bin) : NULL;
	search_symbols(&search);
	if (search.name_index && search.pattern.word)
		search_name_index(&search);
	else
		search_units(&search);
	search_anonymous(&search);
	source_functions_sort_and_label(bin, &search.found);

	table_free(&search.by_name);
	table_free(&search.by_origin);
	table_free(&search.by_entry);
	pattern_free(&search.pattern);
	return search.found;
}

/*
 * The function @name whose label is qualified by @address, or none.  That is the address of its
 * first symbol, and a search for the address alone would miss its other symbols.
 */
static struct source_functions find_by_label_address(struct binary *bin, const char *name,
						     u64 address)
{
	struct source_functions found = search_once(bin, name, NULL, false);
	__autofree char *suffix = xasprintf("@%#llx", address);
	size_t count = 0;

	vec_for_each(source, &found) {
		if (!strings_equal(strrchr(source->label, '@'), suffix)) {
			source_function_free(source);
			continue;
		}
		free(source->label);
		found.items[count++] = *source;
	}
	found.nr = count;
	source_functions_sort_and_label(bin, &found);
	return found;
}

struct source_functions source_functions_find(struct binary *bin, const char *name,
					      const char *qualifier)
{
	struct source_functions found;
	u64 address;

	if (qualifier && parse_u64(qualifier, &address)) {
		found = find_by_label_address(bin, name, address);
		if (found.nr)
			return found;
		source_functions_free(&found);
	}
	found = search_once(bin, name, qualifier, false);
	/* Users write "const char *" where the demangler has "char const*". */
	if (found.nr || !strchr(name, '('))
		return found;
	source_functions_free(&found);
	return search_once(bin, name, qualifier, true);
}

void source_functions_free(struct source_functions *functions)
{
	vec_for_each(source, functions)
		source_function_free(source);
	free(functions->items);
}
