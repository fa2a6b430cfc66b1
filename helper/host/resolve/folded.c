// SPDX-License-Identifier: GPL-2.0
/*
 * The DIE of a folded function has the shared address with gold, address 0 with lld and mold, and
 * no address if GCC folded it.  So only its name leads from the symbol to the DIE.
 */
#include <dwarf.h>

#include "host/dwarf/die.h"
#include "host/dwarf/die_name.h"
#include "host/elf/symbols.h"
#include "host/resolve/folded.h"
#include "host/resolve/syntax.h"

/* A higher rank is a better description of a function. */
enum definition_rank {
	RANK_NONE,
	RANK_CODELESS,
	RANK_AT_SYMBOL
};

static const char *get_lookup_name(Dwarf_Die *die)
{
	return die_get_linkage_name(die) ?: dwarf_diename(die) ?: "";
}

static bool shares_address(struct binary *bin, const struct symbol *symbol)
{
	const symbol_vec *symbols = binary_get_symbols(bin);

	for (size_t i = vec_upper_bound(symbols, symbol->address);
	     i && symbols->items[i - 1].address == symbol->address; i--)
		if (symbols->items[i - 1].code && strcmp(symbols->items[i - 1].name, symbol->name))
			return true;
	return false;
}

bool symbol_may_be_folded(struct binary *bin, const struct symbol *symbol,
			  struct function_instance *instance)
{
	return shares_address(bin, symbol) && strcmp(get_lookup_name(&instance->die), symbol->name);
}

static bool is_in_source_of(Dwarf_Die *die, const struct symbol *symbol)
{
	Dwarf_Die unit;

	if (dwarf_hasattr_integrate(die, DW_AT_external))
		return true;
	if (symbol->global)
		return false;
	/* With link-time optimisation, only the origin is in the unit of the source file. */
	if (!die_follow_reference(die, DW_AT_abstract_origin, &unit))
		unit = *die;
	return !symbol->source ||
	       !strcmp(get_basename(dwarf_diename(dwarf_diecu(&unit, &unit, NULL, NULL)) ?: ""),
		       get_basename(symbol->source));
}

static enum definition_rank get_rank(struct binary *bin, Dwarf_Die *die,
				     const struct symbol *symbol)
{
	range_vec ranges = die_get_ranges(die);
	u64 entry = ranges.nr ? ranges.items[0].start : 0;

	free(ranges.items);
	if (entry && binary_is_code(bin, entry))
		return entry == symbol->address ? RANK_AT_SYMBOL : RANK_NONE;
	return is_in_source_of(die, symbol) ? RANK_CODELESS : RANK_NONE;
}

static bool has_path(struct binary *bin, Dwarf_Die *die, const char *path)
{
	struct function_name name = get_die_name(bin, die);
	bool is_equal = !strcmp(name.path, path);

	name_free(&name);
	return is_equal;
}

/* The best definition of @symbol that is called @name, and has the qualified name @path if set. */
static Dwarf_Die *find_definition(struct binary *bin, const struct symbol *symbol, const char *name,
				  const char *path)
{
	definition_vec candidates = binary_find_definitions(bin, name);
	enum definition_rank best_rank = RANK_NONE;
	bool is_ambiguous = false;
	Dwarf_Die *best = NULL;

	vec_for_each(die, &candidates) {
		enum definition_rank rank = get_rank(bin, *die, symbol);

		if (!rank || rank < best_rank || strcmp(get_lookup_name(*die), name) ||
		    (path && !has_path(bin, *die, path)))
			continue;
		if (rank > best_rank) {
			best_rank = rank;
			best = *die;
			is_ambiguous = false;
		}
		is_ambiguous |= die_get_number(*die, DW_AT_decl_line, 0) !=
				die_get_number(best, DW_AT_decl_line, 0);
	}
	return is_ambiguous ? NULL : best;
}

/* The complete-object variant of a constructor or destructor is an alias of the base-object one. */
static Dwarf_Die *find_base_variant(struct binary *bin, const struct symbol *symbol, char *name)
{
	Dwarf_Die *found = NULL;

	for (char *digit = name + 1; !found && (digit = strchr(digit, '1')); digit++) {
		if (digit[-1] != 'C' && digit[-1] != 'D')
			continue;
		*digit = '2';
		found = find_definition(bin, symbol, name, NULL);
		*digit = '1';
	}
	return found;
}

static const char *get_last_component(const char *path)
{
	const char *last = path;

	for (const char *cursor = path; cursor && *cursor; cursor = skip_name_token(cursor))
		if (cursor > path && cursor[-1] == ':')
			last = cursor;
	return last;
}

Dwarf_Die *find_own_definition(struct binary *bin, const struct symbol *symbol, const char *path)
{
	__autofree char *stem = xstrndup(symbol->name, get_symbol_stem_length(bin, symbol->name));
	Dwarf_Die *found = find_definition(bin, symbol, stem, NULL);

	if (found || !symbol_is_mangled(stem))
		return found;
	/* GCC gives no linkage name to a function that is local to its file. */
	return find_base_variant(bin, symbol, stem) ?:
		       find_definition(bin, symbol, get_last_component(path), path);
}
