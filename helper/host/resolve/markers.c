// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "host/elf/cursor.h"
#include "host/resolve/markers.h"

#define NT_STAPSDT 3

char *marker_format_label(const struct marker *marker)
{
	return xasprintf("%%sdt_%s:%s", marker->provider, marker->name);
}

static int compare_names(const struct marker *a, const struct marker *b)
{
	return strcmp(a->provider, b->provider) ?: strcmp(a->name, b->name);
}

bool markers_share_name(const struct marker *a, const struct marker *b)
{
	return !compare_names(a, b);
}

static int compare_markers(const void *left, const void *right)
{
	const struct marker *a = left, *b = right;

	return compare_names(a, b) ?: compare_u64(a->address, b->address);
}

static bool read_marker(struct binary *bin, struct cursor *note, struct marker *marker)
{
	GElf_Shdr section;
	u64 base, shift = 0;

	marker->address = cursor_read_fixed(note, bin->address_size);
	base = cursor_read_fixed(note, bin->address_size);
	marker->semaphore = cursor_read_fixed(note, bin->address_size);
	marker->provider = cursor_read_string(note);
	marker->name = cursor_read_string(note);
	marker->arguments = cursor_read_string(note);

	/* A tool that moves the code after linking leaves the notes as they were. */
	if (base && elf_find_section(bin->elf, ".stapsdt.base", &section))
		shift = section.sh_addr - base;
	marker->address += shift;
	marker->semaphore += marker->semaphore ? shift : 0;
	return !note->failed && binary_is_code(bin, marker->address);
}

marker_vec markers_find(struct binary *bin, const char *provider, const char *name)
{
	Elf_Data *data = elf_getdata(elf_find_section(bin->elf, ".note.stapsdt", NULL), NULL);
	size_t offset = 0, name_offset, start;
	marker_vec markers = {};
	GElf_Nhdr header;

	while (data && (offset = gelf_getnote(data, offset, &header, &name_offset, &start))) {
		struct cursor note = { .position = (u8 *)data->d_buf + start,
				       .remaining = header.n_descsz };
		struct marker marker;

		if (header.n_type == NT_STAPSDT && read_marker(bin, &note, &marker) &&
		    !fnmatch(provider, marker.provider, 0) && !fnmatch(name, marker.name, 0))
			*vec_add(&markers) = marker;
	}
	vec_sort(&markers, compare_markers);
	return markers;
}
