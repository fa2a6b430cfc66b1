// SPDX-License-Identifier: GPL-2.0
/* The decoded memory access and result of instructions, against their assembly. */
#include <dwarf.h>

#include "host/annotate/linear.h"
#include "lib/format.h"
#include "tap.h"

#define ADDRESS 0x1100

/* Registers have DWARF's numbers: on x86-64, r0 is rax, r1 rdx, r2 rcx, r5 rdi and r7 rsp. */
static const struct {
	const char *assembly, *code, *effect;
} x86_cases[] = {
	{ "mov 16(%rdx,%rcx,8),%rax", "\x48\x8b\x44\xca\x10", "load 8 r0 [ r1 8*r2 16 ]" },
	{ "addl $1,4(%rdx)", "\x83\x42\x04\x01", "load store 4 [ r1 4 ]" },
	{ "mov %rdx,64(%rip)", "\x48\x89\x15\x40\0\0\0", "store 8 r1 [ image 4423 ]" },
	{ "mov %fs:40,%rax", "\x64\x48\x8b\x04\x25\x28\0\0\0", "load thread 8 r0 [ 40 ]" },
	{ "rep stosq", "\xf3\x48\xab", "store repeated 8 [ r5 0 ]" },
	{ "movsb", "\xa4", "several" },
	{ "vpgatherdd %xmm2,(%rdx,%xmm1,4),%xmm0", "\xc4\xe2\x69\x90\x04\x8a", "several" },
	{ "push 8(%rdx)", "\xff\x72\x08", "load 8 [ r1 8 ] r7 = r7 -8" },
	{ "add (%rdx),%rax", "\x48\x03\x02", "load 8 [ r1 0 ] r0 += loaded" },
	{ "lea 8(%rdx,%rdx,2),%rax", "\x48\x8d\x44\x52\x08", "r0 = r1 2*r1 8" },
	{ "sub %rdx,%rax", "\x48\x29\xd0", "r0 = r0 -1*r1 0" },
	{ "dec %eax", "\xff\xc8", "r0 = r0 -1" },
	{ "neg %rax", "\x48\xf7\xd8", "r0 = -1*r0 0" },
	{ "cltq", "\x48\x98", "r0 = r0 0" },
	{ "shl $4,%rax", "\x48\xc1\xe0\x04", "r0 = 16*r0 0" },
	{ "imul $24,%rdx,%rax", "\x48\x6b\xc2\x18", "r0 = 24*r1 0" },
	{ "imul $24,(%rdx),%rax", "\x48\x6b\x02\x18", "load 8 [ r1 0 ] r0 = multiple of 24" },
	{ "imul %rdx,%rax", "\x48\x0f\xaf\xc2", "r0 = 1*r0*r1 0" },
	{ "and $0xf0,%eax", "\x25\xf0\0\0\0", "r0 &= 240" },
	{ "and $-16,%rax", "\x48\x83\xe0\xf0", "r0 &= -16" },
	{ "xor %eax,%eax", "\x31\xc0", "r0 = 0" },
	{ "cmove %rdx,%rax", "\x48\x0f\x44\xc2", "r0 = r0 or r1" },
	{ "mov %dl,%al", "\x88\xd0", "r0 clobbered" },
	{ "loop .", "\xe2\xfe", "r2 clobbered" },
	{ "call *%rdx", "\xff\xd2", "stack call r1" },
};

