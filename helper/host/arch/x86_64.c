// SPDX-License-Identifier: GPL-2.0
/* The x86-64 decoder, on top of Zydis. */
#include <Zydis/Zydis.h>
#include <elf.h>
#include <sys/param.h>

#include "host/arch/decode_cache.h"

enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	R10,
	R11
};

#define REP_PREFIXES (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)
/* In bytes.  Only fxsave, xsave and the like access more. */
#define MAX_OPERAND_SIZE 64

struct zydis_insn {
	ZydisDecodedInstruction head;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static u8 get_dwarf_reg(ZydisRegister reg)
{
	static const u8 low[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI };
	unsigned int number;

	if (reg == ZYDIS_REGISTER_NONE)
		return NO_REG;
	if (reg < ZYDIS_REGISTER_AL || reg > ZYDIS_REGISTER_R15)
		return OTHER_REG;
	number = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg) -
		 ZYDIS_REGISTER_RAX;
	return number < ARRAY_SIZE(low) ? low[number] : number;
}

static bool is_thread_relative(const ZydisDecodedOperand *operand)
{
	return operand->mem.segment == ZYDIS_REGISTER_FS ||
	       operand->mem.segment == ZYDIS_REGISTER_GS;
}

/* Returns NO_REG unless @operand is a general register of 32 or 64 bits. */
static u8 get_wide_reg(const ZydisDecodedOperand *operand)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || operand->size < 32 ||
	    get_dwarf_reg(operand->reg.value) == OTHER_REG)
		return NO_REG;
	return get_dwarf_reg(operand->reg.value);
}

static u8 get_access(const struct zydis_insn *x86, const ZydisDecodedOperand *operand)
{
	u8 access = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? ACCESS_STORE : 0;

	if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN)
		return 0;
	if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ || !access)
		access |= ACCESS_LOAD;
	if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
	    operand->mem.segment == ZYDIS_REGISTER_SS)
		access |= ACCESS_STACK;
	if (is_thread_relative(operand))
		access |= ACCESS_THREAD;
	if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
		access |= ACCESS_SEVERAL;
	return x86->head.attributes & REP_PREFIXES ? access | ACCESS_REPEATED : access;
}

static void set_memory_operand(struct insn *insn, const ZydisDecodedOperand *from)
{
	struct insn_operand *to = &insn->operand;

	/* This may replace the stack slot of a call or a push. */
	to->base = NO_REG;
	to->offset = from->mem.disp.value;
	to->index = get_dwarf_reg(from->mem.index);
	to->shift = from->mem.scale ? __builtin_ctz(from->mem.scale) : 0;
	to->size = from->mem.type == ZYDIS_MEMOP_TYPE_AGEN ? 0 :
							     MIN(from->size / 8, MAX_OPERAND_SIZE);
	to->pc_relative = from->mem.base == ZYDIS_REGISTER_RIP;
	if (is_thread_relative(from))
		to->base = OTHER_REG;
	else if (to->pc_relative)
		to->offset += insn_get_end(insn);
	else
		to->base = get_dwarf_reg(from->mem.base);
}

/* Returns whether every explicit operand is a general register, an immediate or memory. */
static bool read_operands(struct insn *insn, const struct zydis_insn *x86)
{
	bool general = true;

	/* Backwards, so that an explicit memory operand replaces the implied stack slot. */
	for (int i = x86->head.operand_count - 1; i >= 0; i--) {
		const ZydisDecodedOperand *operand = &x86->operands[i];
		bool written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;

		if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
			u8 reg = get_dwarf_reg(operand->reg.value);

			if (written)
				insn->writes |= REG_BIT(reg);
			if (reg == OTHER_REG && i < x86->head.operand_count_visible)
				general = false;
			if (reg != OTHER_REG && operand->size < 32)
				insn->flags |= INSN_NARROW;
		} else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
			bool several = insn->access && !(insn->access & ACCESS_STACK);

			set_memory_operand(insn, operand);
			insn->access = get_access(x86, operand) | (several ? ACCESS_SEVERAL : 0);
			if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
				insn->flags |= INSN_LOADS;
			if (written)
				insn->flags |= INSN_STORES;
		}
	}
	return general;
}

