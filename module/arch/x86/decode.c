// SPDX-License-Identifier: GPL-2.0
/*
 * x86-64 instructions.  The kernel's decoder is not exported, and only a few forms need decoding
 * in full: the branches, and the plain moves and arithmetic with which functions begin and end.
 *
 * The selftests also build this file on the host, to compare it with the helper's decoder.
 */
#ifdef __KERNEL__
#include <linux/bitops.h>
#endif
#include <linux/errno.h>
#include <linux/string.h>

#include "insn.h"

#define REX_B BIT(0)
#define REX_X BIT(1)
#define REX_R BIT(2)
#define REX_W BIT(3)

/* Indexed by the register's number in the instruction encoding. */
static const u8 register_offsets[] = {
	X86_REG(ax),  X86_REG(cx),  X86_REG(dx),  X86_REG(bx),	X86_REG(sp),  X86_REG(bp),
	X86_REG(si),  X86_REG(di),  X86_REG(r8),  X86_REG(r9),	X86_REG(r10), X86_REG(r11),
	X86_REG(r12), X86_REG(r13), X86_REG(r14), X86_REG(r15),
};

/**
 * struct decoder - the state of decoding one instruction
 * @bytes: the instruction, padded so that no read needs a bounds check
 * @offset: the index of the next byte
 * @rex: the REX prefix, or 0
 * @is_16bit: there is an operand-size prefix
 * @repeat: the 0xf2 or 0xf3 prefix, or 0
 * @has_unknown_prefix: there is a prefix that the emulator does not support
 */
struct decoder {
	u8 bytes[2 * PS_INSN_MAX_BYTES];
	unsigned int offset;
	u8 rex;
	bool is_16bit;
	u8 repeat;
	bool has_unknown_prefix;
};

static s64 read_signed(struct decoder *d, unsigned int size)
{
	u64 value = 0;

	memcpy(&value, d->bytes + d->offset, size);
	d->offset += size;
	return sign_extend64(value, 8 * size - 1);
}

static unsigned int get_modrm_reg(const struct decoder *d)
{
	return (d->bytes[d->offset] >> 3) & 7;
}

/* The kernel refuses the other prefixes, and misreads more than four. */
static void read_prefixes(struct decoder *d, struct ps_operation *op)
{
	for (; d->offset < 4; d->offset++) {
		u8 byte = d->bytes[d->offset];

		if (byte == 0x66)
			d->is_16bit = true;
		else if (byte == 0xf2 || byte == 0xf3)
			d->repeat = byte;
		else if (byte == 0x64)
			op->in_fs = true;
		else if (byte == 0x65 || byte == 0x67)
			d->has_unknown_prefix = true;
		else
			break;
	}
	if ((d->bytes[d->offset] & 0xf0) == 0x40)
		d->rex = d->bytes[d->offset++];
}

static u8 get_register_operand(const struct decoder *d, unsigned int number, u8 rex_bit, u8 size)
{
	/* ah, ch, dh and bh */
	if (size == 1 && !d->rex && number >= 4)
		return register_offsets[number - 4] + 1;
	return register_offsets[number + (d->rex & rex_bit ? 8 : 0)];
}

/* Consumes the ModRM byte, SIB byte and displacement, and returns the r/m operand. */
static u8 read_rm(struct decoder *d, struct ps_operation *op, u8 size)
{
	u8 modrm = d->bytes[d->offset++];
	unsigned int mod = modrm >> 6, base = modrm & 7;
	bool has_sib = base == 4;

	if (mod == 3)
		return get_register_operand(d, base, REX_B, size);

	op->index = X86_NONE;
	if (has_sib) {
		u8 sib = d->bytes[d->offset++];
		u8 index = get_register_operand(d, (sib >> 3) & 7, REX_X, 8);

		if (index != X86_REG(sp))
			op->index = index;
		op->shift = sib >> 6;
		base = sib & 7;
	}
	if (mod == 0 && base == 5) {
		op->base = has_sib ? X86_NONE : X86_REG(ip);
		op->displacement = read_signed(d, 4);
	} else {
		op->base = get_register_operand(d, base, REX_B, 8);
		if (mod)
			op->displacement = read_signed(d, mod == 1 ? 1 : 4);
	}
	return X86_MEMORY;
}

