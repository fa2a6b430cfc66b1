// SPDX-License-Identifier: GPL-2.0
/* Finds the bounds of functions, from symbols, DWARF or unwind data. */
#include <sys/param.h>

#include "host/dwarf/function.h"
#include "host/dwarf/units.h"
#include "host/elf/symbols.h"
#include "host/elf/unwind.h"

static struct function *find_cached_function(struct binary *bin, u64 entry)
{
	struct function_entry *slot = table_find(&bin->functions, entry);

	return slot ? slot->function : NULL;
}

static struct function *create_function(struct binary *bin, const char *name, struct range code)
{
	struct function *function = xcalloc(1, sizeof(*function));

	function->name = name ?: xasprintf(ANONYMOUS_PREFIX "%llx", code.start);
	function->entry = code.start;
	function->anonymous = !name;
	function->piece = name && strstr(name, ".part.");
	function->thumb = bin->has_thumb_bit && binary_get_arm_mapping(bin, code.start) == 't';
	*vec_add(&function->ranges) = code;
	if (bin->go) {
		const struct symbol *start = binary_lookup_symbol(bin, "runtime.text");
		const struct symbol *end = binary_lookup_symbol(bin, "runtime.etext");

		function->go = !start || !end ||
			       (code.start >= start->address && code.start < end->address);
	}
	table_get(&bin->functions, code.start)->function = function;
	return function;
}

/* The section around @address, or else the segment. */
static bool find_code_bounds(struct binary *bin, u64 address, struct range *code)
{
	GElf_Shdr header;
	size_t length;

	if (!binary_is_code(bin, address))
		return false;
	if (binary_find_section(bin, address, &header)) {
		*code = (struct range){ header.sh_addr, header.sh_addr + header.sh_size };
		return header.sh_flags & SHF_EXECINSTR;
	}
	binary_get_bytes(bin, address, &length);
	*code = (struct range){ address, address + length };
	return true;
}

/* The start of the next function or object after @address. */
static u64 find_next_start(struct binary *bin, u64 address)
{
	const symbol_vec *symbols = binary_get_symbols(bin);
	const struct fde *fde = binary_find_fde_before(bin, address);
	size_t next = fde ? fde + 1 - bin->fdes.items : 0;
	struct range code;

	if (!find_code_bounds(bin, address, &code))
		return address;
	if (next < bin->fdes.nr)
		code.end = MIN(code.end, bin->fdes.items[next].start);
	for (next = vec_upper_bound(symbols, address); next < symbols->nr; next++) {
		const struct symbol *symbol = &symbols->items[next];

		if (symbol->address >= code.end || symbol->code || symbol->type == STT_OBJECT)
			return MIN(code.end, symbol->address);
	}
	return code.end;
}

static u64 find_symbol_end(struct binary *bin, const struct symbol *symbol)
{
	const struct symbol *outer;
	const struct fde *fde;

	if (symbol->size)
		return symbol->address + symbol->size;
	outer = binary_find_symbol(bin, symbol->address);
	if (outer)
		return outer->address + outer->size;
	fde = binary_find_fde(bin, symbol->address);
	return fde ? fde->end : find_next_start(bin, symbol->address);
}

/* The preferred symbol of the last function that starts at or before @address. */
static const struct symbol *find_preceding_symbol(struct binary *bin, u64 address)
{
	const symbol_vec *symbols = binary_get_symbols(bin);
	const struct symbol *found = NULL;

	for (size_t i = vec_upper_bound(symbols, address); i--;) {
		if (found && symbols->items[i].address != found->address)
			break;
		if (symbols->items[i].code)
			found = &symbols->items[i];
	}
	return found;
}

static const struct function *get_function_from_symbol(struct binary *bin,
						       const struct symbol *symbol)
{
	const symbol_vec *symbols = binary_get_symbols(bin);
	struct function *function;

	if (symbol->parent)
		symbol = find_preceding_symbol(bin, symbol->parent->address);
	function = find_cached_function(bin, symbol->address);
	if (function)
		return function;
	function = create_function(bin, symbol->name,
				   (struct range){ symbol->address, find_symbol_end(bin, symbol) });
	function->unsized = !symbol->size && !binary_find_symbol(bin, symbol->address) &&
			    !binary_find_fde(bin, symbol->address);
	function->thumb |= symbol->thumb;
	/* A part is named after any one of the aliases. */
	for (; symbol < symbols->items + symbols->nr && symbol->address == function->entry;
	     symbol++) {
		const struct symbol *part = symbol->parent ? NULL : symbol->next_part;

		for (; part; part = part->next_part)
			if (!ranges_contain(&function->ranges, part->address))
				*vec_add(&function->ranges) =
					(struct range){ part->address, part->address + part->size };
	}
	return function;
}

static const struct function *get_function_from_dwarf(struct binary *bin, u64 address)
{
	struct function_instance *instance = binary_find_instance(bin, address);
	struct function *function;

	if (!instance)
		return NULL;
	function = find_cached_function(bin, instance->ranges.items[0].start);
	if (function)
		return function;
	function = create_function(bin, dwarf_diename(&instance->die), instance->ranges.items[0]);
	for (size_t i = 1; i < instance->ranges.nr; i++)
		*vec_add(&function->ranges) = instance->ranges.items[i];
	return function;
}

const struct function *binary_find_function(struct binary *bin, u64 address)
{
	const struct symbol *preceding, *enclosing;
	const struct function *function;
	const struct fde *fde;

	if (!binary_is_code(bin, address))
		return NULL;
	preceding = find_preceding_symbol(bin, address);
	if (preceding && preceding->address == address)
		return get_function_from_symbol(bin, preceding);
	enclosing = binary_find_symbol(bin, address);
	if (enclosing)
		return enclosing->code ? get_function_from_symbol(bin, enclosing) : NULL;
	if (preceding && address < find_symbol_end(bin, preceding))
		return get_function_from_symbol(bin, preceding);

	function = find_cached_function(bin, address) ?: get_function_from_dwarf(bin, address);
	if (function)
		return function;
	fde = binary_find_fde(bin, address);
	return fde ? binary_add_function(bin, (struct range){ fde->start, fde->end }) : NULL;
}

const struct function *binary_add_function(struct binary *bin, struct range code)
{
	struct function *function = find_cached_function(bin, code.start);

	if (!function) {
		function = create_function(bin, NULL, code);
		function->unsized = !binary_find_fde(bin, code.start);
	}
	return function;
}

bool binary_find_gap(struct binary *bin, u64 address, struct range *gap)
{
	const symbol_vec *symbols = binary_get_symbols(bin);
	const struct fde *fde = binary_find_fde_before(bin, address);
	size_t count = vec_upper_bound(symbols, address);

	if (!find_code_bounds(bin, address, gap) || !binary_find_section(bin, address, NULL))
		return false;
	if (fde)
		gap->start = MAX(gap->start, fde->end);
	if (count)
		gap->start = MAX(gap->start, symbols->items[count - 1].max_end);
	gap->end = find_next_start(bin, address);
	return gap->start <= address;
}
