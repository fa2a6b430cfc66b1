// SPDX-License-Identifier: GPL-2.0
/* One table of symbols, from .symtab, a debug file, MiniDebugInfo and .dynsym. */
#include "host/elf/debug_file.h"
#include "host/elf/gopclntab.h"
#include "host/elf/symbol_name.h"
#include "host/elf/symbols.h"

struct mapping_symbol {
	u64 address;
	char kind;
};

struct name_chain {
	u64 key; /* from hash_symbol_name() */
	struct symbol *first;
};

struct symbol_table {
	symbol_vec all;
	VEC(struct mapping_symbol) mappings;
	VEC(char *) names; /* allocated names, from which a version was removed */
	TABLE(struct name_chain) by_name;
	bool only_c_names; /* no name is mangled, or from Go */
};

static struct symbol *add_symbol(struct binary *bin, const char *name, const GElf_Sym *sym,
				 bool executable)
{
	struct symbol_table *table = bin->symbols;
	const char *version = strchr(name, '@');
	u8 type = GELF_ST_TYPE(sym->st_info);
	bool function = type == STT_FUNC || type == STT_GNU_IFUNC;
	struct symbol *symbol;

	if (!*name || sym->st_shndx == SHN_UNDEF || type == STT_SECTION)
		return NULL;
	if (name[0] == '$' && name[1] && strchr("atxd", name[1]) && (!name[2] || name[2] == '.')) {
		if (executable)
			*vec_add(&table->mappings) = (struct mapping_symbol){ sym->st_value,
									      name[1] };
		return NULL;
	}
	table->only_c_names &= !symbol_is_mangled(name);
	symbol = vec_add(&table->all);
	symbol->thumb = bin->has_thumb_bit && function && (sym->st_value & 1);
	symbol->address = sym->st_value - symbol->thumb;
	symbol->size = sym->st_size;
	symbol->name = name;
	symbol->table_index = table->all.nr;
	symbol->type = type;
	symbol->global = GELF_ST_BIND(sym->st_info) != STB_LOCAL;
	symbol->code = (function || (type == STT_NOTYPE && symbol->global && executable)) &&
		       binary_is_code(bin, symbol->address);
	if (version && !bin->go) {
		char *unversioned = xstrndup(name, version - name);

		*vec_add(&table->names) = unversioned;
		symbol->name = unversioned;
		symbol->old_version = version[1] != '@';
		symbol->version = version + 2 - symbol->old_version;
	}
	return symbol;
}

/* Labels such as _etext are at the end of their section, where there is no code. */
static bool is_in_code_section(Elf *elf, size_t index, u64 address)
{
	GElf_Shdr header;

	return gelf_getshdr(elf_getscn(elf, index), &header) && (header.sh_flags & SHF_EXECINSTR) &&
	       address - header.sh_addr < header.sh_size;
}

static void read_full_table(struct binary *bin)
{
	Dwfl_Module *module = binary_get_module(bin);
	int count = dwfl_module_getsymtab(module);
	const char *source = NULL;

	for (int i = 1; i < count; i++) {
		struct symbol *symbol;
		GElf_Addr address;
		GElf_Word section;
		const char *name;
		GElf_Sym sym;
		Elf *elf;

		name = dwfl_module_getsym_info(module, i, &sym, &address, &section, &elf, NULL);
		if (!name)
			continue;
		/* In a relocatable file the value is an offset in its section. */
		if (bin->module_name)
			sym.st_value = address;
		if (GELF_ST_TYPE(sym.st_info) == STT_FILE) {
			source = *name ? name : NULL;
			continue;
		}
		symbol = add_symbol(bin, name, &sym,
				    GELF_ST_TYPE(sym.st_info) == STT_NOTYPE &&
					    is_in_code_section(elf, section, sym.st_value));
		if (symbol && !symbol->global)
			symbol->source = source;
	}
}

