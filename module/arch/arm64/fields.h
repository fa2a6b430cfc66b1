/* SPDX-License-Identifier: GPL-2.0 */
/* A64 instruction kinds and bit field helpers, shared by the decoder and the emulator. */
#ifndef PROBESTAT_ARCH_ARM64_FIELDS_H
#define PROBESTAT_ARCH_ARM64_FIELDS_H

#include <linux/bitops.h>

enum a64_kind {
	A64_OTHER,
	A64_REFUSED,
	/* The kernel emulates these. */
	A64_ADR,
	A64_B,
	A64_BR,
	A64_B_COND,
	A64_CBZ,
	A64_TBZ,
	/* ps_insn_emulate() supports these, and depends on their order. */
	A64_NOP,
	A64_PAC,
	A64_ADD_IMMEDIATE,
	A64_ADD_SHIFTED,
	A64_ADD_EXTENDED,
	A64_LOGIC_IMMEDIATE,
	A64_LOGIC_SHIFTED,
	A64_MOVE_WIDE,
	A64_SINGLE,
	A64_PAIR,
};

enum a64_indexing {
	A64_OFFSET,
	A64_POST_INDEX,
	A64_PRE_INDEX = 3,
};

static inline u32 get_field(u32 code, unsigned int low, unsigned int bits)
{
	return (code >> low) & (BIT(bits) - 1);
}

static inline unsigned int get_width(u32 code)
{
	return code & BIT(31) ? 64 : 32;
}

static inline u64 rotate_right(u64 value, unsigned int by, unsigned int width)
{
	return (value >> by | value << (-by & (width - 1))) & GENMASK_ULL(width - 1, 0);
}

#endif
