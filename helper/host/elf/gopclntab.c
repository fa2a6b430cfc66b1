// SPDX-License-Identifier: GPL-2.0
/* A stripped Go program still has the table of functions that its runtime needs. */
#include "host/elf/cursor.h"
#include "host/elf/gopclntab.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* The header's fields after its first eight bytes, each as wide as a pointer. */
enum {
	NR_FUNCTIONS,
	NR_FILES,
	TEXT_START,
	NAMES,
	UNITS,
	FILES,
	PC_TABLES,
	FUNCTIONS,
	NR_FIELDS
};

/* The index of the pointer-sized field "text" in runtime.moduledata. */
#define MODULE_TEXT_START 22

/*
 * The address that the offsets of functions are relative to, or 0.  Go 1.26 dropped it from the
 * header at @table, and gave the runtime's copy a section, whose first field points to that header.
 */
static u64 find_text_start(struct binary *bin, u64 table)
{
	u64 field = table + 8 + TEXT_START * bin->address_size, address;
	GElf_Shdr module;

	if (elf_find_section(bin->elf, ".go.module", &module) &&
	    binary_read_pointer(bin, module.sh_addr, &address) && address == table)
		field = module.sh_addr + MODULE_TEXT_START * bin->address_size;
	return binary_read_pointer(bin, field, &address) ? address : 0;
}

void gopclntab_read(struct binary *bin, symbol_vec *symbols)
{
	GElf_Shdr table;
	u64 fields[NR_FIELDS];
	struct cursor cursor;
	u32 magic, start;

	if (!elf_find_section(bin->elf, ".gopclntab", &table) &&
	    !elf_find_section(bin->elf, ".data.rel.ro.gopclntab", &table))
		return;
	cursor = cursor_init(bin, table.sh_addr);
	magic = cursor_read_fixed(&cursor, 8);
	for (size_t i = 0; i < NR_FIELDS; i++)
		fields[i] = cursor_read_fixed(&cursor, bin->address_size);
	fields[TEXT_START] = find_text_start(bin, table.sh_addr);
	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || !fields[TEXT_START])
		return;

	cursor = cursor_init(bin, table.sh_addr + fields[FUNCTIONS]);
	start = cursor_read_fixed(&cursor, 4);
	for (u64 i = 0; i < fields[NR_FUNCTIONS] && !cursor.failed; i++) {
		u64 function = table.sh_addr + fields[FUNCTIONS] + cursor_read_fixed(&cursor, 4);
		struct symbol symbol = { .type = STT_FUNC, .global = true, .code = true };
		struct cursor name = cursor_init(bin, function + 4);
		u32 end = cursor_read_fixed(&cursor, 4);

		name = cursor_init(bin,
				   table.sh_addr + fields[NAMES] + cursor_read_fixed(&name, 4));
		symbol.name = cursor_read_string(&name);
		symbol.address = fields[TEXT_START] + start;
		symbol.size = end - start;
		if (*symbol.name && end > start && binary_is_code(bin, symbol.address))
			*vec_add(symbols) = symbol;
		start = end;
	}
}
