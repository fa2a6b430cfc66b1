// SPDX-License-Identifier: GPL-2.0
/* The cache of x86-64 instructions against the decoder. */
#include "host/arch/decode_cache.h"
#include "tap.h"

#define MAX_LENGTH 15
#define VARIANT_COUNT 4

struct tally {
	unsigned int hits;
	unsigned int differences;
};

static void compare_decoders(struct tally *tally, const u8 *code, size_t size, u64 address)
{
	struct insn cached, expected;
	bool is_hit = decode_cache_find(&cached, code, size, address);
	bool is_valid = x86_64_decode_uncached(&expected, code, size, address);

	/* The operand ends in padding, and nothing else has any. */
	tally->hits += is_hit;
	tally->differences +=
		is_hit && (!is_valid ||
			   memcmp(&cached, &expected, offsetof(struct insn, operand.pc_relative)) ||
			   cached.operand.pc_relative != expected.operand.pc_relative ||
			   memcmp(&cached.immediate, &expected.immediate,
				  sizeof(cached) - offsetof(struct insn, immediate)));
}

/* Decodes @code with other bytes from each offset on, at other addresses, and truncated. */
static void compare_variants(struct tally *tally, const u8 *code)
{
	static const u8 fills[VARIANT_COUNT] = { 0x01, 0x00, 0xff, 0x80 };
	u8 variant[MAX_LENGTH + 1] = {};
	struct insn insn;

	if (!x86_64_decode_uncached(&insn, code, MAX_LENGTH, 0x1000))
		return;
	for (size_t offset = 1; offset < insn.length; offset++) {
		for (size_t i = 0; i < VARIANT_COUNT; i++) {
			memcpy(variant, code, insn.length);
			memset(variant + offset, fills[i], i % 2 ? insn.length - offset : 1);
			compare_decoders(tally, variant, sizeof(variant), random());
		}
	}
	compare_decoders(tally, code, insn.length, 0xffffffff81000000);
	compare_decoders(tally, code, insn.length - 1, 0x2000);
}

int main(void)
{
	static const char *const prefixes[] = {
		"", "\x48", "\x66", "\x67", "\x0f", "\xc5\xf9", "\x48\x0f", "\x62\xf1\x7c\x48"
	};
	/* No memory, a register, rip-relative, SIB, and with 8 and 32 bits of displacement. */
	static const u8 modrms[] = { 0xc0, 0x00, 0x05, 0x15, 0x04, 0x40, 0x44, 0x7d, 0x80, 0xa4 };
	struct tally tally = {};
	u8 code[MAX_LENGTH];

	for (size_t prefix = 0; prefix < ARRAY_SIZE(prefixes); prefix++) {
		for (size_t i = 0; i < 256 * ARRAY_SIZE(modrms); i++) {
			size_t length = strlen(prefixes[prefix]);

			for (size_t j = 0; j < sizeof(code); j++)
				code[j] = random();
			memcpy(code, prefixes[prefix], length);
			code[length] = i / ARRAY_SIZE(modrms);
			code[length + 1] = modrms[i % ARRAY_SIZE(modrms)];
			compare_variants(&tally, code);
		}
	}
	check(tally.hits > 30000, "the decode cache has variants of instructions that it has seen");
	is(tally.differences, 0, "each cached instruction equals the decoder's");
	return finish();
}
