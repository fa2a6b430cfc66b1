/* SPDX-License-Identifier: GPL-2.0 */
/* The decoded form of an A32 instruction. */
#ifndef PROBESTAT_ARCH_ARM_INSN_H
#define PROBESTAT_ARCH_ARM_INSN_H

#include <linux/ptrace.h>
#include <linux/types.h>

/**
 * struct ps_operation - an A32 instruction
 * @code: its encoding
 * @kind: enum a32_kind
 */
struct ps_operation {
	u32 code;
	u8 kind;
};

#include "arch/generic/insn.h"

#endif