static void read_branch(struct insn *insn, const struct zydis_insn *x86, enum branch_kind branch)
{
	const ZydisDecodedOperand *target = &x86->operands[0];

	insn->branch = branch;
	insn->writes &= ~REG_BIT(RSP);
	if (target->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		insn->target = insn_get_end(insn) + target->imm.value.s;
		insn->probe = PROBE_EMULATED;
		return;
	}
	insn->flags |= INSN_INDIRECT;
	if (target->type == ZYDIS_OPERAND_TYPE_REGISTER)
		insn->operand = (struct insn_operand){
			.base = get_dwarf_reg(target->reg.value),
			.index = NO_REG,
		};
	if (x86->head.attributes & ZYDIS_ATTRIB_HAS_NOTRACK)
		insn->flags |= INSN_LOCAL;
	if (branch == BRANCH_JUMP)
		insn->probe = PROBE_EMULATED;
}

static void read_category(struct insn *insn, const struct zydis_insn *x86)
{
	switch (x86->head.meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		/* xend is in this category, but is no branch. */
		if (!x86->head.operand_count_visible)
			break;
		insn->flags |= INSN_CONDITIONAL;
		read_branch(insn, x86, BRANCH_JUMP);
		break;
	case ZYDIS_CATEGORY_UNCOND_BR:
		if (x86->head.mnemonic == ZYDIS_MNEMONIC_JMP)
			read_branch(insn, x86, BRANCH_JUMP);
		break;
	case ZYDIS_CATEGORY_CALL:
		read_branch(insn, x86, BRANCH_CALL);
		break;
	case ZYDIS_CATEGORY_RET:
		insn->branch = BRANCH_RETURN;
		insn->probe = PROBE_EMULATED;
		break;
	case ZYDIS_CATEGORY_PUSH:
	case ZYDIS_CATEGORY_POP:
		insn->stack = x86->head.operand_width / 8;
		if (x86->head.meta.category == ZYDIS_CATEGORY_PUSH)
			insn->stack = -insn->stack;
		insn->writes &= ~REG_BIT(RSP);
		if (x86->operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER)
			break;
		insn->probe = PROBE_EMULATED;
		if (insn->stack > 0)
			insn->writes |= REG_BIT(get_dwarf_reg(x86->operands[0].reg.value));
		break;
	case ZYDIS_CATEGORY_NOP:
	case ZYDIS_CATEGORY_WIDENOP:
		insn_init(insn, insn->address, insn->length);
		insn->flags = INSN_PADDING;
		break;
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_INTERRUPT:
		/* Out of line it would give a wrong return address, to a new thread too. */
		insn->probe = PROBE_UNSAFE;
		insn->writes |= REG_BIT(RAX);
		insn->flags |= INSN_EFFECTS;
		break;
	case ZYDIS_CATEGORY_SYSTEM:
	case ZYDIS_CATEGORY_MISC:
		if (x86->head.mnemonic != ZYDIS_MNEMONIC_LEA &&
		    x86->head.mnemonic != ZYDIS_MNEMONIC_LEAVE)
			insn->flags |= INSN_EFFECTS;
		break;
	default:
		break;
	}
}

static void read_move(struct insn *insn, const struct zydis_insn *x86, bool extends_sign)
{
	const ZydisDecodedOperand *from = &x86->operands[1];

	if (insn->flags & INSN_STORES) {
		insn->op = OP_STORE;
		if (from->type == ZYDIS_OPERAND_TYPE_REGISTER)
			insn->dst = get_dwarf_reg(from->reg.value);
		insn->moved[0] = get_wide_reg(from);
		return;
	}
	insn->op = OP_SUM;
	if (insn->flags & INSN_LOADS) {
		insn->op = OP_LOAD;
		insn->moved[0] = from->size < 32 ? NO_REG : get_wide_reg(&x86->operands[0]);
		insn->flags |= extends_sign ? INSN_SIGNED : 0;
	} else if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		insn->operand.offset = from->imm.value.s;
	} else if (extends_sign) {
		insn->operand.index = get_dwarf_reg(from->reg.value);
		insn->operand.size = from->size / 8;
	} else {
		insn->operand.base = get_dwarf_reg(from->reg.value);
	}
}