static const char *get_version_name(Elf *elf, Elf_Data *definitions, size_t strings, u16 index)
{
	GElf_Verdef definition;
	GElf_Verdaux name;

	for (int offset = 0; gelf_getverdef(definitions, offset, &definition);
	     offset += definition.vd_next) {
		if (definition.vd_ndx == index &&
		    gelf_getverdaux(definitions, offset + definition.vd_aux, &name))
			return elf_strptr(elf, strings, name.vda_name);
		if (!definition.vd_next || definition.vd_next > definitions->d_size)
			break;
	}
	return NULL;
}

/* Only .dynsym has every version, and libdwfl gives none of them. */
static void read_versions(struct binary *bin)
{
	Elf_Data *definitions = elf_getdata(elf_find_section(bin->elf, ".gnu.version_d", NULL),
					    NULL);
	Elf_Data *versions = elf_getdata(elf_find_section(bin->elf, ".gnu.version", NULL), NULL);
	GElf_Shdr header;
	Elf_Data *symbols = elf_getdata(elf_find_section(bin->elf, ".dynsym", &header), NULL);
	GElf_Versym index;
	GElf_Sym sym;

	for (int i = 1; definitions && gelf_getsym(symbols, i, &sym); i++) {
		const char *name = elf_strptr(bin->elf, header.sh_link, sym.st_name);
		struct symbol *symbol;

		if (!name || !gelf_getversym(versions, i, &index) || index <= VER_NDX_GLOBAL)
			continue;
		symbol = add_symbol(bin, name, &sym, false);
		if (!symbol)
			continue;
		symbol->version = get_version_name(bin->elf, definitions, header.sh_link,
						   index & 0x7fff);
		symbol->old_version = index & 0x8000;
	}
}

/* Among aliases, the symbol with the lowest rank is the preferred name. */
static size_t get_alias_rank(const struct symbol *symbol)
{
	return !symbol->code << 30 | !symbol->size << 29 | !symbol->global << 28 |
	       symbol->old_version << 27 | (strspn(symbol->name, "_") & 7) << 24 |
	       strnlen(symbol->name, 0xffff);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	int order = compare_u64(a->address, b->address);

	order = order ?: compare_u64(get_alias_rank(a), get_alias_rank(b));
	return order ?: strcmp(a->name, b->name) ?: strcmp(b->version ?: "", a->version ?: "");
}

/* If table->only_c_names, a dot starts a clone suffix, which is not hashed. */
static u64 hash_symbol_name(const struct symbol_table *table, const char *name)
{
	return hash_bytes(0, name, table->only_c_names ? strcspn(name, ".") : strlen(name));
}

static struct symbol *find_name_chain(struct symbol_table *table, const char *name)
{
	struct name_chain *chain = table_find(&table->by_name, hash_symbol_name(table, name));

	return chain ? chain->first : NULL;
}

static bool is_duplicate_symbol(const struct symbol *symbol, const struct symbol *previous)
{
	return symbol->address == previous->address && !strcmp(symbol->name, previous->name) &&
	       (!symbol->version || !strcmp(symbol->version, previous->version ?: ""));
}

static void index_symbols(struct symbol_table *table)
{
	symbol_vec *all = &table->all;
	size_t count = 0;
	u64 max_end = 0;

	vec_sort(all, compare_symbols);
	vec_for_each(symbol, all) {
		if (count && is_duplicate_symbol(symbol, &all->items[count - 1]))
			continue;
		if (symbol->type == STT_NOTYPE && !symbol->size && symbol->address < max_end &&
		    symbol->address != all->items[count - 1].address)
			symbol->code = false;
		if (symbol->type != STT_TLS && symbol->address + symbol->size > max_end)
			max_end = symbol->address + symbol->size;
		symbol->max_end = max_end;
		all->items[count++] = *symbol;
	}
	all->nr = count;

	while (count--) {
		struct symbol *symbol = &all->items[count];
		u64 hash = hash_symbol_name(table, symbol->name);
		struct name_chain *chain = table_get(&table->by_name, hash);

		symbol->hash_next = chain->first;
		chain->first = symbol;
	}
}

/*
 * Static functions may share a name.  A part belongs to the one from its own source file or, if the
 * table has no file names, to the nearest in the table; otherwise to a global one.
 */