static void read_operands(struct decoder *d, struct ps_operation *op, bool to_register)
{
	u8 reg = get_register_operand(d, get_modrm_reg(d), REX_R, op->size);
	u8 rm = read_rm(d, op, op->source_size);

	op->to = to_register ? reg : rm;
	op->from = to_register ? rm : reg;
}

static void read_immediate(struct decoder *d, struct ps_operation *op, u8 to, unsigned int size)
{
	op->to = to;
	op->from = X86_IMMEDIATE;
	op->immediate = read_signed(d, size);
}

/* The operation that has @number in the eight-way groups of the opcode map. */
static enum x86_kind get_arithmetic_kind(struct ps_operation *op, unsigned int number)
{
	static const u8 kinds[] = {
		X86_ADD, X86_OR, X86_OTHER, X86_OTHER, X86_AND, X86_SUB, X86_XOR, X86_SUB,
	};

	op->flags_only = number == 7;
	return kinds[number];
}

/* Most opcodes come in pairs, of which the even one works on bytes. */
static enum x86_kind decode_paired(struct decoder *d, struct ps_operation *op, u8 opcode)
{
	unsigned int number = get_modrm_reg(d), constant;

	if (!(opcode & 1)) {
		op->size = 1;
		op->source_size = 1;
	}
	constant = min_t(unsigned int, op->size, 4);

	switch (opcode) {
	case 0x00 ... 0x3f:
		if (opcode & 4)
			read_immediate(d, op, X86_REG(ax), constant);
		else
			read_operands(d, op, opcode & 2);
		return (opcode & 7) < 6 ? get_arithmetic_kind(op, opcode >> 3) : X86_OTHER;
	case 0x80 ... 0x81:
	case 0x83:
		read_immediate(d, op, read_rm(d, op, op->size), opcode == 0x83 ? 1 : constant);
		return get_arithmetic_kind(op, number);
	case 0x84 ... 0x85:
		read_operands(d, op, false);
		op->flags_only = true;
		return X86_AND;
	case 0xa8 ... 0xa9:
		read_immediate(d, op, X86_REG(ax), constant);
		op->flags_only = true;
		return X86_AND;
	case 0xf6 ... 0xf7:
		read_immediate(d, op, read_rm(d, op, op->size), constant);
		op->flags_only = true;
		return number ? X86_OTHER : X86_AND;
	case 0x88 ... 0x8b:
		read_operands(d, op, opcode & 2);
		return X86_MOV;
	case 0xc6 ... 0xc7:
		read_immediate(d, op, read_rm(d, op, op->size), constant);
		return number ? X86_OTHER : X86_MOV;
	}
	return X86_OTHER;
}

static enum x86_kind decode_escaped(struct decoder *d, struct ps_operation *op)
{
	u8 opcode = d->bytes[d->offset++];

	switch (opcode) {
	case 0x1f:
		if (get_modrm_reg(d))
			return X86_OTHER;
		read_rm(d, op, op->size);
		return X86_NOP;
	case 0xb6 ... 0xb7: /* movzx */
	case 0xbe ... 0xbf: /* movsx */
		op->source_size = 1 + (opcode & 1);
		op->is_signed = opcode & 8;
		read_operands(d, op, true);
		return X86_MOV;
	}
	return X86_OTHER;
}

static enum x86_kind decode_data(struct decoder *d, struct ps_operation *op, u8 opcode)
{
	op->size = d->rex & REX_W ? 8 : d->is_16bit ? 2 : 4;
	op->source_size = op->size;

	switch (opcode) {
	case 0x0f:
		return decode_escaped(d, op);
	case 0x50 ... 0x57:
		op->from = get_register_operand(d, opcode & 7, REX_B, 8);
		return d->is_16bit ? X86_OTHER : X86_PUSH;
	case 0x58 ... 0x5f:
		op->to = get_register_operand(d, opcode & 7, REX_B, 8);
		return d->is_16bit ? X86_OTHER : X86_POP;
	case 0x63: /* movsxd */
		op->source_size = 4;
		op->is_signed = true;
		read_operands(d, op, true);
		return op->size == 8 ? X86_MOV : X86_OTHER;
	case 0x8d:
		read_operands(d, op, true);
		return op->from == X86_MEMORY && !op->in_fs ? X86_LEA : X86_OTHER;
	case 0xb0 ... 0xbf:
		if (opcode < 0xb8)
			op->size = 1;
		read_immediate(d, op, get_register_operand(d, opcode & 7, REX_B, op->size),
			       op->size);
		return X86_MOV;
	}
	return decode_paired(d, op, opcode);
}

