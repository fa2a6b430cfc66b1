/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cache of decoded variable-length instructions.  Most instructions of a program differ from an
 * earlier one only in their address and displacement, so the key leaves those out.
 */
#pragma once

#include "host/arch/arch.h"

/* Where the fields of an instruction are, in bytes. */
struct insn_layout {
	u16 length : 4; /* at most 15 */
	u16 opcode_length : 4; /* of the leading bytes that determine this layout */
	u16 displacement_offset : 4;
	u16 displacement_size : 3; /* 1 or 4; or 0, to make any displacement part of the key */
	u16 is_branch : 1; /* the displacement gives insn.target, not insn.operand.offset */
};

/* As arch.decode, but returns false if the instruction is not in the cache. */
bool decode_cache_find(struct insn *insn, const u8 *code, size_t size, u64 address);
/*
 * Records that the bytes at @code decode to @insn.  Apart from the one member that it gives, @insn
 * may depend only on whether the displacement is 0.
 */
void decode_cache_add(const struct insn *insn, const u8 *code, struct insn_layout layout);

/* As arch_x86_64.decode, but never takes the result from the cache. */
bool x86_64_decode_uncached(struct insn *insn, const u8 *code, size_t size, u64 address);
