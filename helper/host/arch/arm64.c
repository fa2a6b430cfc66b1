// SPDX-License-Identifier: GPL-2.0
/* The A64 decoder. */
#include <elf.h>

#include "host/arch/arch.h"

enum {
	FP = 29,
	LR,
	SP
};

#define RD(word) extract_bits(word, 0, 5)
#define RN(word) extract_bits(word, 5, 5)
#define RT2(word) extract_bits(word, 10, 5)
#define RM(word) extract_bits(word, 16, 5)
#define LOADS(word) ((word) & BIT(22))
#define IS_VECTOR(word) ((word) & BIT(26))
#define SETS_FLAGS(word) ((word) & BIT(29))
#define SUBTRACTS(word) ((word) & BIT(30))

/* For the fields in which register number 31 is the zero register rather than sp. */
static u8 exclude_sp(u32 reg)
{
	return reg == SP ? NO_REG : reg;
}

static void set_dst(struct insn *insn, u8 reg)
{
	insn->dst = reg;
	insn->writes |= REG_BIT(reg);
}

static void decode_rd(struct insn *insn, u32 word)
{
	set_dst(insn, exclude_sp(RD(word)));
}

static void decode_rd_or_sp(struct insn *insn, u32 word)
{
	set_dst(insn, RD(word));
}

static void decode_branch(struct insn *insn, u32 word)
{
	insn->branch = word & BIT(31) ? BRANCH_CALL : BRANCH_JUMP;
	insn->target = insn->address + sign_extend(word, 26) * 4;
}

static void decode_cond_branch(struct insn *insn, u32 word)
{
	bool tests_bit = (word & 0x7e000000) == 0x36000000;
	bool compares = (word & 0x7e000000) == 0x74000000;
	unsigned int offset_width = compares ? 9 : tests_bit ? 14 : 19;

	insn->branch = BRANCH_JUMP;
	insn->flags |= INSN_CONDITIONAL;
	insn->target = insn->address + sign_extend(word >> 5, offset_width) * 4;
}

static void decode_link_return(struct insn *insn, u32)
{
	insn->branch = BRANCH_RETURN;
	insn->operand.base = LR;
}

static void decode_prefix(struct insn *insn, u32)
{
	insn->is_prefix = true;
}

static void decode_branch_register(struct insn *insn, u32 word)
{
	static const u8 branch_kinds[] = { BRANCH_JUMP, BRANCH_CALL, BRANCH_RETURN, BRANCH_TRAP };

	insn->branch = branch_kinds[extract_bits(word, 21, 2)];
	insn->operand.base = RN(word);
	if (insn->branch != BRANCH_RETURN)
		insn->flags |= INSN_INDIRECT;
}

static void decode_adr(struct insn *insn, u32 word)
{
	s64 offset = sign_extend(extract_bits(word, 5, 19) << 2 | extract_bits(word, 29, 2), 21);

	decode_rd(insn, word);
	insn->op = OP_SUM;
	insn->operand.pc_relative = true;
	insn->operand.offset = word & BIT(31) ? (insn->address & ~0xfffULL) + offset * 4096 :
						insn->address + offset;
}

static void decode_add_immediate(struct insn *insn, u32 word)
{
	s32 value = extract_bits(word, 10, 12) << (word & BIT(22) ? 12 : 0);

	set_dst(insn, SETS_FLAGS(word) ? exclude_sp(RD(word)) : RD(word));
	insn->op = insn->dst == NO_REG ? OP_NONE : OP_SUM;
	insn->flags |= SETS_FLAGS(word) ? INSN_COMPARES : 0;
	insn->immediate = SUBTRACTS(word) ? value : -value;
	insn->operand.base = RN(word);
	insn->operand.offset = -insn->immediate;
}

/* dst = @base + (Rm << @shift), or minus that. */
static void set_register_sum(struct insn *insn, u32 word, u8 base, u8 shift)
{
	if (!SUBTRACTS(word)) {
		insn->op = OP_SUM;
		insn->operand.base = base;
		insn->operand.index = exclude_sp(RM(word));
		insn->operand.shift = shift;
	} else if (shift < 32) {
		insn_set_alu(insn, ALU_ADD_SCALED, base, exclude_sp(RM(word)), -(1LL << shift));
	}
}

