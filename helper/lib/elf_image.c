// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <unistd.h>

#include "lib/elf_image.h"

#define MAX_NOTES_SIZE 8192

bool image_read(const struct elf_image *image, void *to, size_t size, u64 offset)
{
	return pread(image->fd, to, size, (off_t)offset) == (ssize_t)size;
}

bool image_open(struct elf_image *image, int fd)
{
	union {
		Elf32_Ehdr elf32;
		Elf64_Ehdr elf64;
	} header;

	image->fd = fd;
	if (!image_read(image, &header, sizeof(header), 0) ||
	    memcmp(header.elf64.e_ident, ELFMAG, SELFMAG) != 0)
		return false;
	image->is_64bit = header.elf64.e_ident[EI_CLASS] == ELFCLASS64;
	image->machine = header.elf64.e_machine;
	image->segments = image->is_64bit ? header.elf64.e_phoff : header.elf32.e_phoff;
	image->nr_segments = image->is_64bit ? header.elf64.e_phnum : header.elf32.e_phnum;
	image->segment_size = image->is_64bit ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
	return true;
}

bool image_read_segment(const struct elf_image *image, u32 index, Elf64_Phdr *segment)
{
	u64 offset = image->segments + (u64)index * image->segment_size;
	Elf32_Phdr elf32;

	if (image->is_64bit)
		return image_read(image, segment, sizeof(*segment), offset);
	if (!image_read(image, &elf32, sizeof(elf32), offset))
		return false;
	*segment = (Elf64_Phdr){
		.p_type = elf32.p_type,
		.p_flags = elf32.p_flags,
		.p_offset = elf32.p_offset,
		.p_vaddr = elf32.p_vaddr,
		.p_filesz = elf32.p_filesz,
		.p_memsz = elf32.p_memsz,
		.p_align = elf32.p_align,
	};
	return true;
}

static void find_build_id(struct build_id *id, const u8 *notes, size_t size, u32 alignment)
{
	Elf32_Nhdr note;

	for (u64 offset = 0; offset + sizeof(note) <= size;) {
		const u8 *name = notes + offset + sizeof(note);
		u64 data;

		memcpy(&note, notes + offset, sizeof(note));
		data = roundup(offset + sizeof(note) + note.n_namesz, alignment);
		if (data + note.n_descsz > size)
			return;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(name, ELF_NOTE_GNU, note.n_namesz) && note.n_descsz <= MAX_BUILD_ID) {
			for (size_t i = 0; i < note.n_descsz; i++)
				snprintf(id->hex + 2 * i, 3, "%02x", notes[data + i]);
			return;
		}
		offset = roundup(data + note.n_descsz, alignment);
	}
}

struct build_id image_read_build_id(const struct elf_image *image)
{
	struct build_id id = {};
	u8 notes[MAX_NOTES_SIZE];
	Elf64_Phdr segment;

	for (u32 i = 0;
	     i < image->nr_segments && !*id.hex && image_read_segment(image, i, &segment); i++) {
		size_t size = MIN(segment.p_filesz, sizeof(notes));

		if (segment.p_type == PT_NOTE && image_read(image, notes, size, segment.p_offset))
			find_build_id(&id, notes, size, segment.p_align == 8 ? 8 : 4);
	}
	return id;
}

struct build_id read_kernel_build_id(const char *module)
{
	__autofree char *path =
		module ? xasprintf("/sys/module/%s/notes/.note.gnu.build-id", module) : NULL;
	FILE *file = fopen(path ?: "/sys/kernel/notes", "re");
	struct build_id id = {};
	u8 notes[MAX_NOTES_SIZE];

	if (file) {
		find_build_id(&id, notes, fread(notes, 1, sizeof(notes), file), 4);
		fclose(file);
	}
	return id;
}
