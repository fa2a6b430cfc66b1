/* SPDX-License-Identifier: GPL-2.0 */
/* The decoded form of an A64 instruction. */
#ifndef PROBESTAT_ARCH_ARM64_INSN_H
#define PROBESTAT_ARCH_ARM64_INSN_H

#include <linux/bits.h>
#include <linux/ptrace.h>
#include <linux/types.h>

/* The bit of ps_operation.faulting_btypes for @pstate. */
#define BTYPE_BIT(pstate) BIT(((pstate) & PSR_BTYPE_MASK) >> PSR_BTYPE_SHIFT)

/**
 * struct ps_operation - an A64 instruction
 * @code: its encoding, from which the emulator extracts the register fields
 * @kind: enum a64_kind
 * @size: the bytes that a load or store transfers for each register
 * @indexing: enum a64_indexing
 * @faulting_btypes: bit n is set if it faults in a guarded page when PSTATE.BTYPE is n
 * @next_btype: PSTATE.BTYPE after it, in the position of PSR_BTYPE_MASK
 * @immediate: an immediate operand, a memory offset or a branch displacement
 */
struct ps_operation {
	u32 code;
	u8 kind;
	u8 size;
	u8 indexing;
	u8 faulting_btypes;
	u16 next_btype;
	s64 immediate;
};

#include "arch/generic/insn.h"

#endif
