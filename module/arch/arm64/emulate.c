// SPDX-License-Identifier: GPL-2.0
/* Emulates the instructions that decode.c accepts, on a thread's registers and memory. */
#include <linux/mm.h>
#include <linux/sched/signal.h>

#include "arch/generic/user_access.h"
#include "cpu.h"
#include "fields.h"

#define FLAGS_NZCV (PSR_N_BIT | PSR_Z_BIT | PSR_C_BIT | PSR_V_BIT)

static u64 truncate_to_width(u32 code, u64 value)
{
	return code & BIT(31) ? value : (u32)value;
}

/* Register 31 is zero in most places, and the stack pointer in a few. */
static u64 get_register(struct pt_regs *regs, u32 code, unsigned int low)
{
	unsigned int reg = get_field(code, low, 5);

	return reg == 31 ? 0 : ps_get_reg(regs, reg);
}

static u64 get_register_or_sp(struct pt_regs *regs, u32 code)
{
	return ps_get_reg(regs, get_field(code, 5, 5));
}

static void set_register_or_sp(struct pt_regs *regs, unsigned int reg, u64 value)
{
	((u64 *)&regs->user_regs)[reg] = value;
}

static void set_result(struct pt_regs *regs, u32 code, u64 value, bool may_be_sp)
{
	if (may_be_sp || get_field(code, 0, 5) != 31)
		set_register_or_sp(regs, get_field(code, 0, 5), truncate_to_width(code, value));
}

static u64 get_shifted_operand(struct pt_regs *regs, u32 code)
{
	u64 value = truncate_to_width(code, get_register(regs, code, 16));
	unsigned int by = get_field(code, 10, 6);

	switch (get_field(code, 22, 2)) {
	case 0:
		return value << by;
	case 1:
		return value >> by;
	case 2:
		return sign_extend64(value, get_width(code) - 1) >> by;
	}
	return rotate_right(value, by, get_width(code));
}

static u64 get_extended_operand(struct pt_regs *regs, u32 code)
{
	unsigned int top = (8 << get_field(code, 13, 2)) - 1;
	u64 value = get_register(regs, code, 16) & GENMASK_ULL(top, 0);

	if (code & BIT(15))
		value = sign_extend64(value, top);
	return value << get_field(code, 10, 3);
}

/* @result is at the top of 64 bits, where the flags of both widths come out alike. */
static void set_flags(struct pt_regs *regs, u64 result, bool carry, bool overflow)
{
	regs->pstate = (regs->pstate & ~FLAGS_NZCV) | ((s64)result < 0 ? PSR_N_BIT : 0) |
		       (result ? 0 : PSR_Z_BIT) | (carry ? PSR_C_BIT : 0) |
		       (overflow ? PSR_V_BIT : 0);
}

/* Each kind of instruction has a function of its own, which then needs no stack frame. */
static __always_inline bool advance_pc(struct pt_regs *regs)
{
	regs->pc += 4;
	return true;
}

static noinline __flatten bool emulate_add(struct pt_regs *regs, u32 code, u64 b, bool may_be_sp)
{
	u64 a = may_be_sp ? get_register_or_sp(regs, code) : get_register(regs, code, 5);
	bool subtracts = code & BIT(30), sets_flags = code & BIT(29);
	unsigned int unused = 64 - get_width(code);
	u64 result = subtracts ? a - b : a + b;

	set_result(regs, code, result, may_be_sp && !sets_flags);
	if (!sets_flags)
		return advance_pc(regs);
	a <<= unused;
	b <<= unused;
	result <<= unused;
	if (subtracts)
		set_flags(regs, result, a >= b, (s64)((a ^ b) & (a ^ result)) < 0);
	else
		set_flags(regs, result, result < a, (s64)(~(a ^ b) & (a ^ result)) < 0);
	return advance_pc(regs);
}

static noinline __flatten bool emulate_logic(struct pt_regs *regs, u32 code, u64 b, bool may_be_sp)
{
	unsigned int opc = get_field(code, 29, 2);
	u64 a = get_register(regs, code, 5);
	u64 result = opc == 1 ? a | b : opc == 2 ? a ^ b : a & b;

	set_result(regs, code, result, may_be_sp && opc != 3);
	if (opc == 3)
		set_flags(regs, result << (64 - get_width(code)), false, false);
	return advance_pc(regs);
}

static noinline __flatten bool emulate_move_wide(struct pt_regs *regs, u32 code, u64 value)
{
	if (!(code & BIT(30))) /* movn */
		value = ~value;
	else if (code & BIT(29)) /* movk */
		value |= get_register(regs, code, 0) &
			 ~(0xffffULL << (16 * get_field(code, 21, 2)));
	set_result(regs, code, value, false);
	return advance_pc(regs);
}

/* The second register of a pair is in the field 10 bits above that of the first. */
static bool store_registers(u32 code, struct pt_regs *regs, u64 address, size_t size, size_t count)
{
	for (; count; count--, address += size, code >>= 10)
		if (!ps_user_store(address, size, get_register(regs, code, 0)))
			return false;
	return true;
}

static bool load_registers(u32 code, struct pt_regs *regs, u64 address, size_t size, size_t count)
{
	unsigned int opc = get_field(code, 22, 2);
	u64 previous, value = 0;
	size_t i;

	for (i = 0; i < count; i++, address += size) {
		previous = value;
		if (!ps_user_load(address, size, &value))
			return false;
	}
	if (count == 2) {
		pt_regs_write_reg(regs, get_field(code, 0, 5), previous);
		pt_regs_write_reg(regs, get_field(code, 10, 5), value);
		return true;
	}
	if (opc >= 2)
		value = sign_extend64(value, 8 * size - 1);
	pt_regs_write_reg(regs, get_field(code, 0, 5), opc == 3 ? (u32)value : value);
	return true;
}

