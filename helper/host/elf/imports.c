// SPDX-License-Identifier: GPL-2.0
#include "host/elf/imports.h"

static bool read_relocation(Elf_Data *data, u32 section_type, size_t index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (section_type == SHT_RELA)
		return gelf_getrela(data, index, rela);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*rela = (GElf_Rela){ .r_offset = rel.r_offset, .r_info = rel.r_info };
	return true;
}

static void index_section(struct binary *bin, Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Scn *symbol_section = elf_getscn(bin->elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL), *symbols = elf_getdata(symbol_section, NULL);
	GElf_Shdr symbol_header;
	GElf_Sym symbol;
	GElf_Rela rela;

	if (!gelf_getshdr(symbol_section, &symbol_header) || symbol_header.sh_type != SHT_DYNSYM)
		return;
	for (size_t i = 0; read_relocation(data, header->sh_type, i, &rela); i++) {
		if (!GELF_R_SYM(rela.r_info) ||
		    !gelf_getsym(symbols, GELF_R_SYM(rela.r_info), &symbol))
			continue;
		table_get(&bin->imports, rela.r_offset)->name =
			elf_strptr(bin->elf, symbol_header.sh_link, symbol.st_name);
	}
}

const char *binary_find_import(struct binary *bin, u64 slot)
{
	const struct import *found;
	GElf_Shdr header;

	if (!bin->imports_loaded) {
		bin->imports_loaded = true;
		for (Elf_Scn *section = NULL; (section = elf_nextscn(bin->elf, section));)
			if (gelf_getshdr(section, &header) &&
			    (header.sh_type == SHT_RELA || header.sh_type == SHT_REL))
				index_section(bin, section, &header);
	}
	found = table_find(&bin->imports, slot);
	return found ? found->name : NULL;
}
