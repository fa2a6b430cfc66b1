// SPDX-License-Identifier: GPL-2.0
/* Call frame information: frame layouts, and function bounds in a file without symbols. */
#include <dwarf.h>

#include "host/elf/cursor.h"
#include "host/elf/debug_file.h"
#include "host/elf/unwind.h"

/* How the entries that share a CIE encode their addresses. */
struct cie_encodings {
	u64 key; /* the CIE's offset */
	u8 code;
	u8 lsda;
	bool has_augmentation_data;
	u64 initial_address; /* one that has the CIE's initial rules, or 0 */
};

static struct cursor cursor_from_bounds(const struct binary *bin, const u8 *start, const u8 *end)
{
	struct cursor cursor = { start, end - start, 0, bin->address_size, false };

	cursor.failed = !binary_offset_to_address(bin, start - bin->image, &cursor.address);
	return cursor;
}

static void read_cie(const struct binary *bin, const Dwarf_CIE *cie,
		     struct cie_encodings *encodings)
{
	const u8 *start = cie->augmentation_data;
	struct cursor data;

	encodings->lsda = DW_EH_PE_omit;
	if (cie->augmentation[0] != 'z' || !start)
		return;
	encodings->has_augmentation_data = true;
	data = cursor_from_bounds(bin, start, start + cie->augmentation_data_size);
	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'R')
			encodings->code = cursor_read_fixed(&data, 1);
		else if (*letter == 'L')
			encodings->lsda = cursor_read_fixed(&data, 1);
		else if (*letter == 'P')
			cursor_read_encoded(&data, cursor_read_fixed(&data, 1));
	}
}

/* Whether the call frame @instructions change no rule at their first address. */
static bool keeps_initial_rules(struct cursor instructions)
{
	u8 opcode = DW_CFA_nop;

	while (instructions.remaining && !instructions.failed && opcode == DW_CFA_nop)
		opcode = cursor_read_fixed(&instructions, 1);
	return !instructions.failed &&
	       (opcode == DW_CFA_nop || (opcode > DW_CFA_advance_loc && opcode < DW_CFA_offset));
}

static void read_fde(struct binary *bin, const Dwarf_FDE *entry, struct cie_encodings *encodings)
{
	struct cursor data = cursor_from_bounds(bin, entry->start, entry->end), instructions;
	struct fde fde = { .start = cursor_read_encoded(&data, encodings->code) };
	u64 data_size;

	fde.end = fde.start + cursor_read_encoded(&data, encodings->code & 0x0f);
	data_size = encodings->has_augmentation_data ? cursor_read_uleb(&data) : 0;
	instructions = cursor_at_offset(data, data_size);
	if (encodings->lsda != DW_EH_PE_omit && data_size)
		fde.lsda = cursor_read_encoded(&data, encodings->lsda);
	fde.previous = bin->fdes.nr ? bin->fdes.items[bin->fdes.nr - 1].start : 0;
	if (data.failed || !fde.start || fde.start >= fde.end || !binary_is_code(bin, fde.start))
		return;
	fde.same_rules = fde.start;
	if (encodings->has_augmentation_data && keeps_initial_rules(instructions)) {
		encodings->initial_address = encodings->initial_address ?: fde.start;
		fde.same_rules = encodings->initial_address;
	}
	*vec_add(&bin->fdes) = fde;
}

/* The .eh_frame section.  Without section headers, finds it through PT_GNU_EH_FRAME. */
static struct cursor find_eh_frame(const struct binary *bin)
{
	const GElf_Phdr *index = binary_find_segment(bin, PT_GNU_EH_FRAME);
	struct cursor cursor = {};
	GElf_Shdr header;

	if (elf_find_section(bin->elf, ".eh_frame", &header)) {
		cursor = cursor_init(bin, header.sh_addr);
		if (cursor.remaining > header.sh_size)
			cursor.remaining = header.sh_size;
	} else if (index) {
		cursor = cursor_init(bin, index->p_vaddr);
		cursor = cursor_init(bin, cursor_read_encoded(&cursor,
							      cursor_read_fixed(&cursor, 4) >> 8));
	}
	return cursor;
}

/* libdw walks the entries, but does not give the addresses in them. */
static void load_fdes(struct binary *bin)
{
	struct cursor table = find_eh_frame(bin);
	Elf_Data data = { .d_buf = (void *)table.position, .d_size = table.remaining };
	TABLE(struct cie_encodings) cies = {};
	Dwarf_CFI_Entry entry;

	bin->fdes_loaded = true;
	for (Dwarf_Off offset = 0, next; table.remaining; offset = next) {
		struct cie_encodings *encodings;

		if (dwarf_next_cfi(bin->image, &data, true, offset, &next, &entry))
			break;
		if (dwarf_cfi_cie_p(&entry)) {
			read_cie(bin, &entry.cie, table_get(&cies, offset));
			continue;
		}
		encodings = table_find(&cies, entry.fde.CIE_pointer);
		if (encodings)
			read_fde(bin, &entry.fde, encodings);
	}
	table_free(&cies);
	vec_sort_by_address(&bin->fdes);
}

const fde_vec *binary_get_fdes(struct binary *bin)
{
	if (!bin->fdes_loaded)
		load_fdes(bin);
	return &bin->fdes;
}

const struct fde *binary_find_fde_before(struct binary *bin, u64 address)
{
	const fde_vec *all = binary_get_fdes(bin);
	size_t count = vec_upper_bound(all, address);

	return count ? &bin->fdes.items[count - 1] : NULL;
}

const struct fde *binary_find_fde(struct binary *bin, u64 address)
{
	const struct fde *fde = binary_find_fde_before(bin, address);

	return fde && address < fde->end ? fde : NULL;
}

Dwarf_Frame *binary_get_cfi_frame(struct binary *bin, u64 address)
{
	Dwarf_Frame *frame;
	Dwarf_Addr bias;
	Dwarf_CFI *cfi = dwfl_module_eh_cfi(binary_get_module(bin), &bias);

	if (cfi && !dwarf_cfi_addrframe(cfi, address - bias, &frame))
		return frame;
	cfi = dwfl_module_dwarf_cfi(bin->module, &bias);
	if (cfi && !dwarf_cfi_addrframe(cfi, address - bias, &frame))
		return frame;
	return NULL;
}