static u64 get_symbol_distance(const struct symbol *part, const struct symbol *function)
{
	if (function->global || function->source != part->source)
		return function->source ? UINT64_MAX : UINT32_MAX;
	return llabs((s64)function->table_index - part->table_index);
}

static void link_part_to_parent(struct binary *bin, struct symbol *part, const char *suffix)
{
	char *name = xstrndup(part->name, suffix - part->name);
	const struct symbol *parent = NULL;

	for (const struct symbol *each = NULL; (each = binary_next_symbol(bin, name, each));)
		if (each->code && (!parent || get_symbol_distance(part, each) <
						      get_symbol_distance(part, parent)))
			parent = each;
	free(name);
	if (!parent || parent->address == part->address)
		return;
	part->parent = (struct symbol *)parent;
	part->next_part = parent->next_part;
	part->parent->next_part = part;
}

static void link_parts(struct binary *bin)
{
	vec_for_each(symbol, &bin->symbols->all) {
		const char *suffix = find_part_suffix(bin, symbol->name);

		if (!suffix || !symbol->size || !binary_is_code(bin, symbol->address))
			continue;
		symbol->code = true;
		link_part_to_parent(bin, symbol, suffix);
	}
}

const symbol_vec *binary_get_symbols(struct binary *bin)
{
	if (!bin->symbols) {
		binary_get_module(bin);
		bin->symbols = xcalloc(1, sizeof(*bin->symbols));
		bin->symbols->only_c_names = !bin->go;
		read_full_table(bin);
		read_versions(bin);
		if (bin->go && !elf_find_section(bin->elf, ".symtab", NULL) &&
		    !binary_get_dwarf(bin))
			gopclntab_read(bin, &bin->symbols->all);
		index_symbols(bin->symbols);
		vec_sort_by_address(&bin->symbols->mappings);
		link_parts(bin);
	}
	return &bin->symbols->all;
}

void symbols_free(struct binary *bin)
{
	struct symbol_table *table = bin->symbols;

	if (!table)
		return;
	vec_for_each(name, &table->names)
		free(*name);
	free(table->names.items);
	free(table->mappings.items);
	table_free(&table->by_name);
	free(table->all.items);
	free(table);
}

const struct symbol *binary_next_symbol(struct binary *bin, const char *name,
					const struct symbol *previous)
{
	const struct symbol *symbol;

	binary_get_symbols(bin);
	symbol = previous ? previous->hash_next : find_name_chain(bin->symbols, name);
	while (symbol && strcmp(symbol->name, name))
		symbol = symbol->hash_next;
	return symbol;
}

const struct symbol *binary_next_candidate(struct binary *bin, const char *name,
					   const struct symbol *previous)
{
	const symbol_vec *all = binary_get_symbols(bin);
	size_t next = previous ? previous + 1 - all->items : 0;

	if (name && bin->symbols->only_c_names)
		return previous ? previous->hash_next : find_name_chain(bin->symbols, name);
	return next < all->nr ? &all->items[next] : NULL;
}

const struct symbol *binary_lookup_symbol(struct binary *bin, const char *name)
{
	const struct symbol *best = NULL;

	for (const struct symbol *each = NULL; (each = binary_next_symbol(bin, name, each));)
		if (!best || get_alias_rank(each) < get_alias_rank(best))
			best = each;
	return best;
}

const struct symbol *binary_find_symbol(struct binary *bin, u64 address)
{
	const symbol_vec *all = binary_get_symbols(bin);
	const struct symbol *found = NULL;

	for (size_t i = vec_upper_bound(all, address); i; i--) {
		const struct symbol *symbol = &all->items[i - 1];

		if (symbol->max_end <= address || (found && symbol->address != found->address))
			break;
		if (symbol->type != STT_TLS && address - symbol->address < symbol->size)
			found = symbol;
	}
	return found;
}

char binary_get_arm_mapping(struct binary *bin, u64 address)
{
	size_t count;

	binary_get_symbols(bin);
	count = vec_upper_bound(&bin->symbols->mappings, address);
	return count ? bin->symbols->mappings.items[count - 1].kind : 0;
}