static void read_arithmetic(struct insn *insn, const struct zydis_insn *x86)
{
	const ZydisDecodedOperand *from = &x86->operands[1];
	bool immediate = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
	ZydisMnemonic mnemonic = x86->head.mnemonic;

	if (immediate)
		insn->immediate = x86->operands[0].size == 8 ? (u8)from->imm.value.u :
							       from->imm.value.s;
	if (immediate && (mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_SUB))
		insn->flags |= INSN_COMPARES;
	if (insn->flags & INSN_LOADS)
		return;
	if (immediate && mnemonic == ZYDIS_MNEMONIC_AND) {
		insn->op = OP_MASK;
	} else if (mnemonic == ZYDIS_MNEMONIC_ADD ||
		   (mnemonic == ZYDIS_MNEMONIC_SUB && immediate)) {
		insn->op = OP_SUM;
		insn->operand.base = insn->dst;
		if (immediate)
			insn->operand.offset = mnemonic == ZYDIS_MNEMONIC_ADD ? from->imm.value.s :
										-from->imm.value.s;
		else
			insn->operand.index = get_dwarf_reg(from->reg.value);
	}
}

/* Sets insn.alu, for an instruction whose first operand is a general register of 32 or 64 bits. */
static void read_alu(struct insn *insn, const struct zydis_insn *x86)
{
	const ZydisDecodedOperand *from = &x86->operands[1];
	u8 dst = insn->dst, src = get_wide_reg(from), count = x86->head.operand_count_visible;

	switch (x86->head.mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
		insn->alu = ALU_ADD_LOADED; /* the other forms are OP_SUM */
		break;
	case ZYDIS_MNEMONIC_SUB:
		if (src != NO_REG)
			insn_set_alu(insn, ALU_ADD_SCALED, dst, src, -1);
		break;
	case ZYDIS_MNEMONIC_INC:
		insn_set_alu(insn, ALU_ADD_CONSTANT, dst, NO_REG, 1);
		break;
	case ZYDIS_MNEMONIC_DEC:
		insn_set_alu(insn, ALU_ADD_CONSTANT, dst, NO_REG, -1);
		break;
	case ZYDIS_MNEMONIC_NEG:
		insn_set_alu(insn, ALU_ADD_SCALED, NO_REG, dst, -1);
		break;
	case ZYDIS_MNEMONIC_SHL:
		if (from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && from->imm.value.u < 32)
			insn_set_alu(insn, ALU_ADD_SCALED, NO_REG, dst, 1LL << from->imm.value.u);
		break;
	case ZYDIS_MNEMONIC_IMUL:
		if (count == 3) {
			insn_set_alu(insn, src == NO_REG ? ALU_MULTIPLE : ALU_ADD_SCALED, NO_REG,
				     src, x86->operands[2].imm.value.s);
		} else if (count == 2 && src != NO_REG) {
			insn_set_alu(insn, ALU_ADD_PRODUCT, NO_REG, dst, 1);
			insn->src[2] = src;
		}
		break;
	case ZYDIS_MNEMONIC_XOR:
		if (src == dst)
			insn_set_alu(insn, ALU_ADD_CONSTANT, NO_REG, NO_REG, 0);
		break;
	default:
		if (x86->head.meta.category == ZYDIS_CATEGORY_CMOV && !insn->access)
			insn_set_alu(insn, ALU_SELECT, dst, src, 0);
	}
}

static void read_mnemonic(struct insn *insn, const struct zydis_insn *x86, bool general)
{
	bool emulated = false;

	switch (x86->head.mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVZX:
		read_move(insn, x86, false);
		emulated = true;
		break;
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
		emulated = true;
		[[fallthrough]];
	case ZYDIS_MNEMONIC_CDQE:
		read_move(insn, x86, true);
		break;
	case ZYDIS_MNEMONIC_LEA:
		insn->op = OP_SUM;
		[[fallthrough]];
	case ZYDIS_MNEMONIC_ENDBR64:
		emulated = true;
		break;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_OR:
	case ZYDIS_MNEMONIC_XOR:
	case ZYDIS_MNEMONIC_CMP:
	case ZYDIS_MNEMONIC_TEST:
		read_arithmetic(insn, x86);
		emulated = !(insn->flags & INSN_STORES);
		break;
	case ZYDIS_MNEMONIC_LEAVE:
		insn->op = OP_SUM;
		insn->dst = RSP;
		insn->operand = (struct insn_operand){ .base = RBP, .index = NO_REG, .offset = 8 };
		break;
	case ZYDIS_MNEMONIC_JBE:
	case ZYDIS_MNEMONIC_JNBE:
		insn->flags |= INSN_ABOVE;
		break;
	case ZYDIS_MNEMONIC_JB:
	case ZYDIS_MNEMONIC_JNB:
		insn->flags |= INSN_BELOW;
		break;
	case ZYDIS_MNEMONIC_DIV:
	case ZYDIS_MNEMONIC_IDIV:
		insn->flags |= INSN_EFFECTS;
		break;
	case ZYDIS_MNEMONIC_INT3:
		insn->flags |= INSN_PADDING;
		break;
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
		insn->branch = BRANCH_TRAP;
		break;
	case ZYDIS_MNEMONIC_PUSHFQ: /* these would see or lose the trap flag */
	case ZYDIS_MNEMONIC_POPFQ:
	case ZYDIS_MNEMONIC_PUSHF:
	case ZYDIS_MNEMONIC_POPF:
	case ZYDIS_MNEMONIC_XBEGIN: /* a trap aborts the transaction */
	case ZYDIS_MNEMONIC_XEND:
		insn->probe = PROBE_UNSAFE;
		break;
	case ZYDIS_MNEMONIC_JRCXZ: /* the kernel does not emulate these branches */
	case ZYDIS_MNEMONIC_LOOP:
	case ZYDIS_MNEMONIC_LOOPE:
	case ZYDIS_MNEMONIC_LOOPNE:
		insn->probe = PROBE_STEPPED;
		break;
	default:
		break;
	}
	if (emulated && general)
		insn->probe = PROBE_EMULATED;
}

