// SPDX-License-Identifier: GPL-2.0
/*
 * A32 instructions.  The module emulates none.  A breakpoint has the condition of the instruction
 * that it replaces, so a handler runs only if that holds.
 */
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <asm/opcodes.h>

#include "cpu.h"

enum a32_kind {
	A32_OTHER,
	A32_REFUSED,
	A32_WRITES_PC,
	/* The kernel emulates these. */
	A32_SIMPLE,
	A32_B,
	A32_BLX_THUMB,
	A32_BX,
};

#define CONDITION_ALWAYS 0xe

/* The first match counts. */
static const struct {
	u32 mask;
	u32 value;
	enum a32_kind kind;
} patterns[] = {
	{ 0xfe000000, 0xfa000000, A32_BLX_THUMB },
	{ 0xfe300000, 0xf4100000, A32_SIMPLE }, /* preloads */
	{ 0xfe300010, 0xf6100000, A32_SIMPLE },
	{ 0xf0000000, 0xf0000000, A32_REFUSED }, /* NEON, barriers */
	{ 0x0c000000, 0x0c000000, A32_REFUSED }, /* coprocessors, VFP, svc */
	{ 0x0f0000f0, 0x01000090, A32_REFUSED }, /* exclusives */
	{ 0x0ff000f0, 0x07f000f0, A32_REFUSED }, /* udf, and so the breakpoints */
	{ 0x0e00c000, 0x0800c000, A32_REFUSED }, /* a list with lr and pc */
	{ 0x0e000000, 0x0a000000, A32_B },
	{ 0x0ff000d0, 0x01200010, A32_BX },
	{ 0x0ff000f0, 0x01000000, A32_SIMPLE }, /* mrs */
	{ 0xffffffff, 0xe1a0c00d, A32_SIMPLE }, /* mov ip, sp */
	{ 0x0fff00ff, 0x03200001, A32_OTHER }, /* yield */
	{ 0x0fff00fc, 0x03200000, A32_SIMPLE }, /* nop, wfe, wfi */
	{ 0x0e108000, 0x08108000, A32_WRITES_PC }, /* ldm */
	{ 0x0e000010, 0x06000010, A32_OTHER }, /* media */
	{ 0x0c10f000, 0x0410f000, A32_WRITES_PC }, /* ldr */
	{ 0x0d800000, 0x01000000, A32_OTHER }, /* comparisons and miscellaneous */
	{ 0x0c00f000, 0x0000f000, A32_WRITES_PC }, /* arithmetic */
};

int ps_insn_decode(struct ps_insn *insn, const u8 *code, size_t size)
{
	struct ps_operation *op = &insn->op;
	unsigned int i;
	u32 word;

	if (size < sizeof(word))
		return -EOPNOTSUPP;
	memcpy(&word, code, sizeof(word));
	*insn = (struct ps_insn){ .op.code = __mem_to_opcode_arm(word) };
	for (i = 0; i < ARRAY_SIZE(patterns); i++) {
		if ((op->code & patterns[i].mask) == patterns[i].value) {
			op->kind = patterns[i].kind;
			break;
		}
	}
	if (op->kind == A32_REFUSED)
		return -EOPNOTSUPP;

	insn->step = op->kind >= A32_SIMPLE ? PROBESTAT_STEP_KERNEL : PROBESTAT_STEP_SINGLE;
	insn->fallback = insn->step;
	insn->is_branch = op->kind == A32_WRITES_PC || op->kind >= A32_B;
	insn->is_conditional = insn->is_branch && op->code >> 28 < CONDITION_ALWAYS;
	insn->is_call = op->kind == A32_BLX_THUMB || (op->kind == A32_B && (op->code & BIT(24))) ||
			(op->kind == A32_BX && (op->code & BIT(5)));
	return 0;
}

bool ps_insn_emulate(const struct ps_insn *insn, struct pt_regs *regs)
{
	return false;
}

bool ps_insn_is_taken(const struct ps_insn *insn, struct pt_regs *regs)
{
	return arm_check_condition(insn->op.code, regs->ARM_cpsr) != ARM_OPCODE_CONDTEST_FAIL;
}

unsigned long ps_insn_get_target(const struct ps_insn *insn, struct pt_regs *regs)
{
	unsigned int reg = insn->op.code & 0xf;

	if (insn->op.kind == A32_B)
		return regs->ARM_pc + 8 + sign_extend32(insn->op.code, 23) * 4;
	if (insn->op.kind == A32_BX && reg != 15)
		return ps_strip_code_address(regs->uregs[reg]);
	return 0;
}
