// SPDX-License-Identifier: GPL-2.0
/* The A32 decoder.  Thumb is not decoded, since the kernel cannot probe it. */
#include <elf.h>

#include "host/arch/arch.h"

enum {
	SB = 9,
	FP = 11,
	IP,
	SP,
	LR,
	PC
};

/* The operations of data processing. */
enum {
	AND = 0,
	SUB = 2,
	ADD = 4,
	TST = 8,
	CMP = 10,
	CMN,
	MOV = 13
};

/* Conditions.  The odd number after each is its inverse. */
enum {
	CARRY = 2,
	HIGHER = 8,
	ALWAYS = 14
};

#define RM(word) extract_bits(word, 0, 4)
#define RD(word) extract_bits(word, 12, 4)
#define RN(word) extract_bits(word, 16, 4)
#define LOADS(word) ((word) & BIT(20))
#define WRITES_BACK(word) ((word) & BIT(21))
#define UP(word) ((word) & BIT(23))
#define PRE_INDEXED(word) ((word) & BIT(24))
#define SHIFTS_LEFT(word) (!extract_bits(word, 4, 3))

static void set_base(struct insn *insn, u8 reg)
{
	if (reg == PC)
		insn->operand.offset += insn->address + 8;
	else
		insn->operand.base = reg;
}

static void set_index(struct insn *insn, u32 word)
{
	if (RM(word) == PC && !extract_bits(word, 4, 8)) {
		set_base(insn, PC);
		return;
	}
	insn->operand.index = SHIFTS_LEFT(word) ? RM(word) : OTHER_REG;
	insn->operand.shift = extract_bits(word, 7, 5);
}

static void set_dst(struct insn *insn, u8 reg, bool returns)
{
	insn->dst = reg;
	if (reg != PC) {
		insn->writes |= REG_BIT(reg);
	} else if (returns) {
		insn->branch = BRANCH_RETURN;
	} else {
		insn->branch = BRANCH_JUMP;
		insn->flags |= INSN_INDIRECT;
	}
}

static void decode_rd(struct insn *insn, u32 word)
{
	insn->writes |= REG_BIT(RD(word));
}

/* The destination field varies among these encodings, so both candidates count as written. */
static void decode_multiply(struct insn *insn, u32 word)
{
	insn->writes |= (REG_BIT(RD(word)) | REG_BIT(RN(word))) & ~BIT(PC);
}

static void decode_branch(struct insn *insn, u32 word)
{
	insn->branch = word & BIT(24) ? BRANCH_CALL : BRANCH_JUMP;
	insn->target = (u32)(insn->address + 8 + sign_extend(word, 24) * 4);
}

static void decode_thumb_call(struct insn *insn, u32 word)
{
	decode_branch(insn, word);
	insn->branch = BRANCH_CALL;
	insn->target += extract_bits(word, 24, 1) * 2;
}

static void decode_branch_register(struct insn *insn, u32 word)
{
	set_base(insn, RM(word));
	set_dst(insn, PC, RM(word) == LR && !(word & BIT(5)));
	if (word & BIT(5))
		insn->branch = BRANCH_CALL;
}

static void decode_data_processing(struct insn *insn, u32 word)
{
	u32 opcode = extract_bits(word, 21, 4), rotation = 2 * extract_bits(word, 8, 4),
	    byte = word & 0xff;
	s32 value = byte >> rotation | byte << (-rotation & 31);
	bool immediate = word & BIT(25);

	insn->immediate = value;
	if (opcode >= TST && opcode <= CMN) {
		insn->flags |= opcode == CMP && immediate ? INSN_COMPARES : 0;
		insn->operand.base = RN(word);
		return;
	}
	set_dst(insn, RD(word), (word & 0x0fffffff) == 0x01a0f00e); /* mov pc, lr */
	if (opcode == AND && immediate) {
		insn->op = OP_MASK;
		insn->operand.base = RN(word);
	}
	if (opcode != ADD && opcode != MOV && !(opcode == SUB && immediate))
		return;

	insn->op = OP_SUM;
	if (immediate)
		insn->operand.offset = opcode == SUB ? -(s64)value : value;
	else if (opcode == MOV && !extract_bits(word, 4, 8))
		set_base(insn, RM(word));
	else
		set_index(insn, word);
	if (opcode != MOV)
		set_base(insn, RN(word));
}

