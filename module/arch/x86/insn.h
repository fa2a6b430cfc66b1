/* SPDX-License-Identifier: GPL-2.0 */
/* The decoded form of an x86-64 instruction. */
#ifndef PROBESTAT_ARCH_X86_INSN_H
#define PROBESTAT_ARCH_X86_INSN_H

#include <linux/ptrace.h>
#include <linux/types.h>

enum x86_kind {
	X86_OTHER,
	X86_NOP,
	X86_RET,
	X86_PUSH,
	X86_POP,
	X86_LEA,
	X86_RESERVE, /* sub $constant, %rsp */
	X86_RELATIVE,
	/* From here on, the source operand is a register, an immediate or memory. */
	X86_JUMP,
	X86_MOV,
	/* From here on, the instruction also sets the arithmetic flags. */
	X86_ADD,
	X86_OR,
	X86_AND,
	X86_SUB,
	X86_XOR,
};

/* Operands that are not registers.  The values exceed every offset in struct pt_regs. */
enum x86_operand {
	X86_NONE = 0xfd,
	X86_IMMEDIATE,
	X86_MEMORY,
};

#define X86_REG(name) offsetof(struct pt_regs, name)

/**
 * struct ps_operation - an x86-64 instruction
 * @kind: enum x86_kind
 * @length: of the instruction, in bytes
 * @size: of the destination, in bytes
 * @source_size: of the source; smaller than @size for movzx and movsx
 * @condition: the opcode of a conditional branch, in its one-byte form
 * @is_signed: the move sign-extends
 * @flags_only: the result is discarded, as by cmp and test
 * @in_fs: the memory operand has an %fs prefix
 * @to: the destination: a register's offset in struct pt_regs, or enum x86_operand
 * @from: the source, encoded as @to is
 * @base: the offset of the memory operand's base register, or X86_NONE
 * @index: the offset of its index register, or X86_NONE
 * @shift: log2 of the scale of @index
 * @displacement: of the memory operand
 * @immediate: an immediate operand or a branch displacement
 */
struct ps_operation {
	u8 kind;
	u8 length;
	u8 size;
	u8 source_size;
	u8 condition;
	bool is_signed;
	bool flags_only;
	bool in_fs;
	u8 to;
	u8 from;
	u8 base;
	u8 index;
	u8 shift;
	s32 displacement;
	s64 immediate;
};

/* Some kernels also take a jump to the next instruction, or an lea of a register to itself. */
static inline bool ps_is_rewritten_nop(const struct ps_operation *op)
{
	if (op->length != 5)
		return false;
	if (op->kind == X86_LEA)
		return op->base == op->to && op->index == X86_NONE && !op->displacement;
	return op->kind == X86_NOP ||
	       (op->kind == X86_RELATIVE && op->condition == 0xe9 && !op->immediate);
}

#include "arch/generic/insn.h"

#endif
