/* SPDX-License-Identifier: GPL-2.0 */
/* A bounds-checked reader of little-endian binary data, such as unwind tables and notes. */
#pragma once

#include "host/elf/binary.h"

/* A read past the end returns 0 and sets @failed, which is never cleared. */
struct cursor {
	const u8 *position;
	size_t remaining;
	u64 address; /* of @position */
	u32 address_size;
	bool failed;
};

/* A cursor from @address to the end of its segment. */
struct cursor cursor_init(const struct binary *bin, u64 address);
/* A cursor over the section @name.  It has @failed set if @elf has no such section. */
struct cursor cursor_from_section(Elf *elf, const char *name);
/* A copy of @cursor, advanced by @offset bytes.  It has @failed set if no byte remains. */
struct cursor cursor_at_offset(struct cursor cursor, u64 offset);
/* Reads an unsigned integer of @size bytes, from 1 to 8. */
u64 cursor_read_fixed(struct cursor *cursor, size_t size);
u64 cursor_read_uleb(struct cursor *cursor);
/* Reads an absolute or pc-relative DW_EH_PE_* pointer.  Ignores DW_EH_PE_indirect. */
u64 cursor_read_encoded(struct cursor *cursor, u8 encoding);
/* Reads a NUL-terminated string.  Returns "" on failure. */
const char *cursor_read_string(struct cursor *cursor);
