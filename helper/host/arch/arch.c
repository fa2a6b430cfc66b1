// SPDX-License-Identifier: GPL-2.0
/* The list of supported architectures, and the code that their decoders share. */
#include <ctype.h>
#include <endian.h>

#include "host/arch/arch.h"

void insn_init(struct insn *insn, u64 address, u8 length)
{
	*insn = (struct insn){
		.address = address,
		.length = length,
		.operand = { .base = NO_REG, .index = NO_REG },
		.dst = NO_REG,
		.moved = { NO_REG, NO_REG },
	};
}

bool decode_word(struct insn *insn, const u8 *code, size_t size, u64 address,
		 const struct encoding *table)
{
	u32 word;

	if (size < sizeof(word) || address % sizeof(word))
		return false;
	memcpy(&word, code, sizeof(word));
	word = le32toh(word);
	while ((word & table->mask) != table->value)
		table++;

	insn_init(insn, address, sizeof(word));
	insn->probe = table->probe;
	insn->flags = table->flags;
	if (table->decode)
		table->decode(insn, word);
	return insn->length;
}

void decode_unknown(struct insn *insn, u32)
{
	insn->length = 0;
}

void decode_trap(struct insn *insn, u32)
{
	insn->branch = BRANCH_TRAP;
}

u8 parse_register_number(const char *name, char prefix, u8 limit, const char *const *aliases,
			 u8 first_alias)
{
	unsigned long number;
	char *end;

	for (u8 i = 0; aliases[i]; i++)
		if (!strcmp(name, aliases[i]))
			return first_alias + i;
	if (name[0] != prefix || !isdigit((u8)name[1]))
		return NO_REG;
	number = strtoul(name + 1, &end, 10);
	return !*end && number < limit ? number : NO_REG;
}

size_t guess_word_call_size(const u8 *, size_t, u64 address)
{
	return address % sizeof(u32) ? 0 : sizeof(u32);
}

const struct arch *arch_find(u32 machine)
{
	static const struct arch *const arches[] = { &arch_x86_64, &arch_arm64, &arch_arm };

	for (size_t i = 0; i < ARRAY_SIZE(arches); i++)
		if (arches[i]->machine == machine)
			return arches[i];
	return NULL;
}
