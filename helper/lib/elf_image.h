/* SPDX-License-Identifier: GPL-2.0 */
/* Reads an ELF file's program headers and build-id, without libelf or section headers. */
#pragma once

#include <elf.h>

#include "lib/util.h"

#define MAX_BUILD_ID 64

struct elf_image {
	int fd; /* owned by the caller */
	bool is_64bit;
	u32 machine;
	u32 nr_segments;
	u32 segment_size;
	u64 segments; /* file offset of the program headers */
};

struct build_id {
	char hex[2 * MAX_BUILD_ID + 1]; /* empty if there is none */
};

/*
 * The functions that return bool return false if the file is not ELF, is truncated or cannot be
 * read.
 */
bool image_open(struct elf_image *image, int fd);
bool image_read(const struct elf_image *image, void *to, size_t size, u64 offset);
bool image_read_segment(const struct elf_image *image, u32 index, Elf64_Phdr *segment);
struct build_id image_read_build_id(const struct elf_image *image);
/* That of the loaded module @module, or of the running kernel if that is NULL. */
struct build_id read_kernel_build_id(const char *module);