static void decode_add_shifted(struct insn *insn, u32 word)
{
	decode_rd(insn, word);
	if (!extract_bits(word, 22, 2))
		set_register_sum(insn, word, exclude_sp(RN(word)), extract_bits(word, 10, 6));
}

static void decode_add_extended(struct insn *insn, u32 word)
{
	set_dst(insn, SETS_FLAGS(word) ? exclude_sp(RD(word)) : RD(word));
	set_register_sum(insn, word, RN(word), extract_bits(word, 10, 3));
	if (insn->op == OP_SUM && word & BIT(15))
		insn->operand.size = 1 << extract_bits(word, 13, 2);
}

/* madd, msub and their long forms. */
static void decode_multiply_add(struct insn *insn, u32 word)
{
	decode_rd(insn, word);
	insn_set_alu(insn, ALU_ADD_PRODUCT, exclude_sp(RT2(word)), exclude_sp(RN(word)),
		     word & BIT(15) ? -1 : 1);
	insn->src[2] = exclude_sp(RM(word));
}

static void decode_select(struct insn *insn, u32 word)
{
	decode_rd(insn, word);
	insn_set_alu(insn, ALU_SELECT, exclude_sp(RN(word)), exclude_sp(RM(word)), 0);
}

/* sbfm and ubfm, of whose aliases lsl, sbfiz, ubfiz and sxtw are described. */
static void decode_bitfield(struct insn *insn, u32 word)
{
	u32 rotation = extract_bits(word, 16, 6), top = extract_bits(word, 10, 6);
	u32 shift = (word & BIT(31) ? 64 : 32) - rotation;

	decode_rd(insn, word);
	if (!rotation && top == 31)
		insn_set_alu(insn, ALU_ADD_CONSTANT, exclude_sp(RN(word)), NO_REG, 0);
	else if (top < rotation && shift < 32)
		insn_set_alu(insn, top + 1 == rotation || top == 31 ? ALU_ADD_SCALED : ALU_MULTIPLE,
			     NO_REG, exclude_sp(RN(word)), 1LL << shift);
}

static void decode_move_register(struct insn *insn, u32 word)
{
	decode_rd(insn, word);
	insn->op = OP_SUM;
	insn->operand.base = exclude_sp(RM(word));
}

static void decode_move_wide(struct insn *insn, u32 word)
{
	u32 opcode = extract_bits(word, 29, 2), shift = 16 * extract_bits(word, 21, 2);
	u64 value = extract_bits(word, 5, 16);

	decode_rd(insn, word);
	if (opcode == 0) { /* movn */
		insn_set_alu(insn, ALU_ADD_CONSTANT, NO_REG, NO_REG, ~(value << shift));
	} else if (opcode == 2) { /* movz */
		insn->op = OP_SUM;
		insn->operand.offset = value << shift;
	} else if (opcode == 3) { /* movk */
		insn_set_alu(insn, ALU_INSERT, NO_REG, NO_REG, value);
		insn->insert_shift = shift;
	}
}

/* The immediate of a logical instruction: a rotated run of ones, replicated. */
static u64 get_bitmask(u32 word)
{
	u32 code = extract_bits(word, 22, 1) << 6 | (extract_bits(word, 10, 6) ^ 0x3f);
	u32 size = 1U << (31 - __builtin_clz(code | 1));
	u32 ones = extract_bits(word, 10, 6) % size + 1,
	    rotation = extract_bits(word, 16, 6) % size;
	u64 mask = UINT64_MAX >> (64 - ones);

	for (; size < 64; size *= 2)
		mask |= mask << size;
	mask = mask >> rotation | mask << (-rotation & 63);
	return word & BIT(31) ? mask : (u32)mask;
}