/* One-byte opcodes that are invalid, privileged or interrupts: the kernel takes no probe there. */
static bool is_refused_opcode(u8 opcode)
{
	static const char refused[] = "\x06\x07\x0e\x16\x17\x1e\x1f\x27\x2f\x37\x3f\x60\x61\x62"
				      "\x6c\x6d\x6e\x6f\x82\x8e\x9a\xcc\xcd\xce\xcf\xd4\xd5\xd6"
				      "\xe4\xe5\xe6\xe7\xea\xec\xed\xee\xef\xf1\xf4\xfa\xfb";

	return memchr(refused, opcode, sizeof(refused) - 1);
}

/* The kernel takes a vector opcode for the one-byte one, and treats these as branches or nops. */
static bool is_misdecoded_opcode(u8 opcode)
{
	static const char misdecoded[] = "\x90\x9d\xc2\xc3\xca\xcb\xe8\xe9\xeb\xff";

	return (opcode & 0xf0) == 0x70 || memchr(misdecoded, opcode, sizeof(misdecoded) - 1);
}

/*
 * From Linux 6.18 until it moved to 10-byte NOPs, the kernel replaces a probed 5-byte NOP with a
 * call, whose return address overwrites the red zone.  Some releases also take a jump to the next
 * instruction, or an lea of a register to itself, for a NOP.
 */
static bool is_five_byte_nop(const struct insn *insn)
{
	const struct insn_operand *operand = &insn->operand;

	if (insn->length != 5)
		return false;
	return insn->flags & INSN_PADDING ||
	       (insn->branch == BRANCH_JUMP && insn->target == insn_get_end(insn)) ||
	       (insn->op == OP_SUM && !(insn->flags & INSN_LOADS) && operand->base == insn->dst &&
		operand->index == NO_REG && !operand->offset);
}

static enum insn_probe get_kernel_probe_status(const struct insn *insn,
					       const ZydisDecodedInstruction *head)
{
	bool vector = head->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY;
	bool one_byte = !vector && head->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT;

	if (vector && (is_misdecoded_opcode(head->opcode) ||
		       head->encoding == ZYDIS_INSTRUCTION_ENCODING_XOP))
		return PROBE_UNSAFE;
	if (is_five_byte_nop(insn))
		return PROBE_UNSAFE;
	/* xchg with r8 is taken for a nop, and each iteration of a rep hits the probe again. */
	if ((one_byte && head->opcode == 0x90 && head->mnemonic == ZYDIS_MNEMONIC_XCHG) ||
	    head->attributes & REP_PREFIXES)
		return PROBE_UNSAFE;
	if ((vector || one_byte) && is_refused_opcode(head->opcode))
		return PROBE_REFUSED;
	if (head->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
	    head->mnemonic == ZYDIS_MNEMONIC_SYSRET || head->mnemonic == ZYDIS_MNEMONIC_SYSEXIT)
		return PROBE_REFUSED;

	for (unsigned int i = 0; i < head->raw.prefix_count; i++) {
		u8 prefix = head->raw.prefixes[i].value;

		/* lock, the es, cs, ss and ds overrides, and 16-bit branches */
		if (prefix == 0xf0 || (prefix & 0xe7) == 0x26 ||
		    (prefix == 0x66 && insn->branch != BRANCH_NONE && insn->branch != BRANCH_TRAP))
			return PROBE_REFUSED;
		/* The module does not decode a REX prefix before another, or a condition on ecx. */
		if (((prefix & 0xf0) == 0x40 && i + 1 < head->raw.prefix_count) ||
		    ((prefix == 0x65 || prefix == 0x67) && insn->flags & INSN_CONDITIONAL))
			return PROBE_REFUSED;
	}
	return PROBE_EMULATED;
}