static void decode_data_insn(struct ps_insn *insn, struct decoder *d, u8 opcode)
{
	static const u8 endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };
	struct ps_operation *op = &insn->op;

	if (!memcmp(d->bytes, endbr64, sizeof(endbr64))) {
		d->offset = sizeof(endbr64);
		op->kind = X86_NOP;
	} else if (!d->repeat && !d->has_unknown_prefix) {
		op->kind = decode_data(d, op, opcode);
		insn->is_nop = op->kind == X86_NOP;
	}
	/* Even unlocked, an update of memory is atomic against the other threads of its CPU. */
	if (op->kind >= X86_ADD && op->to == X86_MEMORY && !op->flags_only)
		op->kind = X86_OTHER;
	if (op->kind == X86_SUB && op->to == X86_REG(sp) && op->from == X86_IMMEDIATE &&
	    op->size == 8 && !op->flags_only)
		op->kind = X86_RESERVE;
	if (op->kind != X86_OTHER)
		insn->step = PROBESTAT_STEP_MODULE;
}

static void decode_relative(struct ps_insn *insn, struct decoder *d, u8 opcode, unsigned int size)
{
	bool is_loop = opcode >= 0xe0 && opcode <= 0xe3;

	insn->op.kind = X86_RELATIVE;
	insn->op.condition = opcode;
	insn->op.immediate = read_signed(d, size);
	insn->is_call = opcode == 0xe8;
	insn->is_conditional = opcode < 0xe8;
	if (!is_loop) {
		insn->step = PROBESTAT_STEP_KERNEL;
		insn->fallback = PROBESTAT_STEP_KERNEL;
	}
}

static bool decode_branch(struct ps_insn *insn, struct decoder *d, u8 opcode)
{
	struct ps_operation *op = &insn->op;

	switch (opcode) {
	case 0x0f:
		if ((d->bytes[d->offset] & 0xf0) != 0x80)
			return false;
		opcode = d->bytes[d->offset++] - 0x10;
		fallthrough;
	case 0xe8 ... 0xe9:
		decode_relative(insn, d, opcode, 4);
		return true;
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
	case 0xeb:
		decode_relative(insn, d, opcode, 1);
		return true;
	case 0xc2:
		return true;
	case 0xc3:
		op->kind = X86_RET;
		insn->step = PROBESTAT_STEP_MODULE;
		return true;
	case 0xff:
		insn->is_call = get_modrm_reg(d) == 2;
		if (get_modrm_reg(d) != 4)
			return insn->is_call;
		if (d->has_unknown_prefix)
			return true;
		op->kind = X86_JUMP;
		op->source_size = 8;
		op->from = read_rm(d, op, 8);
		insn->step = PROBESTAT_STEP_MODULE;
		return true;
	}
	return false;
}

/*
 * The kernel takes the opcode of a VEX or EVEX instruction for a legacy one.  It would skip the
 * first of these as branches or nops, or go on from them as it does from popf, ret and call.  It
 * rejects the second as invalid or privileged.
 */
static bool vector_is_misread(u8 opcode)
{
	static const char misread[] = "\x90\x9d\xc2\xc3\xca\xcb\xe8\xe9\xeb\xff";
	static const char rejected[] = "\x06\x07\x0e\x16\x17\x1e\x1f\x27\x2f\x37\x3f\x60\x61\x62"
				       "\x6c\x6d\x6e\x6f\x82\x8e\x9a\xcc\xcd\xce\xcf\xd4\xd5\xd6"
				       "\xe4\xe5\xe6\xe7\xea\xec\xed\xee\xef\xf1\xf4\xfa\xfb";

	return (opcode & 0xf0) == 0x70 || memchr(misread, opcode, sizeof(misread) - 1) ||
	       memchr(rejected, opcode, sizeof(rejected) - 1);
}

