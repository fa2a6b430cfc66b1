// SPDX-License-Identifier: GPL-2.0
/* Emulates the instructions that decode.c accepts, on a thread's registers and memory. */
#include <asm/processor-flags.h>

#include "arch/generic/user_access.h"
#include "cpu.h"

#define ARITHMETIC_FLAGS                                                                 \
	(X86_EFLAGS_CF | X86_EFLAGS_PF | X86_EFLAGS_AF | X86_EFLAGS_ZF | X86_EFLAGS_SF | \
	 X86_EFLAGS_OF)

const u8 ps_dwarf_offsets[PS_NR_DWARF_REGS] = {
	X86_REG(ax),  X86_REG(dx),  X86_REG(cx),  X86_REG(bx),	X86_REG(si),  X86_REG(di),
	X86_REG(bp),  X86_REG(sp),  X86_REG(r8),  X86_REG(r9),	X86_REG(r10), X86_REG(r11),
	X86_REG(r12), X86_REG(r13), X86_REG(r14), X86_REG(r15), X86_REG(ip),
};

/* The bits of the result above the operand's size are undefined. */
static __always_inline u64 get_register(const struct pt_regs *regs, u8 offset)
{
	return *(const u64 *)((const u8 *)regs + offset);
}

static __always_inline void set_register(struct pt_regs *regs, u8 offset, u8 size, u64 value)
{
	void *reg = (u8 *)regs + offset;

	if (likely(size >= 4))
		*(u64 *)reg = size == 8 ? value : (u32)value;
	else if (size == 2)
		*(u16 *)reg = value;
	else
		*(u8 *)reg = value;
}

static __always_inline unsigned long get_effective_address(const struct ps_operation *op,
							   const struct pt_regs *regs)
{
	unsigned long address = op->displacement;

	if (op->base != X86_NONE)
		address += get_register(regs, op->base);
	if (op->base == X86_REG(ip))
		address += op->length;
	if (op->index != X86_NONE)
		address += get_register(regs, op->index) << op->shift;
	return address;
}

static unsigned long get_linear_address(const struct ps_operation *op, const struct pt_regs *regs)
{
	return get_effective_address(op, regs) + (op->in_fs ? ps_get_thread_pointer() : 0);
}

static __always_inline u64 get_operand(const struct ps_operation *op, const struct pt_regs *regs,
				       u8 operand, u64 loaded)
{
	if (operand < X86_NONE)
		return get_register(regs, operand);
	return operand == X86_IMMEDIATE ? op->immediate : loaded;
}

/*
 * Each kind of instruction has a function of its own, which then needs no stack frame.  Those with
 * a @loaded argument are given the value of their memory operand, if they read one.
 */
static __always_inline bool advance_ip(const struct ps_operation *op, struct pt_regs *regs)
{
	regs->ip += op->length;
	return true;
}

static noinline bool emulate_move(const struct ps_operation *op, struct pt_regs *regs, u64 loaded)
{
	u64 value = get_operand(op, regs, op->from, loaded);

	if (op->source_size < op->size) {
		unsigned int unused = 64 - 8 * op->source_size;

		value <<= unused;
		value = op->is_signed ? (s64)value >> unused : value >> unused;
	}
	set_register(regs, op->to, op->size, value);
	return advance_ip(op, regs);
}

static noinline bool emulate_lea(const struct ps_operation *op, struct pt_regs *regs)
{
	set_register(regs, op->to, op->size, get_effective_address(op, regs));
	return advance_ip(op, regs);
}

/* The CPU works out the flags itself, so even those that it leaves undefined are the same. */
#define CALCULATE(instruction)                                       \
	asm(instruction "\n\tpushf\n\tpop %[flags]"                  \
	    : [a] "+r"(a), [flags] "=r"(*flags), ASM_CALL_CONSTRAINT \
	    : [b] "r"(b)                                             \
	    : "cc")

