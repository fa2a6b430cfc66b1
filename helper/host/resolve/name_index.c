// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "host/dwarf/die_name.h"
#include "host/elf/symbols.h"
#include "host/resolve/name_index.h"
#include "host/resolve/syntax.h"

#define MIN_LOOKUPS 16

struct index_entry {
	u64 key;
	item_vec items;
};

typedef TABLE(struct index_entry) index_table;

struct name_index {
	u64 key; /* the binary */
	u32 lookups;
	u64 *bigrams; /* hash_bigrams() of each symbol, or NULL */
	index_table symbols; /* by the hash of a word */
	index_table instances; /* likewise */
	index_table by_origin; /* by origin */
};

static TABLE(struct name_index) name_indexes;

/* Returns whether @item is the first under @key. */
static bool add_item(index_table *table, u64 key, void *item)
{
	item_vec *items = &table_get(table, key)->items;

	if (!items->nr || items->items[items->nr - 1] != item)
		*vec_add(items) = item;
	return items->nr == 1;
}

/* A mangled identifier follows its length.  Treating all digits as lengths avoids parsing. */
static void add_mangled_words(index_table *table, const char *name, void *item)
{
	const char *end = name + strlen(name);

	for (const char *digits = name; digits < end; digits++) {
		char *word;
		size_t length = isdigit((u8)*digits) ? strtoul(digits, &word, 10) : 0;

		if (!length || length > (size_t)(end - word))
			continue;
		add_item(table, hash_bytes(0, word, length), item);
		/* Rust has a separator there if the word starts with an underscore or a digit. */
		if (*word == '_')
			add_item(table, hash_bytes(0, word + 1, length), item);
	}
}

static void add_words(index_table *table, const char *name, void *item)
{
	if (symbol_is_mangled(name))
		add_mangled_words(table, name, item);
	for (const char *end; *name; name = end + !!*end) {
		end = skip_word(name);
		if (end > name)
			add_item(table, hash_bytes(0, name, end - name), item);
	}
}

static void build_index(struct name_index *name_index, struct binary *bin)
{
	vec_for_each(symbol, binary_get_symbols(bin))
		if (symbol->code)
			add_words(&name_index->symbols, symbol->name, symbol);
	vec_for_each(unit, binary_get_units(bin)) {
		unit_build_index(bin, unit);
		vec_for_each(instance, &unit->instances) {
			if (!add_item(&name_index->by_origin, die_get_origin(&instance->die),
				      instance))
				continue;
			add_words(&name_index->instances, dwarf_diename(&instance->die) ?: "",
				  instance);
			add_words(&name_index->instances,
				  die_get_linkage_name(&instance->die) ?: "", instance);
		}
	}
}

struct name_index *name_index_get(struct binary *bin)
{
	struct name_index *name_index = table_get(&name_indexes, (uintptr_t)bin);

	if (++name_index->lookups == MIN_LOOKUPS)
		build_index(name_index, bin);
	return name_index->lookups < MIN_LOOKUPS ? NULL : name_index;
}

static item_vec get_items(index_table *table, u64 key)
{
	const struct index_entry *entry = table_find(table, key);

	return entry ? entry->items : (item_vec){};
}

item_vec name_index_find_symbols(struct name_index *name_index, const char *word)
{
	return get_items(&name_index->symbols, hash_bytes(0, word, strlen(word)));
}

item_vec name_index_find_instances(struct name_index *name_index, const char *word)
{
	return get_items(&name_index->instances, hash_bytes(0, word, strlen(word)));
}

item_vec name_index_find_by_origin(struct name_index *name_index, u64 origin)
{
	return get_items(&name_index->by_origin, origin);
}

/* A Bloom filter of the pairs of adjacent bytes in @text.  That of a substring is a subset. */
static u64 hash_bigrams(const char *text)
{
	u64 bits = 0;

	for (; text[0] && text[1]; text++)
		bits |= 1ULL << ((11 * (u8)text[0] + (u8)text[1]) % 64);
	return bits;
}

item_vec name_index_filter_symbols(struct binary *bin, const char *text)
{
	struct name_index *name_index = table_get(&name_indexes, (uintptr_t)bin);
	const symbol_vec symbols = *binary_get_symbols(bin);
	u64 required = hash_bigrams(text), *bigrams = name_index->bigrams;
	item_vec found = {};

	if (!bigrams) {
		bigrams = xcalloc(symbols.nr, sizeof(*bigrams));
		vec_for_each(symbol, &symbols)
			bigrams[symbol - symbols.items] = symbol_is_mangled(symbol->name) ?
								  UINT64_MAX :
								  hash_bigrams(symbol->name);
		name_index->bigrams = bigrams;
	}
	for (size_t i = 0; i < symbols.nr; i++) {
		struct symbol *symbol = &symbols.items[i];

		if ((bigrams[i] & required) == required && symbol->code &&
		    (symbol_is_mangled(symbol->name) || strstr(symbol->name, text)))
			*vec_add(&found) = symbol;
	}
	return found;
}
