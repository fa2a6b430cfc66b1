/* SPDX-License-Identifier: GPL-2.0 */
/* A general hash for data in memory.  Its results must not be stored in files. */
#pragma once

#include "lib/types.h"

/* Mixes @length bytes at @data into @hash. */
static inline u64 hash_bytes(u64 hash, const void *data, size_t length)
{
	for (size_t i = 0; i < length; i += sizeof(u64)) {
		u64 word = 0;

		if (length - i >= sizeof(word))
			memcpy(&word, (const char *)data + i, sizeof(word));
		else
			memcpy(&word, (const char *)data + i, length - i);
		hash = (hash + word + 1) * 0xff51afd7ed558ccd;
		hash ^= hash >> 32;
	}
	return hash;
}

/* Mixes @text, which may be NULL, into @hash. */
static inline u64 hash_string(u64 hash, const char *text)
{
	return hash_bytes(hash, text ?: "", strlen(text ?: "") + 1);
}