#define DEFINE_CALCULATION(name)                                                                 \
	static __always_inline u64 calculate_##name(u64 a, u64 b, u8 size, unsigned long *flags) \
	{                                                                                        \
		if (size == 8)                                                                   \
			CALCULATE(#name " %q[b], %q[a]");                                        \
		else if (size == 4)                                                              \
			CALCULATE(#name " %k[b], %k[a]");                                        \
		else if (size == 2)                                                              \
			CALCULATE(#name " %w[b], %w[a]");                                        \
		else                                                                             \
			CALCULATE(#name " %b[b], %b[a]");                                        \
		return a;                                                                        \
	}

DEFINE_CALCULATION(add)
DEFINE_CALCULATION(or)
DEFINE_CALCULATION(and)
DEFINE_CALCULATION(sub)
DEFINE_CALCULATION(xor)

static __always_inline void set_flags(struct pt_regs *regs, unsigned long flags)
{
	regs->flags = (regs->flags & ~ARITHMETIC_FLAGS) | (flags & ARITHMETIC_FLAGS);
}

static noinline bool emulate_reserve(const struct ps_operation *op, struct pt_regs *regs)
{
	unsigned long flags;

	regs->sp = calculate_sub(regs->sp, op->immediate, 8, &flags);
	set_flags(regs, flags);
	return advance_ip(op, regs);
}

static noinline bool emulate_arithmetic(const struct ps_operation *op, struct pt_regs *regs,
					u64 loaded)
{
	u64 a = get_operand(op, regs, op->to, loaded), b = get_operand(op, regs, op->from, loaded);
	unsigned long flags;

	if (op->kind == X86_SUB)
		a = calculate_sub(a, b, op->size, &flags);
	else if (op->kind == X86_AND)
		a = calculate_and(a, b, op->size, &flags);
	else if (op->kind == X86_ADD)
		a = calculate_add(a, b, op->size, &flags);
	else if (op->kind == X86_XOR)
		a = calculate_xor(a, b, op->size, &flags);
	else
		a = calculate_or(a, b, op->size, &flags);

	set_flags(regs, flags);
	if (!op->flags_only)
		set_register(regs, op->to, op->size, a);
	return advance_ip(op, regs);
}

static noinline __flatten bool emulate_push(const struct ps_operation *op, struct pt_regs *regs)
{
	if (!ps_user_store(regs->sp - 8, 8, get_register(regs, op->from)))
		return false;
	regs->sp -= 8;
	return advance_ip(op, regs);
}

static noinline __flatten bool emulate_pop(const struct ps_operation *op, struct pt_regs *regs)
{
	u64 value;

	if (!ps_user_load(regs->sp, 8, &value))
		return false;
	regs->sp += 8;
	set_register(regs, op->to, 8, value);
	return advance_ip(op, regs);
}

/*
 * A bad target must fault in the branch, not after it.  And if the instruction pointer stays
 * where it is, the kernel runs the instruction once more.
 */
static __always_inline bool jump_to(struct pt_regs *regs, unsigned long target)
{
	if (target >= TASK_SIZE_MAX || target == regs->ip)
		return false;
	regs->ip = target;
	return true;
}

static noinline __flatten bool emulate_return(struct pt_regs *regs)
{
	u64 target;

	if (ps_has_shadow_stack() || !ps_user_load(regs->sp, 8, &target) || !jump_to(regs, target))
		return false;
	regs->sp += 8;
	return true;
}

static __always_inline bool emulate_on_values(const struct ps_operation *op, struct pt_regs *regs,
					      u64 loaded)
{
	if (op->kind >= X86_ADD)
		return emulate_arithmetic(op, regs, loaded);
	if (op->kind == X86_MOV)
		return emulate_move(op, regs, loaded);
	return jump_to(regs, get_operand(op, regs, op->from, loaded));
}

static noinline __flatten bool emulate_on_memory(const struct ps_operation *op,
						 struct pt_regs *regs)
{
	unsigned long address = get_linear_address(op, regs);
	u64 loaded;

	if (op->kind == X86_MOV && op->to == X86_MEMORY)
		return ps_user_store(address, op->size, get_operand(op, regs, op->from, 0)) &&
		       advance_ip(op, regs);
	return ps_user_load(address, op->source_size, &loaded) &&
	       emulate_on_values(op, regs, loaded);
}

bool ps_insn_emulate(const struct ps_insn *insn, struct pt_regs *regs)
{
	const struct ps_operation *op = &insn->op;

	/* Only the CPU can raise single-step, alignment and watchpoint exceptions. */
	if (unlikely((regs->flags & (X86_EFLAGS_TF | X86_EFLAGS_AC)) || current->ptrace))
		return false;

	if (op->kind == X86_RET)
		return emulate_return(regs);
	if (op->kind == X86_NOP)
		return advance_ip(op, regs);
	if (op->kind == X86_PUSH)
		return emulate_push(op, regs);
	if (op->kind == X86_RESERVE)
		return emulate_reserve(op, regs);
	if (op->kind == X86_LEA)
		return emulate_lea(op, regs);
	if (op->kind == X86_POP)
		return emulate_pop(op, regs);
	if (op->from == X86_MEMORY || op->to == X86_MEMORY)
		return emulate_on_memory(op, regs);
	return emulate_on_values(op, regs, 0);
}

bool ps_insn_is_taken(const struct ps_insn *insn, struct pt_regs *regs)
{
	static const u16 any_of[] = {
		X86_EFLAGS_OF,
		X86_EFLAGS_CF,
		X86_EFLAGS_ZF,
		X86_EFLAGS_CF | X86_EFLAGS_ZF,
		X86_EFLAGS_SF,
		X86_EFLAGS_PF,
		0,
		X86_EFLAGS_ZF,
	};
	bool less = !(regs->flags & X86_EFLAGS_SF) != !(regs->flags & X86_EFLAGS_OF);
	u8 opcode = insn->op.condition;
	bool holds;

	switch (opcode) {
	case 0xe0 ... 0xe1: /* loopne, loope */
		return regs->cx != 1 && !!(regs->flags & X86_EFLAGS_ZF) == (opcode & 1);
	case 0xe2: /* loop */
		return regs->cx != 1;
	case 0xe3: /* jrcxz */
		return !regs->cx;
	}
	holds = (regs->flags & any_of[(opcode >> 1) & 7]) || (opcode >= 0x7c && less);
	return holds != (opcode & 1);
}

unsigned long ps_insn_get_target(const struct ps_insn *insn, struct pt_regs *regs)
{
	const struct ps_operation *op = &insn->op;
	u64 loaded = 0;

	if (op->kind == X86_RELATIVE)
		return regs->ip + op->length + op->immediate;
	if (op->kind != X86_JUMP ||
	    (op->from == X86_MEMORY && !ps_user_load(get_linear_address(op, regs), 8, &loaded)))
		return 0;
	return get_operand(op, regs, op->from, loaded);
}
