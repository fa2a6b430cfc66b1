/* SPDX-License-Identifier: GPL-2.0 */
#pragma once

#include <endian.h>

#include "lib/elf_image.h"

/*
 * Mixes @data into @hash, with the same result on every architecture.  It is not cryptographic.
 * Plan files store its results, so the algorithm must never change.
 */
static inline u64 plan_checksum_bytes(u64 hash, const void *data, size_t length)
{
	for (size_t i = 0; i < length; i += sizeof(u64)) {
		u64 word = 0;

		if (length - i >= sizeof(word))
			memcpy(&word, (const char *)data + i, sizeof(word));
		else
			memcpy(&word, (const char *)data + i, length - i);
		hash = (hash + le64toh(word) + 1) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 29;
	}
	return hash;
}

/*
 * Hashes the executable segments, which strip(1) does not change.  Returns false on a read error.
 */
bool plan_checksum_code(const struct elf_image *image, u64 *hash);