static void decode_logic_immediate(struct insn *insn, u32 word)
{
	u32 opcode = extract_bits(word, 29, 2), ones = extract_bits(word, 10, 6) + 1;
	s64 mask = get_bitmask(word);

	set_dst(insn, opcode == 3 ? exclude_sp(RD(word)) : RD(word));
	if (opcode == 0 && !extract_bits(word, 16, 6) && ones < 16) { /* and, of the low bits */
		insn->op = OP_MASK;
		insn->operand.base = exclude_sp(RN(word));
		insn->immediate = BIT(ones) - 1;
	} else if (opcode == 0 && mask > 0) {
		insn_set_alu(insn, ALU_MULTIPLE, NO_REG, NO_REG, mask & -mask);
	} else if (opcode == 1 && RN(word) == SP) { /* orr with the zero register */
		insn_set_alu(insn, ALU_ADD_CONSTANT, NO_REG, NO_REG, mask);
	}
}

static void set_writeback(struct insn *insn, int16_t amount)
{
	if (insn->operand.base == SP) {
		insn->stack = amount;
	} else {
		insn->writes |= REG_BIT(insn->operand.base);
		insn->operand.writeback = amount;
	}
}

static void set_access(struct insn *insn, u32 word, bool loads, u8 size)
{
	insn->access = loads ? ACCESS_LOAD : ACCESS_STORE;
	insn->operand.base = RN(word);
	insn->operand.size = size;
}

static void decode_load_literal(struct insn *insn, u32 word)
{
	u32 kind = extract_bits(word, 30, 2);

	insn->access = ACCESS_LOAD;
	insn->operand.pc_relative = true;
	insn->operand.offset = insn->address + sign_extend(word >> 5, 19) * 4;
	insn->operand.size = 4 << (IS_VECTOR(word) ? kind : kind & 1);
	if (!IS_VECTOR(word) && kind != 3)
		decode_rd(insn, word);
}

/* The fields common to the loads and stores of one register. */
static void decode_transfer(struct insn *insn, u32 word)
{
	u32 scale = extract_bits(word, 30, 2), kind = extract_bits(word, 22, 2);

	set_access(insn, word, IS_VECTOR(word) ? kind & 1 : kind, 1 << scale);
	if (IS_VECTOR(word)) {
		insn->flags |= kind & 1 ? INSN_LOADS : INSN_STORES;
		insn->operand.size <<= kind & 2 ? 4 : 0;
		insn->probe = PROBE_STEPPED;
	} else if (!kind) {
		insn->flags |= INSN_STORES;
		insn->op = OP_STORE;
		insn->dst = exclude_sp(RD(word));
	} else if (scale == 3 && kind == 2) { /* prfm */
		insn->flags |= INSN_EFFECTS;
		insn->probe = PROBE_STEPPED;
	} else {
		insn->flags |= INSN_LOADS | (kind & 2 ? INSN_SIGNED : 0);
		insn->op = OP_LOAD;
		decode_rd(insn, word);
	}
	insn->moved[0] = insn->dst;
}

static void decode_scaled_transfer(struct insn *insn, u32 word)
{
	decode_transfer(insn, word);
	insn->operand.offset = (s64)extract_bits(word, 10, 12) * insn->operand.size;
}

static void decode_unscaled_transfer(struct insn *insn, u32 word)
{
	s32 offset = sign_extend(word >> 12, 9);

	decode_transfer(insn, word);
	if (extract_bits(word, 10, 2) != 1)
		insn->operand.offset = offset;
	if (word & BIT(10))
		set_writeback(insn, offset);
}

static void decode_indexed_transfer(struct insn *insn, u32 word)
{
	decode_transfer(insn, word);
	insn->operand.index = exclude_sp(RM(word));
	if (word & BIT(12))
		insn->operand.shift = __builtin_ctz(insn->operand.size);
}

