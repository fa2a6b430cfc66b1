// SPDX-License-Identifier: GPL-2.0
/*
 * A64 instructions.  The kernel emulates the branches; the module adds the plain moves,
 * arithmetic, loads and stores with which functions begin and end.
 */
#include <linux/bitops.h>
#include <linux/cpufeature.h>
#include <linux/errno.h>
#include <linux/string.h>

#include "fields.h"
#include "insn.h"

/* The first match counts. */
static const struct {
	u32 mask;
	u32 value;
	enum a64_kind kind;
} patterns[] = {
	{ 0x1f000000, 0x10000000, A64_ADR },
	{ 0x7c000000, 0x14000000, A64_B },
	{ 0xffdffc1f, 0xd61f0000, A64_BR }, /* br, blr */
	{ 0xfffffc1f, 0xd65f0000, A64_BR }, /* ret */
	{ 0xff000010, 0x54000000, A64_B_COND },
	{ 0x7e000000, 0x34000000, A64_CBZ },
	{ 0x7e000000, 0x36000000, A64_TBZ },
	{ 0xffffffff, 0xd503201f, A64_NOP },
	{ 0xffffff3f, 0xd503241f, A64_NOP }, /* bti */
	{ 0xffffff9f, 0xd503231f, A64_PAC }, /* pac[ab]z, pac[ab]sp */
	{ 0xffffffbf, 0xd503211f, A64_PAC }, /* pac[ab]1716 */
	{ 0xffffffff, 0xd50320ff, A64_PAC }, /* xpaclri */
	{ 0xfffff01f, 0xd503301f, A64_OTHER }, /* barriers */
	{ 0xffffffe0, 0xd53b4220, A64_REFUSED }, /* mrs daif */
	{ 0xfff00000, 0xd5300000, A64_OTHER }, /* mrs */
	{ 0xfff80000, 0xd5080000, A64_OTHER }, /* cache maintenance */
	/* Other branches and system instructions: refused, or stepped as if they did not branch. */
	{ 0x1c000000, 0x14000000, A64_REFUSED },
	/* Literal loads: the kernel steps those to a vector register at the wrong address. */
	{ 0x3b000000, 0x18000000, A64_REFUSED },
	{ 0xffffdbff, 0xdac183fe, A64_REFUSED }, /* pac[nb]i[ab]sppc, which use their address */
	{ 0xffc0001f, 0xf380001f, A64_REFUSED }, /* auti[ab]sppc */
	{ 0x3f800000, 0x08000000, A64_REFUSED }, /* exclusives */
	{ 0x3b200c00, 0x19000400, A64_REFUSED }, /* memory copy and set */
	{ 0x1f800000, 0x11000000, A64_ADD_IMMEDIATE },
	{ 0x1f200000, 0x0b000000, A64_ADD_SHIFTED },
	{ 0x1fe00000, 0x0b200000, A64_ADD_EXTENDED },
	{ 0x1f800000, 0x12000000, A64_LOGIC_IMMEDIATE },
	{ 0x1f000000, 0x0a000000, A64_LOGIC_SHIFTED },
	{ 0x1f800000, 0x12800000, A64_MOVE_WIDE },
	{ 0x3f000000, 0x39000000, A64_SINGLE },
	{ 0x3f200000, 0x38000000, A64_SINGLE },
	{ 0x7e000000, 0x28000000, A64_PAIR },
};

static s64 get_signed_field(u32 code, unsigned int low, unsigned int bits)
{
	return sign_extend64(code >> low, bits - 1);
}

/* A run of ones, rotated within an element that repeats across the register. */
static bool decode_bitmask(struct ps_operation *op)
{
	u32 imms = get_field(op->code, 10, 6),
	    sizes = get_field(op->code, 22, 1) << 6 | (imms ^ 0x3f);
	unsigned int element, ones;
	u64 value;

	if (sizes < 2)
		return false;
	element = BIT(__fls(sizes));
	ones = (imms & (element - 1)) + 1;
	if (element > get_width(op->code) || ones == element)
		return false;
	value = rotate_right(BIT_ULL(ones) - 1, get_field(op->code, 16, 6) & (element - 1),
			     element);
	for (; element < 64; element *= 2)
		value |= value << element;
	op->immediate = value;
	return true;
}

/* The architecture does not say what happens if a base that is written back is also data. */
static bool overlaps_base(const struct ps_operation *op, unsigned int reg)
{
	return op->indexing != A64_OFFSET && reg != 31 && reg == get_field(op->code, 5, 5);
}

static bool decode_single(struct ps_operation *op)
{
	unsigned int opc = get_field(op->code, 22, 2);

	op->size = BIT(get_field(op->code, 30, 2));
	if (op->code & BIT(24)) {
		op->immediate = get_field(op->code, 10, 12) * op->size;
	} else {
		op->immediate = get_signed_field(op->code, 12, 9);
		op->indexing = get_field(op->code, 10, 2);
		if (op->indexing == 2) /* ldtr, sttr */
			return false;
	}
	/* A sign cannot be extended to the size that it has; these are prefetches or unused. */
	if ((opc == 2 && op->size == 8) || (opc == 3 && op->size >= 4))
		return false;
	return !overlaps_base(op, get_field(op->code, 0, 5));
}