/* @amount is the immediate offset, or 0 with an index. */
static void set_memory_operand(struct insn *insn, u32 word, s32 amount, bool writes_back)
{
	if (!UP(word))
		amount = -amount;
	if (PRE_INDEXED(word))
		insn->operand.offset += amount;
	set_base(insn, RN(word));
	if (writes_back && RN(word) == SP && amount)
		insn->stack = amount;
	else if (writes_back)
		insn->writes |= REG_BIT(RN(word));
}

static void decode_transfer(struct insn *insn, u32 word)
{
	bool indexed = word & BIT(25);

	if (indexed)
		set_index(insn, word);
	set_memory_operand(insn, word, indexed ? 0 : word & 0xfff,
			   WRITES_BACK(word) || !PRE_INDEXED(word));
	insn->operand.size = word & BIT(22) ? 1 : 4;
	insn->flags |= LOADS(word) ? INSN_LOADS : INSN_STORES;
	insn->op = LOADS(word) ? OP_LOAD : OP_STORE;
	insn->dst = RD(word);
	if (LOADS(word))
		set_dst(insn, RD(word), RN(word) == SP);
}

/* Halfwords, signed bytes and pairs. */
static void decode_extra_transfer(struct insn *insn, u32 word)
{
	bool pair = !LOADS(word) && word & BIT(6), immediate = word & BIT(22);
	bool loads = pair ? !(word & BIT(5)) : LOADS(word);

	if (!immediate)
		insn->operand.index = RM(word);
	set_memory_operand(insn, word, immediate ? extract_bits(word, 8, 4) << 4 | RM(word) : 0,
			   WRITES_BACK(word) || !PRE_INDEXED(word));
	insn->operand.size = pair ? 8 : 1 + extract_bits(word, 5, 1);
	insn->flags |= loads ? INSN_LOADS : INSN_STORES;
	if (loads) {
		insn->writes |= (pair ? 3 : 1) << RD(word);
	} else {
		insn->op = pair ? OP_NONE : OP_STORE;
		insn->dst = RD(word);
		insn->moved[0] = RD(word);
		insn->moved[1] = pair ? RD(word) + 1 : NO_REG;
	}
}

static void decode_block_transfer(struct insn *insn, u32 word)
{
	u32 list = word & 0xffff;

	set_memory_operand(insn, word, 4 * __builtin_popcount(list), WRITES_BACK(word));
	insn->flags |= LOADS(word) ? INSN_LOADS : INSN_STORES;
	/* To single-step one that names pc, the kernel substitutes lr for it. */
	if (RN(word) == PC || (list & BIT(PC) && (list & BIT(LR) || RN(word) == LR)))
		insn->probe = PROBE_REFUSED;
	if (!LOADS(word))
		return;
	insn->writes |= list & ~BIT(PC);
	if (list & BIT(PC))
		set_dst(insn, PC, RN(word) == SP || RN(word) == FP);
}

static void decode_vector_transfer(struct insn *insn, u32 word)
{
	set_memory_operand(insn, word, 4 * (word & 0xff), WRITES_BACK(word));
	insn->operand.size = word & BIT(8) ? 8 : 4;
	insn->flags |= LOADS(word) ? INSN_LOADS : INSN_STORES;
}