static const struct {
	const char *assembly;
	u32 word;
	const char *effect;
} arm64_cases[] = {
	{ "ldr x1, [x2, #16]", 0xf9400841, "load 8 r1 [ r2 16 ]" },
	{ "str w1, [x2], #-4", 0xb81fc441, "store 4 r1 [ r2 0 ] r2 = r2 -4" },
	{ "ldrb w1, [x2, #3]!", 0x38403c41, "load 1 r1 [ r2 3 ] r2 = r2 3" },
	{ "ldr q0, [x2, #32]", 0x3dc00840, "load 16 [ r2 32 ]" },
	{ "ldr x1, [x2, x3, lsl #3]", 0xf8637841, "load 8 r1 [ r2 8*r3 0 ]" },
	{ "prfm pldl1keep, [x2, #8]", 0xf9800440, "load 8 [ r2 8 ]" },
	{ "ldadd x1, x3, [x2]", 0xf8210043, "load store 8 [ r2 0 ]" },
	{ "ldapr x1, [x2]", 0xf8bfc041, "load 8 r1 [ r2 0 ]" },
	{ "ldraa x1, [x2]", 0xf8200441, "several" },
	{ "stp x1, x3, [sp, #-32]!", 0xa9be0fe1, "store 8 r1 r3 [ r31 -32 ] r31 = r31 -32" },
	{ "ldp s0, s1, [x2, #8]", 0x2d410440, "load 4 [ r2 8 ]" },
	{ "ldar w1, [x2]", 0x88dffc41, "load 4 r1 [ r2 0 ]" },
	{ "casal x1, x3, [x2]", 0xc8e1fc43, "load store 8 [ r2 0 ]" },
	{ "ldr x1, .+64", 0x58000201, "load 8 [ image 4416 ]" },
	{ "ld1 {v0.16b}, [x2], #16", 0x4cdf7040, "load 1 [ r2 0 ]" },
	{ "ld1d z0.d, p0/z, [x2]", 0xa5e0a040, "several" },
	{ "adrp x1, .+0x2000", 0xd0000001, "r1 = image 12288" },
	{ "adr x1, .+12", 0x10000061, "r1 = image 4364" },
	{ "sub x1, x2, #1, lsl #12", 0xd1400441, "r1 = r2 -4096" },
	{ "movk x1, #7, lsl #16", 0xf2a000e1, "r1 at bit 16 = 7" },
	{ "mov x1, #-3", 0x92800041, "r1 = -3" },
	{ "mov x1, #0xff00ff00ff00ff", 0xb2009fe1, "r1 = 71777214294589695" },
	{ "and x1, x2, #0xf0", 0x927c0c41, "r1 = multiple of 16" },
	{ "lsl x1, x2, #4", 0xd37cec41, "r1 = 16*r2 0" },
	{ "sxtw x1, w2", 0x93407c41, "r1 = r2 0" },
	{ "ubfiz x1, x2, #3, #8", 0xd37d1c41, "r1 = multiple of 8" },
	{ "sub x1, x2, x3, lsl #2", 0xcb030841, "r1 = r2 -4*r3 0" },
	{ "add x1, sp, w3, sxtw #3", 0x8b23cfe1, "r1 = r31 8*r3 0" },
	{ "msub x1, x2, x3, x4", 0x9b039041, "r1 = -1*r2*r3 r4 0" },
	{ "csel x1, x2, xzr, eq", 0x9a9f0041, "r1 = r2 or r255" },
	{ "blr x5", 0xd63f00a0, "call r5" },
};

static char *text;

#define append_text(...) append_format(&text, " ", __VA_ARGS__)

static void check_text(const char *expected, const char *name)
{
	is_str(text ?: "", expected, "%s", name);
	free(text);
	text = NULL;
}

static void format_term(u8 reg, s64 factor)
{
	if (reg < NR_REGS && factor == 1)
		append_text("r%u", reg);
	else if (reg < NR_REGS && factor)
		append_text("%lld*r%u", factor, reg);
}

static void format_sum(struct sum sum)
{
	for (size_t i = 0; i < ARRAY_SIZE(sum.terms); i++)
		format_term(sum.terms[i].reg, sum.terms[i].factor);
	append_text("%lld", sum.offset);
}

static void format_operand(const struct insn_operand *operand)
{
	if (operand->pc_relative)
		append_text("image");
	format_sum(sum_from_operand(operand));
}

static void format_access(const struct insn *insn)
{
	static const char *const kinds[] = { "load", "store", "", "thread", "repeated" };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (insn->access & BIT(i))
			append_text("%s", kinds[i]);
	append_text("%u", insn_get_element_size(insn));
	format_term(insn->moved[0], 1);
	format_term(insn->moved[1], 1);
	append_text("[");
	format_operand(&insn->operand);
	append_text("]");
}