static bool decode_pair(struct ps_operation *op)
{
	unsigned int first = get_field(op->code, 0, 5), second = get_field(op->code, 10, 5);
	bool is_frame;

	op->size = get_width(op->code) / 8;
	op->immediate = get_signed_field(op->code, 15, 7) * op->size;
	if (op->code & BIT(23))
		op->indexing = get_field(op->code, 23, 2);
	if ((op->code & BIT(22)) && first == second)
		return false;
	/* With LSE2 a pair is one atomic access, unlike two.  Nobody shares a frame record. */
	is_frame = get_field(op->code, 5, 5) == 31 && (op->indexing != A64_OFFSET || second == 30);
	if (!is_frame && cpu_have_named_feature(USCAT))
		return false;
	return !overlaps_base(op, first) && !overlaps_base(op, second);
}

/* Returns false for the forms of a pattern that are left to the CPU. */
static bool decode_operands(struct ps_operation *op)
{
	u32 code = op->code;

	switch (op->kind) {
	case A64_B:
		op->immediate = get_signed_field(code, 0, 26) * 4;
		return true;
	case A64_B_COND:
	case A64_CBZ:
		op->immediate = get_signed_field(code, 5, 19) * 4;
		return true;
	case A64_TBZ:
		op->immediate = get_signed_field(code, 5, 14) * 4;
		return true;
	case A64_PAC:
		return !cpu_have_named_feature(PACA);
	case A64_ADD_IMMEDIATE:
		op->immediate = get_field(code, 10, 12) << (code & BIT(22) ? 12 : 0);
		return true;
	case A64_ADD_SHIFTED:
		return get_field(code, 22, 2) != 3 && get_field(code, 10, 6) < get_width(code);
	case A64_ADD_EXTENDED:
		return get_field(code, 10, 3) <= 4;
	case A64_LOGIC_IMMEDIATE:
		return decode_bitmask(op);
	case A64_LOGIC_SHIFTED:
		return get_field(code, 10, 6) < get_width(code);
	case A64_MOVE_WIDE:
		op->immediate = (u64)get_field(code, 5, 16) << (16 * get_field(code, 21, 2));
		return get_field(code, 29, 2) != 1 && 16 * get_field(code, 21, 2) < get_width(code);
	case A64_SINGLE:
		return decode_single(op);
	case A64_PAIR:
		return decode_pair(op);
	}
	return true;
}

static void decode_btypes(struct ps_operation *op)
{
	bool is_bti = (op->code & ~0xc0) == 0xd503241f;
	bool accepts_calls = is_bti ? op->code & BIT(6) : (op->code & ~0x40) == 0xd503233f;
	bool accepts_jumps = is_bti && op->code & BIT(7);

	op->faulting_btypes = (accepts_calls ? 0 : BTYPE_BIT(PSR_BTYPE_C)) |
			      (accepts_jumps ? 0 : BTYPE_BIT(PSR_BTYPE_J)) |
			      (accepts_calls || accepts_jumps ? 0 : BTYPE_BIT(PSR_BTYPE_JC));
	/* For br, this is the least strict value.  The right one depends on the page's guard. */
	if (op->kind == A64_BR && !(op->code & BIT(22)) && cpu_have_named_feature(BTI))
		op->next_btype = op->code & BIT(21) ? PSR_BTYPE_C : PSR_BTYPE_JC;
}

int ps_insn_decode(struct ps_insn *insn, const u8 *code, size_t size)
{
	struct ps_operation *op = &insn->op;
	unsigned int i;
	__le32 word;

	if (size < sizeof(word))
		return -EOPNOTSUPP;
	memcpy(&word, code, sizeof(word));
	*insn = (struct ps_insn){ .op.code = le32_to_cpu(word) };
	for (i = 0; i < ARRAY_SIZE(patterns); i++) {
		if ((op->code & patterns[i].mask) == patterns[i].value) {
			op->kind = patterns[i].kind;
			break;
		}
	}
	if (op->kind == A64_REFUSED)
		return -EOPNOTSUPP;
	if (!decode_operands(op))
		op->kind = A64_OTHER;
	decode_btypes(op);

	if (op->kind == A64_OTHER || op->kind >= A64_NOP) {
		insn->step = op->kind == A64_OTHER ? PROBESTAT_STEP_SINGLE : PROBESTAT_STEP_MODULE;
		insn->fallback = PROBESTAT_STEP_SINGLE;
		insn->is_nop = op->code == 0xd503201f;
		return 0;
	}
	insn->step = PROBESTAT_STEP_KERNEL;
	insn->fallback = PROBESTAT_STEP_KERNEL;
	insn->is_branch = op->kind >= A64_B;
	insn->is_conditional = op->kind >= A64_B_COND;
	insn->is_call = (op->kind == A64_B && (op->code & BIT(31))) ||
			(op->kind == A64_BR && (op->code & BIT(21)));
	return 0;
}
