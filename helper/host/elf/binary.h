/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A program, library or kernel image, with its symbols and debug information, which may be in a
 * separate file.  Addresses are link-time virtual addresses, without Arm's Thumb bit.  Tables are
 * built on first use, and pointers into them stay valid until binary_close().
 */
#pragma once

#include <elfutils/libdwfl.h>
#include <gelf.h>

#include "lib/hash_table.h"

struct range {
	u64 start;
	u64 end; /* exclusive */
};

typedef VEC(struct range) range_vec;
typedef VEC(Dwarf_Die) die_vec;

/* A function without a symbol is named with this prefix and its address in hex. */
#define ANONYMOUS_PREFIX "sub_"

struct function {
	const char *name; /* as in the symbol table */
	u64 entry;
	range_vec ranges; /* the one that starts at @entry, then any .cold parts */
	bool thumb;
	bool go;
	bool piece; /* GCC's NAME.part.N: the outlined remainder of a partially inlined function */
	bool anonymous; /* known only from unwind data, so it may be another's .cold part */
	bool unsized; /* its size is unknown, so it extends to the next function or object */
};

struct function_entry {
	u64 key;
	struct function *function;
};

struct symbol {
	u64 address; /* for STT_TLS, the offset in the file's TLS block */
	u64 size;
	const char *name; /* without a version */
	const char *version; /* or NULL */
	const char *source; /* the file that a local symbol is from, or NULL */
	u32 table_index; /* its position in the ELF symbol table */
	u8 type; /* STT_* */
	bool global;
	bool code; /* a function, an IFUNC resolver or a global label in code */
	bool thumb;
	bool old_version; /* @version is not the default version */
	struct symbol *parent; /* for a .cold part, the function that it was split from */
	struct symbol *next_part; /* links a function and its .cold parts */
	struct symbol *hash_next;
	u64 max_end; /* the highest end address of this symbol and all that precede it */
};

/* A frame description entry of .eh_frame.  It covers a function, or one part of a function. */
struct fde {
	u64 start;
	u64 end;
	u64 lsda; /* the address of its exception table, or 0 */
	u64 previous; /* the start address of the preceding entry in .eh_frame, or 0 */
	u64 same_rules; /* an address that has the call frame rules of @start; often shared */
};

struct import {
	u64 key; /* the address of a GOT slot */
	const char *name;
};

typedef VEC(struct symbol) symbol_vec;
typedef VEC(struct fde) fde_vec;

struct binary {
	char *path; /* in the target's mount namespace */
	char *root; /* the path of the target's root directory, or "" if it is the helper's own */
	int fd;
	Elf *elf;
	u32 machine; /* EM_* */
	u32 address_size; /* in bytes */
	bool relocatable; /* PIE or a library */
	bool has_thumb_bit; /* bit 0 of st_value and e_entry marks Thumb code */
	bool go; /* built by the Go toolchain */
	bool kernel; /* a vmlinux or a module, named with -k */
	bool is_offline; /* of a kernel: it need not be the one that runs here */
	char *module_name; /* of a kernel module, or NULL */
	u64 entry;
	char *build_id; /* in hex, or NULL */
	VEC(GElf_Phdr) segments; /* all program headers */
	struct range rseq_table; /* the section __rseq_cs, or empty */

	char *debug_error; /* why existing debug information is unusable, with a hint; or NULL */

	/* The rest is private to elf/ and dwarf/. */
	const u8 *image;
	size_t image_size;
	Dwfl *dwfl;
	Dwfl_Module *module;
	Dwfl_Callbacks callbacks;
	int debug_fd; /* the separate debug file, or -1 */
	char *debug_path;
	char *debug_candidate;
	bool dwarf_loaded;
	Dwarf *dwarf;
	struct symbol_table *symbols;
	fde_vec fdes;
	bool fdes_loaded;
	TABLE(struct import) imports;
	bool imports_loaded;
	TABLE(struct function_entry) functions;
	struct unit_table *units;
	void (*free_units)(struct binary *bin); /* set with @units */
};

bool ranges_contain(const range_vec *ranges, u64 address);

/* Opens @path for reading as if @root, which may be NULL, were "/".  Returns -1 with errno. */
int open_in_root(const char *root, const char *path);
/* Opens @path under @root, which may be NULL.  Dies unless it is a program or a library. */
struct binary *binary_open(const char *root, const char *path);
/* Like binary_open(), for an open file.  Takes ownership of @fd. */
struct binary *binary_open_fd(int fd, const char *root, const char *path);
/* Like binary_open(), but returns NULL instead of calling die(). */
struct binary *binary_try_open(const char *root, const char *path);
void binary_close(struct binary *bin);
/* Whether binary_open_fd() would accept @fd. */
bool binary_is_loadable(int fd);
/* Whether the file or its debug file was written after it was opened.  Its data is then invalid. */
bool binary_is_modified(const struct binary *bin);

/* The bytes at @address, or NULL.  Sets @length to the number that remain in the segment. */
const u8 *binary_get_bytes(const struct binary *bin, u64 address, size_t *length);
/*
 * For a scan in the order of addresses that has reached @address: unmaps the pages that were read,
 * if it is far from *@released_address, which it then updates.  Pointers stay valid.
 */
void binary_release_pages(const struct binary *bin, u64 address, u64 *released_address);
/* Reads the pointer at @address, relocated for load address 0. */
bool binary_read_pointer(const struct binary *bin, u64 address, u64 *value);
bool binary_is_code(const struct binary *bin, u64 address);
/* These return false outside the file-backed part of the PT_LOAD segments. */
bool binary_address_to_offset(const struct binary *bin, u64 address, u64 *offset);
bool binary_offset_to_address(const struct binary *bin, u64 offset, u64 *address);
/* The section called @name, or NULL.  Fills @header unless it is NULL. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* The name of the section that contains @address, or NULL.  @header may be NULL. */
const char *binary_find_section(const struct binary *bin, u64 address, GElf_Shdr *header);
const GElf_Phdr *binary_find_segment(const struct binary *bin, u32 type);