static void format_alu(const struct insn *insn)
{
	const u8 *src = insn->src;

	append_text("r%u", insn->dst);
	if (insn->alu == ALU_ADD_LOADED) {
		append_text("+= loaded");
	} else if (insn->alu == ALU_SELECT) {
		append_text("= r%u or r%u", src[0], src[1]);
	} else if (insn->alu == ALU_INSERT) {
		append_text("at bit %u = %lld", insn->insert_shift, insn->immediate);
	} else if (insn->alu == ALU_MULTIPLE) {
		append_text("= multiple of %lld", insn->immediate);
	} else {
		append_text("=");
		if (insn->alu == ALU_ADD_PRODUCT)
			append_text("%lld*r%u*r%u", insn->immediate, src[1], src[2]);
		format_term(src[0], 1);
		if (insn->alu == ALU_ADD_SCALED)
			format_term(src[1], insn->immediate);
		append_text("%lld", insn->alu == ALU_ADD_CONSTANT ? insn->immediate : 0);
	}
}

static void format_effect(const struct arch *arch, const void *code)
{
	struct insn insn;

	if (!arch->decode(&insn, code, 15, ADDRESS))
		return;
	if (insn.access & ACCESS_SEVERAL) {
		append_text("several");
		return;
	}
	if (insn.access & ACCESS_STACK)
		append_text("stack");
	else if (insn.access)
		format_access(&insn);

	if (insn.stack || insn.operand.writeback) {
		u8 base = insn.stack ? arch->sp : insn.operand.base;

		append_text("r%u = r%u %d", base, base, insn.stack ?: insn.operand.writeback);
	} else if (insn.op == OP_SUM && !(insn.flags & INSN_NARROW)) {
		append_text("r%u =", insn.dst);
		format_operand(&insn.operand);
	} else if (insn.op == OP_MASK) {
		append_text("r%u &= %lld", insn.dst, insn.immediate);
	} else if (insn.alu) {
		format_alu(&insn);
	} else {
		for (u8 reg = 0; !insn.access && reg < NR_REGS; reg++)
			if (insn.writes & BIT(reg))
				append_text("r%u clobbered", reg);
	}
	if (insn.branch == BRANCH_CALL)
		append_text("call r%u", insn.operand.base);
}

static void test_sum(const char *expected, const char *name, const Dwarf_Op *ops)
{
	struct sum sum;
	size_t nr = 0;

	while (ops[nr].atom)
		nr++;
	if (sum_from_dwarf(&sum, ops, nr, 16))
		format_sum(sum);
	check_text(expected, name);
}

#define OP(name, operand) ((Dwarf_Op){ .atom = DW_OP_##name, .number = (operand) })
#define OPS(...) ((Dwarf_Op[]){ __VA_ARGS__, {} })

static void test_sums(void)
{
	test_sum("r1 24*r2 56", "a base and a scaled index",
		 OPS(OP(breg1, 0), OP(breg2, 2), OP(lit24, 0), OP(mul, 0), OP(plus, 0),
		     OP(plus_uconst, 8)));
	test_sum("r1 -8*r2 0", "a shift and a difference",
		 OPS(OP(breg1, 0), OP(breg2, 0), OP(const1u, 3), OP(shl, 0), OP(minus, 0)));
	test_sum("3*r1 0", "an exact division that is multiplied out again",
		 OPS(OP(breg1, 0), OP(consts, 8), OP(div, 0), OP(consts, 24), OP(mul, 0)));
	test_sum("", "a sum of three registers is rejected",
		 OPS(OP(breg1, 0), OP(breg2, 0), OP(plus, 0), OP(breg3, 0), OP(plus, 0)));
	test_sum("", "a product of two registers is rejected",
		 OPS(OP(breg1, 0), OP(breg2, 0), OP(mul, 0)));
	test_sum("", "a sum of constants is rejected", OPS(OP(lit1, 0), OP(lit2, 0), OP(plus, 0)));
	test_sum("", "a vector register is rejected", OPS(OP(breg17, 0), OP(lit2, 0), OP(plus, 0)));
}

int main(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(x86_cases); i++) {
		format_effect(&arch_x86_64, x86_cases[i].code);
		check_text(x86_cases[i].effect, x86_cases[i].assembly);
	}
	for (size_t i = 0; i < ARRAY_SIZE(arm64_cases); i++) {
		format_effect(&arch_arm64, &arm64_cases[i].word);
		check_text(arm64_cases[i].effect, arm64_cases[i].assembly);
	}
	test_sums();
	return finish();
}
