// SPDX-License-Identifier: GPL-2.0
/* Opens an ELF file, and translates between its addresses, offsets and bytes. */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "host/elf/binary.h"
#include "host/elf/kernel_module.h"
#include "host/elf/symbols.h"
#include "lib/input.h"

#define MAX_RESIDENT_CODE (1 << 20)

int open_in_root(const char *root, const char *path)
{
	/* O_NONBLOCK, so that naming a FIFO gives an error rather than a wait. */
	struct open_how how = { O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0, RESOLVE_IN_ROOT };
	int directory, fd, error;

	if (!root || !*root)
		return open(path, how.flags);
	directory = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (directory < 0)
		return -1;
	fd = syscall(SYS_openat2, directory, path, &how, sizeof(how));
	error = errno;
	close(directory);
	errno = error;
	return fd;
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	GElf_Shdr ignored_header;
	size_t names;

	header = header ?: &ignored_header;
	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) &&
		    !strcmp(elf_strptr(elf, names, header->sh_name) ?: "", name))
			return section;
	return NULL;
}

const char *binary_find_section(const struct binary *bin, u64 address, GElf_Shdr *header)
{
	GElf_Shdr ignored_header;
	size_t names;

	header = header ?: &ignored_header;
	if (elf_getshdrstrndx(bin->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(bin->elf, section));)
		if (gelf_getshdr(section, header) && (header->sh_flags & SHF_ALLOC) &&
		    !(header->sh_flags & SHF_TLS) && address - header->sh_addr < header->sh_size)
			return elf_strptr(bin->elf, names, header->sh_name);
	return NULL;
}

static const char *read_segments(struct binary *bin)
{
	size_t count;

	if (elf_getphdrnum(bin->elf, &count) || !count)
		return "is damaged: it has no program headers";
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr *segment = vec_add(&bin->segments);

		if (!gelf_getphdr(bin->elf, i, segment))
			return "is damaged: its program headers cannot be read";
		if (segment->p_type == PT_LOAD && segment->p_filesz &&
		    (segment->p_offset > bin->image_size ||
		     segment->p_filesz > bin->image_size - segment->p_offset))
			return "is truncated: a segment lies beyond its end";
	}
	return NULL;
}

/*
 * The kernel inserts the breakpoints of every uprobe on a file into its private, read-only
 * mappings, such as that of ELF_C_READ_MMAP.  It never does in a shared or a writable one, and
 * libdwfl's own mappings are writable.
 */
static void map_image(struct binary *bin, size_t size)
{
	void *image = mmap(NULL, size, PROT_READ, MAP_SHARED, bin->fd, 0);

	/* FUSE with direct I/O has no shared mappings. */
	if (image == MAP_FAILED)
		image = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, bin->fd, 0);
	if (image == MAP_FAILED)
		return;
	input_catch_faults();
	bin->image = image;
	bin->image_size = size;
	elf_version(EV_CURRENT);
	bin->elf = elf_memory(image, size);
}

static void unmap_image(struct binary *bin)
{
	elf_end(bin->elf);
	if (bin->image)
		munmap((void *)bin->image, bin->image_size);
}

/* Returns NULL, or an error message that follows the file's path. */
static const char *read_headers(struct binary *bin)
{
	struct stat status;
	GElf_Ehdr header;
	GElf_Shdr text;

	if (fstat(bin->fd, &status) || !S_ISREG(status.st_mode))
		return "is not a regular file; name a program or a library";
	map_image(bin, status.st_size);
	if (bin->image && bin->image_size > 2 && !memcmp(bin->image, "#!", 2))
		return "is a script; name the program or library that has the code with -x";
	if (!bin->image || !gelf_getehdr(bin->elf, &header))
		return "is not an ELF file; name a program or a library";
	if (header.e_type == ET_REL)
		bin->module_name = read_module_name(bin->elf);
	if (header.e_type != ET_EXEC && header.e_type != ET_DYN && !bin->module_name)
		return "is not linked; name the program or library that it is part of";
	if (header.e_ident[EI_DATA] != ELFDATA2LSB)
		return "is big-endian, which is not supported";
	if (elf_find_section(bin->elf, ".text", &text) && text.sh_type == SHT_NOBITS)
		return "holds only debug information; name the binary that it describes";

	bin->machine = header.e_machine;
	bin->address_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	bin->relocatable = header.e_type == ET_DYN;
	bin->has_thumb_bit = header.e_machine == EM_ARM;
	bin->entry = bin->has_thumb_bit ? header.e_entry & ~1ULL : header.e_entry;
	return bin->module_name ? NULL : read_segments(bin);
}

static char *read_build_id(Elf *elf)
{
	const void *bytes;
	ssize_t length = dwelf_elf_gnu_build_id(elf, &bytes);
	char *text;

	if (length <= 0)
		return NULL;
	text = xcalloc(2 * length + 1, 1);
	for (ssize_t i = 0; i < length; i++)
		snprintf(text + 2 * i, 3, "%02x", ((const u8 *)bytes)[i]);
	return text;
}

bool binary_is_loadable(int fd)
{
	struct binary bin = { .fd = fd };
	bool loadable = !read_headers(&bin) && !bin.module_name;

	free(bin.module_name);
	unmap_image(&bin);
	free(bin.segments.items);
	return loadable;
}

struct binary *binary_open_fd(int fd, const char *root, const char *path)
{
	struct binary *bin = xcalloc(1, sizeof(*bin));
	const char *error;
	GElf_Shdr rseq;