static void decode_pair_transfer(struct insn *insn, u32 word)
{
	u32 size = 4 << (IS_VECTOR(word) ? extract_bits(word, 30, 2) : extract_bits(word, 31, 1));
	s32 offset = sign_extend(word >> 15, 7) * size;

	set_access(insn, word, LOADS(word), 2 * size);
	insn->access |= ACCESS_PAIR;
	insn->flags |= LOADS(word) ? INSN_LOADS : INSN_STORES;
	if (extract_bits(word, 23, 2) != 1)
		insn->operand.offset = offset;
	if (word & BIT(23))
		set_writeback(insn, offset);
	if (IS_VECTOR(word)) {
		insn->probe = PROBE_STEPPED;
		return;
	}
	insn->moved[0] = exclude_sp(RD(word));
	insn->moved[1] = exclude_sp(RT2(word));
	if (LOADS(word))
		insn->writes |= REG_BIT(insn->moved[0]) | REG_BIT(insn->moved[1]);
	else
		insn->dst = insn->moved[0];
}

/* An access whose address is not decoded.  Any register that it names counts as written. */
static void decode_other_memory(struct insn *insn, u32 word)
{
	insn->access = ACCESS_LOAD | ACCESS_SEVERAL;
	insn->operand.base = OTHER_REG;
	if (IS_VECTOR(word))
		insn->writes = word & BIT(23) ? REG_BIT(RN(word)) : 0;
	else
		insn->writes = REG_BIT(exclude_sp(RD(word))) | REG_BIT(exclude_sp(RM(word)));
}

/* Exclusive and ordered accesses, and compare-and-swap. */
static void decode_ordered(struct insn *insn, u32 word)
{
	decode_other_memory(insn, word);
	set_access(insn, word, LOADS(word), 1 << extract_bits(word, 30, 2));
	if (!(word & BIT(21)))
		insn->moved[0] = exclude_sp(RD(word));
	else if (word & BIT(23) || !(word & BIT(31)))
		insn->access = ACCESS_LOAD | ACCESS_STORE;
	insn->access |= ACCESS_NO_SPILL;
}

/* Atomic read-modify-write operations, and ldapr, which is encoded among them. */
static void decode_atomic(struct insn *insn, u32 word)
{
	decode_other_memory(insn, word);
	set_access(insn, word, true, 1 << extract_bits(word, 30, 2));
	if (extract_bits(word, 12, 4) == 0xc)
		insn->moved[0] = exclude_sp(RD(word));
	else
		insn->access |= ACCESS_STORE;
	insn->access |= ACCESS_NO_SPILL;
}

/* ld1 to ld4 and st1 to st4.  The size covers only the first byte. */
static void decode_structure(struct insn *insn, u32 word)
{
	decode_other_memory(insn, word);
	set_access(insn, word, LOADS(word), 1);
	insn->access |= ACCESS_NO_SPILL;
}

static void decode_sve_memory(struct insn *insn, u32 word)
{
	decode_rd(insn, word);
	insn->access = ACCESS_LOAD | ACCESS_SEVERAL;
}

#define LOADS_AND_STORES (INSN_LOADS | INSN_STORES)

/*
 * Hints other than those named may be autiasp or wfe, which the kernel refuses.  It steps the
 * branches that it does not know out of line, as it does those that sign with their own address.
 */
