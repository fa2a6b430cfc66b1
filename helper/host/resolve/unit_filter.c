// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <sys/param.h>

#include "host/elf/symbol_name.h"
#include "host/dwarf/die.h"
#include "host/dwarf/die_name.h"
#include "host/elf/cursor.h"
#include "host/elf/debug_file.h"
#include "host/resolve/unit_filter.h"

#define VECTOR_SIZE 16
#define CHUNK_SIZE (4 * VECTOR_SIZE)
#define MAX_PAIRS 12

typedef short pair_vector __attribute__((vector_size(VECTOR_SIZE)));

/* DWARF stores a name either inline, or as a 32-bit offset into a string section. */
struct unit_filter {
	const char *word; /* NULL if every unit passes */
	size_t length;
	bool file;
	const unit_vec *units;
	struct cursor info, abbreviations, string_offsets, lines;
	VEC(u64) offsets; /* sorted */
	/* The first two bytes of the word and of each offset: a set, and vectors if few. */
	bool is_pair[1 << 16];
	pair_vector pairs[MAX_PAIRS];
	size_t nr_pairs;
};

static void add_pair(struct unit_filter *filter, u16 pair)
{
	if (filter->nr_pairs < MAX_PAIRS)
		filter->pairs[filter->nr_pairs] = (pair_vector){} + (short)pair;
	filter->nr_pairs++;
	filter->is_pair[pair] = true;
}

static void add_offset(struct unit_filter *filter, u64 offset)
{
	*vec_add(&filter->offsets) = offset;
	add_pair(filter, offset);
}

/* A Rust function's linkage name can end in another identifier than its DW_AT_name. */
static void add_linkage_name(struct unit_filter *filter, const u8 *strings, const u8 *word)
{
	const u8 *previous_end = memrchr(strings, '\0', word - strings);
	const u8 *start = previous_end ? previous_end + 1 : strings;

	if (start < word && symbol_is_mangled((const char *)start))
		add_offset(filter, start - strings);
}

/* Linkers merge a string into the tail of a longer one, so a name can start anywhere. */
static void add_offsets(struct unit_filter *filter, struct cursor strings)
{
	const u8 *end = strings.position + strings.remaining;

	for (const u8 *ptr = strings.position;
	     ptr && (ptr = memmem(ptr, end - ptr, filter->word, filter->length)); ptr++) {
		const u8 *after = ptr + filter->length, *start = ptr;

		if (after == end || (*after && *after != '<'))
			continue;
		add_offset(filter, start - strings.position);
		if (!filter->file && !*after)
			add_linkage_name(filter, strings.position, start);
		/* A file may have its directory in front, and a destructor has a tilde. */
		while (start > strings.position && (filter->file ? start[-1] : start[-1] == '~'))
			add_offset(filter, --start - strings.position);
	}
}

struct unit_filter *unit_filter_new(struct binary *bin, enum filter_kind kind, const char *word)
{
	struct unit_filter *filter = xcalloc(1, sizeof(*filter));
	Dwarf *dwarf = binary_get_dwarf(bin);
	Elf *elf = dwarf_getelf(dwarf);

	if (!word || !*word || !dwarf || dwarf_getalt(dwarf))
		return filter;
	filter->info = cursor_from_section(elf, ".debug_info");
	if (!filter->info.position)
		return filter;
	filter->word = word;
	filter->length = strlen(word);
	filter->file = kind == FILTER_FILE;
	filter->units = binary_get_units(bin);
	filter->abbreviations = cursor_from_section(elf, ".debug_abbrev");
	filter->string_offsets = cursor_from_section(elf, ".debug_str_offsets");
	filter->lines = cursor_from_section(elf, ".debug_line");
	add_pair(filter, (u8)word[0] | (u8)word[1] << 8);
	add_offsets(filter, cursor_from_section(elf, ".debug_str"));
	if (filter->file)
		add_offsets(filter, cursor_from_section(elf, ".debug_line_str"));
	vec_sort_by_address(&filter->offsets);
	return filter;
}

void unit_filter_free(struct unit_filter *filter)
{
	free(filter->offsets.items);
	free(filter);
}

static bool is_reference(const struct unit_filter *filter, const u8 *ptr, size_t remaining)
{
	u32 offset = 0;
	size_t count;

	if (remaining > filter->length && !memcmp(ptr, filter->word, filter->length))
		return true;
	memcpy(&offset, ptr, remaining < sizeof(offset) ? remaining : sizeof(offset));
	count = vec_upper_bound(&filter->offsets, offset);
	return count && filter->offsets.items[count - 1] == offset;
}

static bool is_pair(const struct unit_filter *filter, const u8 *ptr)
{
	u16 pair;

	memcpy(&pair, ptr, sizeof(pair));
	return filter->is_pair[pair];
}

/* Whether one of the pairs starts in the CHUNK_SIZE bytes at @ptr, which one more byte follows. */
static bool chunk_has_pair(const struct unit_filter *filter, const u8 *ptr)
{
	pair_vector even, odd, equal = {};
	u64 halves[2];
	bool any = false;

	if (filter->nr_pairs > MAX_PAIRS) {
#pragma GCC unroll 16
		for (size_t i = 0; i < CHUNK_SIZE; i++)
			any |= is_pair(filter, ptr + i);
		return any;
	}
	for (size_t pair = 0; pair < filter->nr_pairs; pair++) {
#pragma GCC unroll 4
		for (size_t i = 0; i < CHUNK_SIZE; i += VECTOR_SIZE) {
			memcpy(&even, ptr + i, VECTOR_SIZE);
			memcpy(&odd, ptr + i + 1, VECTOR_SIZE);
			equal += (even == filter->pairs[pair]) + (odd == filter->pairs[pair]);
		}
	}
	memcpy(halves, &equal, VECTOR_SIZE);
	return halves[0] | halves[1];
}