	bin->fd = fd;
	bin->debug_fd = -1;
	input_add(fd, path);
	error = read_headers(bin);
	if (error) {
		binary_close(bin);
		die("%s %s", path, error);
	}
	bin->path = xstrdup(path);
	bin->root = xstrdup(root ?: "");
	bin->build_id = read_build_id(bin->elf);
	if (bin->module_name)
		binary_link_module(bin);
	bin->go = elf_find_section(bin->elf, ".note.go.buildid", NULL) ||
		  elf_find_section(bin->elf, ".go.buildinfo", NULL);
	if (elf_find_section(bin->elf, "__rseq_cs", &rseq))
		bin->rseq_table = (struct range){ rseq.sh_addr, rseq.sh_addr + rseq.sh_size };
	return bin;
}

struct binary *binary_try_open(const char *root, const char *path)
{
	int fd = open_in_root(root, path);

	if (fd >= 0 && binary_is_loadable(fd))
		return binary_open_fd(fd, root, path);
	if (fd >= 0)
		close(fd);
	return NULL;
}

struct binary *binary_open(const char *root, const char *path)
{
	int fd = open_in_root(root, path);

	if (fd < 0)
		die_errno("cannot open %s%s", root ?: "", path);
	return binary_open_fd(fd, root, path);
}

static void free_functions(struct binary *bin)
{
	vec_for_each(slot, &bin->functions) {
		if (slot->function->anonymous)
			free((char *)slot->function->name);
		free(slot->function->ranges.items);
		free(slot->function);
	}
	table_free(&bin->functions);
}

void binary_close(struct binary *bin)
{
	if (bin->free_units)
		bin->free_units(bin);
	free_functions(bin);
	symbols_free(bin);
	dwfl_end(bin->dwfl);
	unmap_image(bin);
	close(bin->fd);
	if (bin->debug_fd >= 0)
		close(bin->debug_fd);
	table_free(&bin->imports);
	free(bin->fdes.items);
	free(bin->segments.items);
	free(bin->debug_path);
	free(bin->debug_candidate);
	free(bin->debug_error);
	free(bin->build_id);
	free(bin->module_name);
	free(bin->root);
	free(bin->path);
	free(bin);
}

bool binary_is_modified(const struct binary *bin)
{
	return input_is_modified(bin->fd) || input_is_modified(bin->debug_fd);
}

const GElf_Phdr *binary_find_segment(const struct binary *bin, u32 type)
{
	return vec_find(segment, &bin->segments, segment->p_type == type);
}

static const GElf_Phdr *find_load_segment(const struct binary *bin, u64 address)
{
	return vec_find(segment, &bin->segments,
			segment->p_type == PT_LOAD &&
				address - segment->p_vaddr < segment->p_filesz);
}

bool binary_is_code(const struct binary *bin, u64 address)
{
	const GElf_Phdr *segment = find_load_segment(bin, address);

	return segment && (segment->p_flags & PF_X);
}

bool binary_address_to_offset(const struct binary *bin, u64 address, u64 *offset)
{
	const GElf_Phdr *segment = find_load_segment(bin, address);

	if (segment)
		*offset = address - segment->p_vaddr + segment->p_offset;
	return segment;
}

bool binary_offset_to_address(const struct binary *bin, u64 offset, u64 *address)
{
	vec_for_each(segment, &bin->segments) {
		if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

const u8 *binary_get_bytes(const struct binary *bin, u64 address, size_t *length)
{
	const GElf_Phdr *segment = find_load_segment(bin, address);

	if (!segment)
		return NULL;
	*length = segment->p_filesz - (address - segment->p_vaddr);
	return bin->image + segment->p_offset + (address - segment->p_vaddr);
}

void binary_release_pages(const struct binary *bin, u64 address, u64 *released_address)
{
	*released_address = *released_address ?: address;
	/* Only the image of a module is written to. */
	if (address - *released_address < MAX_RESIDENT_CODE || bin->module_name)
		return;
	*released_address = address;
	madvise((void *)bin->image, bin->image_size, MADV_DONTNEED);
}

/* Sets @value from the RELA relocation at @address in @section, if there is one. */
static bool read_relocated_value(Elf *elf, Elf_Scn *section, const GElf_Shdr *header, u64 address,
				 u64 *value)
{
	Elf_Data *symbols = elf_getdata(elf_getscn(elf, header->sh_link), NULL);
	Elf_Data *relocations = elf_getdata(section, NULL);
	GElf_Rela rela;

	for (int i = 0; gelf_getrela(relocations, i, &rela); i++) {
		GElf_Sym symbol = {};

		if (rela.r_offset != address)
			continue;
		gelf_getsym(symbols, GELF_R_SYM(rela.r_info), &symbol);
		*value = symbol.st_value + rela.r_addend;
		return true;
	}
	return false;
}

bool binary_read_pointer(const struct binary *bin, u64 address, u64 *value)
{
	size_t length;
	const u8 *bytes = binary_get_bytes(bin, address, &length);
	GElf_Shdr header;

	if (!bytes || length < bin->address_size)
		return false;
	*value = 0;
	memcpy(value, bytes, bin->address_size);
	for (Elf_Scn *section = NULL; !*value && (section = elf_nextscn(bin->elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    (header.sh_flags & SHF_ALLOC) &&
		    read_relocated_value(bin->elf, section, &header, address, value))
			break;
	return true;
}

bool ranges_contain(const range_vec *ranges, u64 address)
{
	return vec_find(range, ranges, address >= range->start && address < range->end);
}
