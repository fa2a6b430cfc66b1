// SPDX-License-Identifier: GPL-2.0
#include "runtime/plan/checksum.h"

#define CHUNK_SIZE 16384

bool plan_checksum_code(const struct elf_image *image, u64 *hash)
{
	char chunk[CHUNK_SIZE];

	*hash = 0;
	for (u32 i = 0; i < image->nr_segments; i++) {
		Elf64_Phdr segment;
		u64 offset, end;

		if (!image_read_segment(image, i, &segment))
			return false;
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X))
			continue;
		/* The first segment may hold the file's headers, which strip rewrites. */
		offset = segment.p_offset ?:
				 image->segments + (u64)image->nr_segments * image->segment_size;
		end = segment.p_offset + segment.p_filesz;
		/* Sites are file offsets, so code that has moved is other code. */
		*hash += offset;
		for (; offset < end; offset += sizeof(chunk)) {
			size_t size = end - offset < sizeof(chunk) ? end - offset : sizeof(chunk);

			if (!image_read(image, chunk, size, offset))
				return false;
			*hash = plan_checksum_bytes(*hash, chunk, size);
		}
	}
	return true;
}