static struct insn_layout get_layout(const ZydisDecodedInstruction *head)
{
	const typeof(*head->raw.imm) *immediate = head->raw.imm;
	struct insn_layout layout = { .length = head->length, .opcode_length = head->length };
	u8 offset = immediate->is_relative ? immediate->offset : head->raw.disp.offset;
	u8 bits = immediate->is_relative ? immediate->size : head->raw.disp.size;

	if (head->raw.disp.size)
		layout.opcode_length = head->raw.disp.offset;
	else if (immediate->size)
		layout.opcode_length = immediate->offset;
	if (bits == 8 || bits == 32) {
		layout.displacement_offset = offset;
		layout.displacement_size = bits / 8;
		layout.is_branch = immediate->is_relative;
	}
	return layout;
}

bool x86_64_decode_uncached(struct insn *insn, const u8 *code, size_t size, u64 address)
{
	static ZydisDecoder decoder;
	ZydisDecoderContext context;
	enum insn_probe kernel_status;
	struct zydis_insn x86;
	bool general;

	if (!decoder.stack_width)
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, code, size, &x86.head)))
		return false;
	x86.operands[0].type = ZYDIS_OPERAND_TYPE_UNUSED;
	x86.operands[1].type = ZYDIS_OPERAND_TYPE_UNUSED;
	if (x86.head.operand_count &&
	    ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &x86.head, x86.operands,
						   x86.head.operand_count)))
		return false;

	insn_init(insn, address, x86.head.length);
	insn->probe = PROBE_STEPPED;
	if (x86.operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER)
		insn->dst = get_dwarf_reg(x86.operands[0].reg.value);
	general = read_operands(insn, &x86);
	read_category(insn, &x86);
	read_mnemonic(insn, &x86, general);
	if (insn->op == OP_NONE && insn->dst < NR_REGS && !(insn->flags & INSN_NARROW))
		read_alu(insn, &x86);

	kernel_status = get_kernel_probe_status(insn, &x86.head);
	insn->probe = MAX(insn->probe, kernel_status);
	decode_cache_add(insn, code, get_layout(&x86.head));
	return true;
}

static bool decode(struct insn *insn, const u8 *code, size_t size, u64 address)
{
	return decode_cache_find(insn, code, size, address) ||
	       x86_64_decode_uncached(insn, code, size, address);
}

static struct register_part parse_register(const char *name)
{
	for (ZydisRegister reg = ZYDIS_REGISTER_AL; reg <= ZYDIS_REGISTER_R15; reg++)
		if (!strcmp(name, ZydisRegisterGetString(reg)))
			return (struct register_part){
				.reg = get_dwarf_reg(reg),
				.bits = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, reg),
				.shift = reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH ? 8 :
												0,
			};
	return (struct register_part){ .reg = NO_REG };
}

/* call rel32 is e8, and call *disp32(%rip) is ff 15. */
static size_t guess_call_size(const u8 *code, size_t size, u64)
{
	if (code[0] == 0xe8)
		return 1 + sizeof(s32);
	return size > 1 && code[0] == 0xff && code[1] == 0x15 ? 2 + sizeof(s32) : 0;
}

const struct arch arch_x86_64 = {
	.machine = EM_X86_64,
	.sp = RSP,
	.fp = RBP,
	.link = NO_REG,
	.entry_cfa = 8,
	.alignment = 1,
	.nr_regs = 16,
	.red_zone = 128,
	.nr_argument_regs = 6,
	.argument_regs = { RDI, RSI, RDX, RCX, R8, R9 },
	.result_regs = { RAX, RDX },
	.results = BIT(RAX) | BIT(RDX),
	.call_clobbers = BIT(RAX) | BIT(RDX) | BIT(RCX) | BIT(RSI) | BIT(RDI) | BIT(R8) | BIT(R9) |
			 BIT(R10) | BIT(R11),
	.got_relocation = R_X86_64_GLOB_DAT,
	.call_pushes_return_address = true,
	.has_shadow_stack_note = true,
	.has_att_syntax = true,
	.has_data_flow = true,
	.parse_register = parse_register,
	.guess_call_size = guess_call_size,
	.decode = decode,
};
