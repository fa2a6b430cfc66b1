// SPDX-License-Identifier: GPL-2.0
/*
 * A lookup predicts the layout from the opcode bytes, then compares all bytes but the displacement.
 * Both tables are direct-mapped, and a collision in either causes only a miss.
 */
#include <endian.h>

#include "host/arch/decode_cache.h"

#define LAYOUT_BITS 15
#define ENTRY_BITS 14
/* A smaller job would spend more on page faults in the tables than it saves. */
#define MIN_MISSES 2000
#define KEY_SIZE 16
#define GOLDEN_RATIO_32 0x61c88647U
#define GOLDEN_RATIO_64 0x61c8864680b583ebULL

/* The bytes of an instruction without its displacement.  The last holds the length and a flag. */
struct insn_key {
	u64 words[KEY_SIZE / sizeof(u64)];
};

struct cache_entry {
	struct insn_key key;
	struct insn insn;
	struct insn_layout layout;
};

static struct decode_cache {
	struct insn_layout layouts[1 << LAYOUT_BITS]; /* by the hash of the opcode bytes */
	struct cache_entry entries[1 << ENTRY_BITS];
} *cache;

static struct insn_layout *get_next_layout(u32 *hash, u8 byte)
{
	*hash = (*hash + byte + 1) * GOLDEN_RATIO_32;
	return &cache->layouts[*hash >> (32 - LAYOUT_BITS)];
}

static inline s64 get_displacement(const u8 *code, struct insn_layout layout)
{
	u32 word;

	if (layout.displacement_size < sizeof(word))
		return layout.displacement_size ? (int8_t)code[layout.displacement_offset] : 0;
	memcpy(&word, code + layout.displacement_offset, sizeof(word));
	return (s32)le32toh(word);
}

/* Returns word @index of a key whose first @length bytes are all ones. */
static inline u64 get_mask(unsigned int length, size_t index)
{
	static const u8 masks[2 * KEY_SIZE] = { [0 ... KEY_SIZE - 1] = 0xff };
	u64 mask;

	memcpy(&mask, masks + KEY_SIZE - length + index * sizeof(mask), sizeof(mask));
	return mask;
}

/* @code has KEY_SIZE bytes. */
static inline struct insn_key make_key(const u8 *code, struct insn_layout layout)
{
	unsigned int start = layout.displacement_offset, end = start + layout.displacement_size;
	struct insn_key key;

	memcpy(&key, code, sizeof(key));
	for (size_t i = 0; i < ARRAY_SIZE(key.words); i++)
		key.words[i] &= get_mask(layout.length, i) ^ get_mask(end, i) ^ get_mask(start, i);
	key.words[1] |= htole64((u64)(2 * layout.length + !get_displacement(code, layout)) << 56);
	return key;
}

static struct cache_entry *get_entry(struct insn_key key)
{
	u64 hash = (key.words[0] ^ (key.words[0] >> 29) ^ key.words[1] ^ (key.words[1] >> 45)) *
		   GOLDEN_RATIO_64;

	return &cache->entries[hash >> (64 - ENTRY_BITS)];
}

static inline void relocate_insn(struct insn *insn, const u8 *code, struct insn_layout layout,
				 u64 address)
{
	u64 end = address + layout.length, displacement = get_displacement(code, layout);

	insn->address = address;
	if (layout.is_branch)
		insn->target = end + displacement;
	else if (layout.displacement_size)
		insn->operand.offset = displacement + (insn->operand.pc_relative ? end : 0);
}

bool decode_cache_find(struct insn *insn, const u8 *code, size_t size, u64 address)
{
	struct insn_layout layout = {};
	const struct cache_entry *entry;
	u8 padded[KEY_SIZE] = {};
	struct insn_key key;
	u32 hash = 0;

	if (!cache)
		return false;
	if (size < KEY_SIZE)
		code = memcpy(padded, code, size);
	for (size_t i = 0; i < KEY_SIZE && !layout.length; i++)
		layout = *get_next_layout(&hash, code[i]);
	if (!layout.length || layout.length > size)
		return false;
	key = make_key(code, layout);
	entry = get_entry(key);
	if (memcmp(&entry->key, &key, sizeof(key)) ||
	    memcmp(&entry->layout, &layout, sizeof(layout)))
		return false;
	*insn = entry->insn;
	relocate_insn(insn, code, layout, address);
	return true;
}

void decode_cache_add(const struct insn *insn, const u8 *code, struct insn_layout layout)
{
	static unsigned int miss_count;
	struct insn relocated = *insn;
	u8 padded[KEY_SIZE] = {};
	struct insn_key key;
	u32 hash = 0;

	if (!cache && ++miss_count < MIN_MISSES)
		return;
	cache = cache ?: xcalloc(1, sizeof(*cache));
	/* The decoder may scale or drop a displacement. */
	relocate_insn(&relocated, code, layout, insn->address);
	if (relocated.target != insn->target || relocated.operand.offset != insn->operand.offset ||
	    (insn->target && !layout.is_branch))
		return;

	for (size_t i = 0; i < layout.opcode_length; i++)
		*get_next_layout(&hash, code[i]) = i + 1 < layout.opcode_length ?
							   (struct insn_layout){} :
							   layout;
	key = make_key(memcpy(padded, code, layout.length), layout);
	*get_entry(key) = (struct cache_entry){ key, *insn, layout };
}