static const struct encoding encodings[] = {
	{ 0xffff0000, 0x00000000, decode_trap, PROBE_UNSAFE, 0 }, /* udf */
	{ 0x7c000000, 0x14000000, decode_branch, PROBE_EMULATED, 0 },
	{ 0xff00001e, 0x54000008, decode_cond_branch, PROBE_EMULATED, INSN_ABOVE },
	{ 0xff00001e, 0x54000002, decode_cond_branch, PROBE_EMULATED, INSN_BELOW },
	{ 0xff000010, 0x54000000, decode_cond_branch, PROBE_EMULATED, 0 },
	{ 0xff000010, 0x54000010, decode_cond_branch, PROBE_UNSAFE, 0 }, /* bc */
	{ 0x7e000000, 0x74000000, decode_cond_branch, PROBE_UNSAFE, 0 }, /* cb, cbb, cbh */
	{ 0xffc0001f, 0x5500001f, decode_link_return, PROBE_UNSAFE, 0 }, /* retaasppc */
	{ 0xffffdbff, 0xdac183fe, NULL, PROBE_UNSAFE, 0 }, /* paciasppc, pacnbiasppc */
	{ 0xffc0001f, 0xf380001f, NULL, PROBE_UNSAFE, 0 }, /* autiasppc */
	{ 0xffffffff, 0xd50324ff, decode_prefix, PROBE_REFUSED, 0 }, /* pacm */
	{ 0x7c000000, 0x34000000, decode_cond_branch, PROBE_EMULATED, 0 }, /* cbz, tbz */
	{ 0xff9ffc1f, 0xd61f0000, decode_branch_register, PROBE_EMULATED, 0 },
	{ 0xfe9ff800, 0xd61f0800, decode_branch_register, PROBE_REFUSED,
	  0 }, /* braa, blraa, retaa */
	{ 0xffe0001f, 0xd4200000, decode_trap, PROBE_REFUSED, 0 }, /* brk */
	{ 0xff000000, 0xd4000000, NULL, PROBE_REFUSED, INSN_EFFECTS }, /* svc */
	{ 0xffffffff, 0xd503201f, NULL, PROBE_EMULATED, INSN_PADDING },
	{ 0xffffff3f, 0xd503241f, NULL, PROBE_EMULATED, 0 }, /* bti */
	{ 0xffffff9f, 0xd503231f, NULL, PROBE_STEPPED, 0 }, /* paciasp, pacibsp, paciaz */
	{ 0xfffff01f, 0xd503201f, NULL, PROBE_REFUSED, 0 },
	{ 0xffffffe0, 0xd53bd040, decode_rd, PROBE_STEPPED, 0 }, /* mrs of the thread pointer */
	{ 0xfff00000, 0xd5300000, decode_rd, PROBE_REFUSED, INSN_EFFECTS }, /* others may trap */
	{ 0xfffff01f, 0xd503301f, NULL, PROBE_STEPPED, INSN_EFFECTS }, /* barriers */
	{ 0xfffff000, 0xd50b7000, NULL, PROBE_STEPPED, INSN_EFFECTS }, /* dc, ic */
	{ 0xff000000, 0xd5000000, NULL, PROBE_REFUSED, INSN_EFFECTS }, /* msr, sys */
	{ 0xfe9f0000, 0xd69f0000, decode_trap, PROBE_REFUSED, 0 }, /* eret, drps */
	{ 0x1c000000, 0x14000000, decode_unknown, PROBE_UNSAFE, 0 },

	{ 0x1f000000, 0x10000000, decode_adr, PROBE_EMULATED, 0 },
	{ 0x1f800000, 0x11000000, decode_add_immediate, PROBE_EMULATED, 0 },
	{ 0x1f800000, 0x12000000, decode_logic_immediate, PROBE_EMULATED, 0 },
	{ 0x1f800000, 0x12800000, decode_move_wide, PROBE_EMULATED, 0 },
	{ 0x3f800000, 0x13000000, decode_bitfield, PROBE_STEPPED, 0 },
	{ 0x1c000000, 0x10000000, decode_rd, PROBE_STEPPED, 0 },
	{ 0x7fe0ffe0, 0x2a0003e0, decode_move_register, PROBE_EMULATED, 0 },
	{ 0x1f000000, 0x0a000000, decode_rd, PROBE_EMULATED, 0 }, /* and, orr, eor */
	{ 0x1f200000, 0x0b000000, decode_add_shifted, PROBE_EMULATED, 0 },
	{ 0x1f200000, 0x0b200000, decode_add_extended, PROBE_EMULATED, 0 },
	{ 0x1fe00000, 0x1a400000, NULL, PROBE_STEPPED, 0 }, /* ccmp */
	{ 0x7f400000, 0x1b000000, decode_multiply_add, PROBE_STEPPED, 0 },
	{ 0x7fe00c00, 0x1a800000, decode_select, PROBE_STEPPED, 0 },
	{ 0x0e000000, 0x0a000000, decode_rd, PROBE_STEPPED, 0 },

	/* Linux 5.10 reads a literal with kernel privilege; later versions refuse. */
	{ 0x3b000000, 0x18000000, decode_load_literal, PROBE_UNSAFE, INSN_LOADS },
	{ 0xbfa00000, 0x08200000, decode_ordered, PROBE_REFUSED, LOADS_AND_STORES }, /* casp */
	{ 0x3fc00000, 0x08400000, decode_ordered, PROBE_REFUSED, INSN_LOADS | INSN_EXCLUSIVE },
	{ 0x3fc00000, 0x08000000, decode_ordered, PROBE_REFUSED, INSN_STORES | INSN_EXCLUSIVE },
	{ 0x3b200c00, 0x19000400, decode_other_memory, PROBE_REFUSED, LOADS_AND_STORES }, /* cpy */
	{ 0x3a000000, 0x28000000, decode_pair_transfer, PROBE_EMULATED, 0 },
	{ 0x3b000000, 0x39000000, decode_scaled_transfer, PROBE_EMULATED, 0 },
	{ 0x3b200000, 0x38000000, decode_unscaled_transfer, PROBE_EMULATED, 0 },
	{ 0x3b200c00, 0x38200800, decode_indexed_transfer, PROBE_STEPPED, 0 },
	{ 0x3f000000, 0x08000000, decode_ordered, PROBE_STEPPED, LOADS_AND_STORES },
	{ 0x3f200c00, 0x38200000, decode_atomic, PROBE_STEPPED, LOADS_AND_STORES },
	{ 0xbe000000, 0x0c000000, decode_structure, PROBE_STEPPED, LOADS_AND_STORES },
	{ 0x0a000000, 0x08000000, decode_other_memory, PROBE_STEPPED, LOADS_AND_STORES },

	{ 0x5f22fc00, 0x1e200000, decode_rd, PROBE_STEPPED, 0 }, /* fcvt to a general register */
	{ 0x5f27fc00, 0x1e260000, decode_rd, PROBE_STEPPED, 0 }, /* fmov */
	{ 0xbfe0ec00, 0x0e002c00, decode_rd, PROBE_STEPPED, 0 }, /* smov, umov */
	{ 0x0e000000, 0x0e000000, NULL, PROBE_STEPPED, 0 },
	{ 0xffe0f81f, 0x0420501f, decode_rd_or_sp, PROBE_STEPPED, INSN_EFFECTS }, /* addvl sp */
	{ 0x9e000000, 0x84000000, decode_sve_memory, PROBE_STEPPED, INSN_EFFECTS },
	{ 0x00000000, 0x00000000, decode_rd, PROBE_STEPPED, INSN_EFFECTS }, /* SVE, SME */
};

