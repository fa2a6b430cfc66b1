// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>

#include "host/elf/cursor.h"

struct cursor cursor_init(const struct binary *bin, u64 address)
{
	struct cursor cursor = { .address = address, .address_size = bin->address_size };

	cursor.position = binary_get_bytes(bin, address, &cursor.remaining);
	return cursor;
}

static const u8 *consume_bytes(struct cursor *cursor, size_t size)
{
	const u8 *bytes = cursor->position;

	if (cursor->failed || size > cursor->remaining) {
		cursor->failed = true;
		return NULL;
	}
	cursor->position += size;
	cursor->address += size;
	cursor->remaining -= size;
	return bytes;
}

struct cursor cursor_from_section(Elf *elf, const char *name)
{
	Elf_Data *data = elf_getdata(elf_find_section(elf, name, NULL), NULL);

	if (!data || !data->d_buf)
		return (struct cursor){ .failed = true };
	return (struct cursor){ .position = data->d_buf, .remaining = data->d_size };
}

struct cursor cursor_at_offset(struct cursor cursor, u64 offset)
{
	cursor.failed |= offset >= cursor.remaining;
	consume_bytes(&cursor, offset);
	return cursor;
}

u64 cursor_read_fixed(struct cursor *cursor, size_t size)
{
	const u8 *bytes = consume_bytes(cursor, size);
	u64 value = 0;

	if (bytes)
		memcpy(&value, bytes, size);
	return value;
}

static u64 read_leb(struct cursor *cursor, bool is_signed)
{
	u64 value = 0, shift = 0, byte;

	do {
		byte = cursor_read_fixed(cursor, 1);
		if (shift < 64)
			value |= (byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80);
	if (is_signed && (byte & 0x40) && shift < 64)
		value |= ~0ULL << shift;
	return value;
}

u64 cursor_read_uleb(struct cursor *cursor)
{
	return read_leb(cursor, false);
}

static u64 read_format(struct cursor *cursor, u8 format)
{
	switch (format) {
	case DW_EH_PE_absptr:
		return cursor_read_fixed(cursor, cursor->address_size);
	case DW_EH_PE_uleb128:
	case DW_EH_PE_sleb128:
		return read_leb(cursor, format == DW_EH_PE_sleb128);
	case DW_EH_PE_udata2:
		return cursor_read_fixed(cursor, 2);
	case DW_EH_PE_sdata2:
		return (int16_t)cursor_read_fixed(cursor, 2);
	case DW_EH_PE_udata4:
		return cursor_read_fixed(cursor, 4);
	case DW_EH_PE_sdata4:
		return (s32)cursor_read_fixed(cursor, 4);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return cursor_read_fixed(cursor, 8);
	default:
		cursor->failed = true;
		return 0;
	}
}

u64 cursor_read_encoded(struct cursor *cursor, u8 encoding)
{
	u64 field_address = cursor->address, value;

	if (encoding == DW_EH_PE_omit)
		return 0;
	value = read_format(cursor, encoding & 0x0f);
	if ((encoding & 0x70) == DW_EH_PE_pcrel)
		return value ? value + field_address : 0;
	if (encoding & 0x70)
		cursor->failed = true;
	return value;
}

const char *cursor_read_string(struct cursor *cursor)
{
	const char *text = (const char *)cursor->position;
	size_t length = cursor->remaining ? strnlen(text, cursor->remaining) : 0;

	return (const char *)consume_bytes(cursor, length + 1) ?: "";
}