/* Flattened, so that its cost is near that of the addition on which the helper calibrates. */
static noinline __flatten bool emulate_transfer(const struct ps_operation *op, struct pt_regs *regs)
{
	size_t size = op->size, count = op->kind - A64_SINGLE + 1;
	u32 code = op->code;
	unsigned int base_reg = get_field(code, 5, 5);
	u64 base = ps_get_reg(regs, base_reg), indexed = base + op->immediate;
	u64 address = op->indexing == A64_POST_INDEX ? base : indexed;
	bool is_load = code & (count == 2 ? BIT(22) : GENMASK(23, 22));

	/* The CPU checks the alignment of sp, and checks memory tags more strictly than uaccess. */
	if ((base_reg == 31 && !IS_ALIGNED(base, 16)) || ps_checks_memory_tags())
		return false;
	/* Within one page, both halves of a pair succeed or neither does. */
	if (count == 2 && offset_in_page(address) + 2 * size > PAGE_SIZE)
		return false;
	if (!(is_load ? load_registers(code, regs, address, size, count) :
			store_registers(code, regs, address, size, count)))
		return false;
	if (op->indexing != A64_OFFSET)
		set_register_or_sp(regs, base_reg, indexed);
	return advance_pc(regs);
}

static noinline __flatten bool emulate_arithmetic(const struct ps_operation *op,
						  struct pt_regs *regs)
{
	u32 code = op->code;
	u64 operand;

	if (op->kind == A64_ADD_IMMEDIATE)
		return emulate_add(regs, code, op->immediate, true);
	if (op->kind == A64_MOVE_WIDE)
		return emulate_move_wide(regs, code, op->immediate);
	if (op->kind == A64_LOGIC_IMMEDIATE)
		return emulate_logic(regs, code, op->immediate, true);
	if (op->kind == A64_ADD_EXTENDED)
		return emulate_add(regs, code, get_extended_operand(regs, code), true);
	operand = get_shifted_operand(regs, code);
	if (op->kind == A64_ADD_SHIFTED)
		return emulate_add(regs, code, operand, false);
	return emulate_logic(regs, code, code & BIT(21) ? ~operand : operand, false);
}

bool ps_insn_emulate(const struct ps_insn *insn, struct pt_regs *regs)
{
	/* Only the CPU can raise a debugger's single-step and watchpoint exceptions. */
	if (unlikely(current->ptrace))
		return false;
	if (insn->op.kind <= A64_PAC)
		return advance_pc(regs);
	if (insn->op.kind >= A64_SINGLE)
		return emulate_transfer(&insn->op, regs);
	return emulate_arithmetic(&insn->op, regs);
}

/*
 * Sends the SIGILL that the CPU would raise for an indirect branch to @op, if its page is guarded.
 * The uprobe core still executes the instruction, and the signal arrives after it.
 */
noinline void ps_check_branch_target(struct ps_operation *op, struct pt_regs *regs)
{
	struct vm_area_struct *vma;
	kernel_siginfo_t info;
	bool is_guarded;

	mmap_read_lock(current->mm);
	vma = find_vma(current->mm, regs->pc);
	is_guarded = vma && vma->vm_flags & VM_ARM64_BTI;
	mmap_read_unlock(current->mm);
	/* The file has no BTI property.  Calls of its functions must not all take that lock. */
	if (!is_guarded) {
		WRITE_ONCE(op->faulting_btypes, 0);
		return;
	}

	/* force_sig_fault() is not exported.  Without a handler, nothing reads the address. */
	if (sigismember(&current->blocked, SIGILL) ||
	    READ_ONCE(current->sighand->action[SIGILL - 1].sa.sa_handler) == SIG_IGN) {
		force_sig(SIGILL);
		return;
	}
	clear_siginfo(&info);
	info.si_signo = SIGILL;
	info.si_code = ILL_ILLOPC;
	info.si_addr = (void __user *)regs->pc;
	send_sig_info(SIGILL, &info, current);
}

static bool condition_holds(unsigned int condition, u64 pstate)
{
	/* For each even condition, a bit for each value of NZCV in which it holds. */
	static const u16 holds[] = {
		0xf0f0, 0xcccc, 0xff00, 0xaaaa, 0x0c0c, 0xaa55, 0x0a05, 0xffff,
	};

	if (condition == 15)
		return true;
	return ((holds[condition / 2] >> get_field(pstate, 28, 4)) ^ condition) & 1;
}

bool ps_insn_is_taken(const struct ps_insn *insn, struct pt_regs *regs)
{
	u32 code = insn->op.code;
	u64 value = get_register(regs, code, 0);

	if (insn->op.kind == A64_B_COND)
		return condition_holds(get_field(code, 0, 4), regs->pstate);
	if (insn->op.kind == A64_TBZ)
		value &= BIT_ULL(get_field(code, 31, 1) << 5 | get_field(code, 19, 5));
	else
		value = truncate_to_width(code, value);
	return !!value == get_field(code, 24, 1);
}

unsigned long ps_insn_get_target(const struct ps_insn *insn, struct pt_regs *regs)
{
	if (insn->op.kind == A64_BR)
		return get_register(regs, insn->op.code, 5);
	return insn->is_branch ? regs->pc + insn->op.immediate : 0;
}