/* The first reference in the bytes from @ptr to @end, or NULL. */
static const u8 *find_reference(const struct unit_filter *filter, const u8 *ptr, const u8 *end)
{
	for (; end - ptr > 1; ptr += MIN(CHUNK_SIZE, end - ptr)) {
		while (end - ptr > CHUNK_SIZE && !chunk_has_pair(filter, ptr))
			ptr += CHUNK_SIZE;
		for (ptrdiff_t i = 0; i < MIN(CHUNK_SIZE, end - ptr - 1); i++)
			if (is_pair(filter, ptr + i) &&
			    is_reference(filter, ptr + i, end - ptr - i))
				return ptr + i;
	}
	return NULL;
}

/* Also true if @cursor has fewer than @length bytes, as it has with the lengths of 64-bit DWARF. */
static bool may_contain_reference(const struct unit_filter *filter, const struct cursor *cursor,
				  u64 length)
{
	return cursor->failed || length > cursor->remaining ||
	       find_reference(filter, cursor->position, cursor->position + length);
}

static bool header_names_file(const struct unit_filter *filter, struct unit *unit)
{
	struct cursor cursor;
	Dwarf_Word offset;

	if (!die_get_section_offset(&unit->skeleton, DW_AT_stmt_list, &offset))
		return false;
	cursor = cursor_at_offset(filter->lines, offset);
	if (cursor_read_fixed(&cursor, 4) == UINT32_MAX)
		return true;
	if (cursor_read_fixed(&cursor, 2) >= 5)
		cursor_read_fixed(&cursor, 2);
	return may_contain_reference(filter, &cursor, cursor_read_fixed(&cursor, 4));
}

static Dwarf_Off get_abbrev_offset(struct unit *unit)
{
	Dwarf_Off offset = 0;
	Dwarf_Die die;

	dwarf_cu_die(unit->skeleton.cu, &die, NULL, &offset, NULL, NULL, NULL, NULL);
	return offset;
}

/* After link-time optimisation or dwz, a function's name can be in another unit than its code. */
static bool has_cross_unit_references(const struct unit_filter *filter, struct unit *unit)
{
	static const u8 origin[] = { DW_AT_abstract_origin, DW_FORM_ref_addr };
	static const u8 specification[] = { DW_AT_specification, DW_FORM_ref_addr };
	u64 start = get_abbrev_offset(unit), end = filter->abbreviations.remaining;
	bool last = unit + 1 == filter->units->items + filter->units->nr;
	u64 next = last ? end : get_abbrev_offset(unit + 1);

	if (start >= end)
		return true;
	if (next > start && next < end)
		end = next;
	return memmem(filter->abbreviations.position + start, end - start, origin, 2) ||
	       memmem(filter->abbreviations.position + start, end - start, specification, 2);
}

static bool is_definition(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_subprogram && !dwarf_hasattr(die, DW_AT_declaration);
}

/* A name is usually its DIE's first attribute.  An error here only causes a false positive. */
static bool is_definition_name(const struct unit_filter *filter, Dwarf_Die *unit, const u8 *name)
{
	Dwarf_Die die;

	for (const u8 *ptr = name - 1; ptr >= name - 2 && ptr > (const u8 *)unit->addr; ptr--)
		if (dwarf_offdie(dwarf_cu_getdwarf(unit->cu), ptr - filter->info.position, &die) &&
		    is_definition(&die) && !strcmp(dwarf_diename(&die) ?: "", filter->word))
			return true;
	return false;
}

/* Every caller declares a function, so most references are in declarations. */
static bool may_define_function(const struct unit_filter *filter, Dwarf_Die *unit)
{
	struct cursor cursor = cursor_at_offset(filter->info,
						dwarf_dieoffset(unit) - dwarf_cuoffset(unit));
	u64 length = cursor_read_fixed(&cursor, 4);
	Dwarf_Die die = {}, next;

	if (cursor.failed || length > cursor.remaining)
		return true;
	for (const u8 *ptr = cursor.position;
	     (ptr = find_reference(filter, ptr, cursor.position + length)); ptr++) {
		if (!die.addr && (!die_is_c(unit) || is_definition_name(filter, unit, ptr) ||
				  dwarf_child(unit, &die)))
			return true;
		while (!dwarf_siblingof(&die, &next) && (const u8 *)next.addr <= ptr)
			die = next;
		if (is_definition(&die))
			return true;
	}
	return false;
}

bool unit_filter_matches(const struct unit_filter *filter, struct unit *unit)
{
	Dwarf_Word offset;

	if (!filter->word)
		return true;
	if (filter->file)
		return header_names_file(filter, unit);
	if (unit->die.cu != unit->skeleton.cu || has_cross_unit_references(filter, unit))
		return true;
	/* Clang goes through a table of offsets, whose length is eight bytes before its first. */
	if (filter->string_offsets.remaining &&
	    die_get_section_offset(&unit->die, DW_AT_str_offsets_base, &offset)) {
		struct cursor table = cursor_at_offset(filter->string_offsets, offset - 8);

		if (may_contain_reference(filter, &table, cursor_read_fixed(&table, 4)))
			return true;
	}
	return may_define_function(filter, &unit->die);
}
