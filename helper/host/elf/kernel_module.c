// SPDX-License-Identifier: GPL-2.0
#include "host/elf/debug_file.h"
#include "host/elf/kernel_module.h"

char *read_module_name(Elf *elf)
{
	Elf_Data *data = elf_getdata(elf_find_section(elf, ".modinfo", NULL), NULL);
	const size_t key_length = strlen("name=");

	for (size_t offset = 0; data && data->d_buf && offset < data->d_size;) {
		const char *entry = (const char *)data->d_buf + offset;
		size_t length = strnlen(entry, data->d_size - offset);

		if (length > key_length && !memcmp(entry, "name=", key_length))
			return xstrndup(entry + key_length, length - key_length);
		offset += length + 1;
	}
	return NULL;
}

void binary_link_module(struct binary *bin)
{
	Dwarf_Addr bias;
	Elf *elf = dwfl_module_getelf(binary_get_module(bin), &bias);
	GElf_Shdr header;

	if (!elf)
		die("%s is damaged: %s", bin->path, dwfl_errmsg(-1));
	elf_end(bin->elf);
	bin->elf = elf_begin(-1, ELF_C_READ_MMAP_PRIVATE, elf);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC))
			continue;
		if (header.sh_type != SHT_NOBITS &&
		    (header.sh_offset > bin->image_size ||
		     header.sh_size > bin->image_size - header.sh_offset))
			die("%s is truncated: a section lies beyond its end", bin->path);
		*vec_add(&bin->segments) = (GElf_Phdr){
			.p_type = PT_LOAD,
			.p_flags = header.sh_flags & SHF_EXECINSTR ? PF_R | PF_X : PF_R,
			.p_offset = header.sh_offset,
			.p_vaddr = header.sh_addr,
			.p_filesz = header.sh_type == SHT_NOBITS ? 0 : header.sh_size,
			.p_memsz = header.sh_size,
		};
	}
}

bool binary_get_loaded_address(const struct binary *bin, u64 *address)
{
	GElf_Shdr header;
	const char *section = binary_find_section(bin, *address, &header);
	__autofree char *text = section ? read_first_line("/sys/module/%s/sections/%s",
							  bin->module_name, section) :
					  NULL;
	u64 start;

	if (!text || !parse_u64(text, &start) || !start)
		return false;
	*address += start - header.sh_addr;
	return true;
}