/* @opcode points after the escape byte. */
static bool escaped_is_unsupported(const struct decoder *d, const u8 *opcode)
{
	switch (opcode[0]) {
	case 0x01: /* A trap aborts the transaction that xend would commit. */
		return opcode[1] == 0xd5;
	case 0x05: /* A step does not end after a system call. */
	case 0x07:
	case 0x34 ... 0x35:
		return true;
	case 0xa6 ... 0xa7: /* VIA's PadLock repeats, as string instructions do. */
		return d->repeat;
	}
	return false;
}

static bool is_unsupported(const struct decoder *d, u8 opcode)
{
	const u8 *next = d->bytes + d->offset;

	switch (opcode) {
	/* Prefixes that the kernel refuses, or that are out of place here. */
	case 0x26:
	case 0x2e:
	case 0x36:
	case 0x3e:
	case 0x40 ... 0x4f:
	case 0x64 ... 0x67:
	case 0xd5:
	case 0xf0:
	case 0xf2 ... 0xf3:
	/* Ports, traps, far branches and segment loads. */
	case 0x6c ... 0x6f:
	case 0x8e:
	case 0xca ... 0xcf:
	case 0xe4 ... 0xe7:
	case 0xec ... 0xef:
	case 0xf1:
	case 0xf4:
	case 0xfa ... 0xfb:
	/* pushf would save the trap flag of the step, and popf would overwrite it. */
	case 0x9c ... 0x9d:
		return true;
	case 0x0f:
		return escaped_is_unsupported(d, next);
	case 0x8f: /* XOP */
		return get_modrm_reg(d);
	case 0x90: /* The kernel skips xchg %r8, %rax as a nop. */
		return d->rex & REX_B;
	case 0xa4 ... 0xa7: /* A step ends after one round, and the probe is hit again. */
	case 0xaa ... 0xaf:
		return d->repeat;
	case 0xc7: /* A step aborts xbegin to an address relative to the copy. */
		return next[0] == 0xf8;
	case 0xff:
		return get_modrm_reg(d) == 3 || get_modrm_reg(d) == 5;
	case 0xc5:
		return vector_is_misread(next[1]);
	case 0xc4:
		return vector_is_misread(next[2]);
	case 0x62: /* Map 4 is APX, which has the legacy opcodes in EVEX form. */
		return vector_is_misread(next[3]) || (next[0] & 7) == 4;
	}
	return false;
}

int ps_insn_decode(struct ps_insn *insn, const u8 *code, size_t size)
{
	struct decoder d = {};
	u8 opcode;

	*insn = (struct ps_insn){
		.step = PROBESTAT_STEP_SINGLE,
		.fallback = PROBESTAT_STEP_SINGLE,
	};
	size = min_t(size_t, size, PS_INSN_MAX_BYTES);
	memcpy(d.bytes, code, size);
	read_prefixes(&d, &insn->op);
	opcode = d.bytes[d.offset++];
	if (d.offset > size || is_unsupported(&d, opcode))
		return -EOPNOTSUPP;

	if (decode_branch(insn, &d, opcode)) {
		/* CPUs differ on a 16-bit branch, and a loop on ecx is not worth knowing. */
		if (d.is_16bit || (d.has_unknown_prefix && insn->is_conditional))
			return -EOPNOTSUPP;
		insn->is_branch = true;
	} else if (opcode == 0x90) {
		/* Only older kernels count pause as a nop. */
		insn->op.kind = X86_NOP;
		insn->step = d.repeat ? PROBESTAT_STEP_MODULE : PROBESTAT_STEP_KERNEL;
		insn->fallback = PROBESTAT_STEP_KERNEL;
	} else {
		/* The kernel can push too, but not as cheaply as it branches. */
		if ((opcode & 0xf8) == 0x50 && (d.offset == 1 || (d.offset == 2 && d.rex == 0x41)))
			insn->fallback = PROBESTAT_STEP_MODULE;
		decode_data_insn(insn, &d, opcode);
	}
	insn->op.length = d.offset;
	return insn->op.kind != X86_OTHER && d.offset > size ? -EOPNOTSUPP : 0;
}