static bool decode(struct insn *insn, const u8 *code, size_t size, u64 at)
{
	return decode_word(insn, code, size, at, encodings);
}

static struct register_part parse_register(const char *name)
{
	static const char *const aliases[] = { "fp", "lr", "sp", nullptr };
	u8 reg = parse_register_number(name, *name == 'w' ? 'w' : 'x', SP, aliases, FP);

	return (struct register_part){ reg, *name == 'w' ? 32 : 64, 0 };
}

const struct arch arch_arm64 = {
	.machine = EM_AARCH64,
	.sp = SP,
	.fp = FP,
	.link = LR,
	.alignment = 4,
	.nr_regs = 32,
	.tls_gap = 16,
	.nr_argument_regs = 8,
	.argument_regs = { 0, 1, 2, 3, 4, 5, 6, 7 },
	.result_regs = { 0, 1 },
	.results = BIT(0) | BIT(1),
	.call_clobbers = (BIT(19) - 1) | BIT(LR),
	.got_relocation = R_AARCH64_GLOB_DAT,
	.has_page_addresses = true,
	.link_identifies_return = true,
	.has_literal_pools = true,
	.has_case_relative_tables = true,
	.has_erratum_veneers = true,
	.has_data_flow = true,
	.parse_register = parse_register,
	.guess_call_size = guess_word_call_size,
	.decode = decode,
};