/* PROBE_REFUSED follows the kernel, which rejects some encodings that it could single-step. */
static const struct encoding encodings[] = {
	{ 0xfe000000, 0xfa000000, decode_thumb_call, PROBE_EMULATED, 0 },
	{ 0xfe000000, 0xf2000000, NULL, PROBE_REFUSED, 0 }, /* NEON arithmetic */
	{ 0xf0000000, 0xf0000000, NULL, PROBE_REFUSED, INSN_EFFECTS },
	{ 0x0e000000, 0x0a000000, decode_branch, PROBE_EMULATED, 0 },
	{ 0x0fffffd0, 0x012fff10, decode_branch_register, PROBE_EMULATED, 0 },
	{ 0x0ff000f0, 0x07f000f0, decode_trap, PROBE_REFUSED, 0 }, /* udf */
	{ 0x0fffffff, 0x0320f000, NULL, PROBE_EMULATED, INSN_PADDING },
	{ 0xffffffff, 0xe1a00000, NULL, PROBE_STEPPED, INSN_PADDING }, /* mov r0, r0 */

	{ 0x0f9000f0, 0x01900090, decode_rd, PROBE_REFUSED, INSN_LOADS | INSN_EXCLUSIVE },
	{ 0x0f9000f0, 0x01800090, decode_rd, PROBE_REFUSED, INSN_STORES | INSN_EXCLUSIVE },
	{ 0x0f0000f0, 0x01000090, decode_rd, PROBE_REFUSED, INSN_EFFECTS }, /* swp */
	{ 0x0f0000f0, 0x00000090, decode_multiply, PROBE_STEPPED, 0 },
	{ 0x0f200090, 0x00200090, decode_extra_transfer, PROBE_REFUSED, 0 }, /* ldrht */
	{ 0x0e000090, 0x00000090, decode_extra_transfer, PROBE_STEPPED, 0 },
	{ 0x0f900090, 0x01000080, decode_multiply, PROBE_STEPPED, 0 },
	{ 0x0ff000f0, 0x01600010, decode_rd, PROBE_STEPPED, 0 }, /* clz */
	{ 0x0fb00000, 0x03000000, decode_rd, PROBE_STEPPED, 0 }, /* movw, movt */
	{ 0x0d900000, 0x01000000, decode_multiply, PROBE_REFUSED,
	  INSN_EFFECTS }, /* mrs, msr, hints */
	{ 0x0c000000, 0x00000000, decode_data_processing, PROBE_STEPPED, 0 },

	{ 0x0fd000f0, 0x07100010, decode_multiply, PROBE_REFUSED, 0 }, /* sdiv, udiv */
	{ 0x0f800010, 0x07000010, decode_multiply, PROBE_STEPPED, 0 },
	{ 0x0e000010, 0x06000010, decode_rd, PROBE_STEPPED, 0 },
	{ 0x0d200000, 0x04200000, decode_transfer, PROBE_REFUSED, 0 }, /* ldrt */
	{ 0x0c000000, 0x04000000, decode_transfer, PROBE_STEPPED, 0 },
	{ 0x0e400000, 0x08000000, decode_block_transfer, PROBE_STEPPED, 0 },

	{ 0x0ff00000, 0x0c500000, decode_multiply, PROBE_REFUSED, 0 }, /* vmov to two registers */
	{ 0x0ff00000, 0x0c400000, NULL, PROBE_REFUSED, 0 },
	{ 0x0e000e00, 0x0c000a00, decode_vector_transfer, PROBE_REFUSED, 0 },
	{ 0x0f100010, 0x0e100010, decode_rd, PROBE_REFUSED, 0 }, /* mrc, vmov, vmrs */
	{ 0x0f000e00, 0x0e000a00, NULL, PROBE_REFUSED, 0 }, /* VFP arithmetic */
	{ 0x00000000, 0x00000000, NULL, PROBE_REFUSED, INSN_EFFECTS },
};

static bool decode(struct insn *insn, const u8 *code, size_t size, u64 address)
{
	u8 condition;

	if (!decode_word(insn, code, size, address, encodings))
		return false;
	condition = code[3] >> 4;
	if (condition >= ALWAYS)
		return true;

	insn->flags |= INSN_PREDICATED;
	if (insn->branch == BRANCH_TRAP)
		insn->branch = BRANCH_NONE;
	if (insn->branch != BRANCH_NONE)
		insn->flags |= INSN_CONDITIONAL;
	if ((condition & ~1) == HIGHER)
		insn->flags |= INSN_ABOVE;
	if ((condition & ~1) == CARRY)
		insn->flags |= INSN_BELOW;
	return true;
}

static struct register_part parse_register(const char *name)
{
	static const char *const aliases[] = { "sb", "sl", "fp", "ip", "sp", "lr", nullptr };

	return (struct register_part){ parse_register_number(name, 'r', PC, aliases, SB), 32, 0 };
}

const struct arch arch_arm = {
	.machine = EM_ARM,
	.sp = SP,
	.fp = FP,
	.link = LR,
	.alignment = 4,
	.nr_regs = PC,
	.tls_gap = 8,
	.nr_argument_regs = 4,
	.argument_regs = { 0, 1, 2, 3 },
	.result_regs = { 0, 1 },
	.results = BIT(0) | BIT(1),
	.call_clobbers = BIT(0) | BIT(1) | BIT(2) | BIT(3) | BIT(IP) | BIT(LR),
	.got_relocation = R_ARM_GLOB_DAT,
	.return_pops_frame = true,
	.has_thumb = true,
	.has_literal_pools = true,
	.has_inline_tables = true,
	.has_exidx = true,
	.parse_register = parse_register,
	.guess_call_size = guess_word_call_size,
	.decode = decode,
};
