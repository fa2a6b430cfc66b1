// SPDX-License-Identifier: GPL-2.0
/*
 * A program has no jumps, so the depth of the stack at each instruction is known beforehand.  The
 * checker proves every index in range, and the interpreter then tests none.
 *
 * The selftests also build this file on the host, to fuzz it.
 */
#ifdef __KERNEL__
#include <linux/bitops.h>
#include <linux/errno.h>
#include <linux/math64.h>
#include <linux/string.h>

#include "arch/arch.h"
#endif

#include "fetch.h"

enum operand {
	ARG_NONE,
	ARG_REGISTER,
	ARG_VARIABLE,
	ARG_NUMBER, /* index of a numeric variable */
	ARG_STRING, /* index of a string variable */
	ARG_COUNTER,
	ARG_DEPTH,
	ARG_BYTES,
	ARG_BITS,
};

static const struct op_signature {
	u8 pops;
	u8 pushes;
	u8 arg;
	bool has_imm;
	/* It reads registers or memory.  A filter must not, since it may run in a worker. */
	bool needs_target;
} signatures[PROBESTAT_NR_FETCH_OPS] = {
	[PROBESTAT_FETCH_CONST] = { 0, 1, ARG_NONE, true },
	[PROBESTAT_FETCH_REG] = { 0, 1, ARG_REGISTER, false, true },
	[PROBESTAT_FETCH_IP] = { 0, 1, ARG_NONE, true, true },
	[PROBESTAT_FETCH_TLS] = { 0, 1, ARG_NONE, true, true },
	[PROBESTAT_FETCH_VAR] = { 0, 1, ARG_NUMBER },
	[PROBESTAT_FETCH_VALID] = { 0, 1, ARG_VARIABLE },
	[PROBESTAT_FETCH_WORD] = { 0, 1, ARG_VARIABLE, true },
	[PROBESTAT_FETCH_COUNTER] = { 0, 1, ARG_COUNTER },
	[PROBESTAT_FETCH_PICK] = { 0, 1, ARG_DEPTH },
	[PROBESTAT_FETCH_DROP] = { 1, 0 },
	[PROBESTAT_FETCH_SWAP] = { 2, 2 },
	[PROBESTAT_FETCH_ROT] = { 3, 3 },
	[PROBESTAT_FETCH_LOAD] = { 1, 1, ARG_BYTES, true, true },
	[PROBESTAT_FETCH_ZEXT] = { 1, 1, ARG_BITS },
	[PROBESTAT_FETCH_SEXT] = { 1, 1, ARG_BITS },
	[PROBESTAT_FETCH_LOG2] = { 1, 1 },
	[PROBESTAT_FETCH_ADD... PROBESTAT_FETCH_LTU] = { 2, 1 },
	[PROBESTAT_FETCH_STORE] = { 1, 0, ARG_NUMBER },
	[PROBESTAT_FETCH_STRING] = { 1, 0, ARG_STRING, true, true },
	[PROBESTAT_FETCH_KEEP] = { 1, 0 },
	[PROBESTAT_FETCH_LIMIT] = { 1, 0 },
};

static bool ends_expression(const struct probestat_fetch *insn)
{
	return insn->op == PROBESTAT_FETCH_STORE || insn->op == PROBESTAT_FETCH_STRING ||
	       insn->op == PROBESTAT_FETCH_KEEP;
}

static bool are_operands_valid(const struct probestat_fetch *insn, const struct ps_layout *layout,
			       unsigned int nr_counters, unsigned int depth)
{
	unsigned int arg = insn->arg;

	if (insn->imm && !signatures[insn->op].has_imm)
		return false;

	switch (signatures[insn->op].arg) {
	case ARG_REGISTER:
		return ps_reg_is_valid(arg);
	case ARG_VARIABLE:
		return arg < layout->nr_vars &&
		       (!insn->imm || insn->imm < layout->string_size[arg] / sizeof(u64));
	case ARG_NUMBER:
		return arg < layout->nr_vars && !layout->string_size[arg];
	case ARG_STRING:
		return arg < layout->nr_vars && layout->string_size[arg] &&
		       insn->imm <= layout->string_size[arg];
	case ARG_COUNTER:
		return arg < nr_counters;
	case ARG_DEPTH:
		return arg < depth;
	case ARG_BYTES:
		return arg >= 1 && arg <= sizeof(u64);
	case ARG_BITS:
		return arg >= 1 && arg <= 64;
	default:
		return !arg;
	}
}

/* Returns 0 if @program is safe to run, else -EINVAL.  KEEP and COUNTER need @is_filter. */
int ps_fetch_check(const struct ps_program *program, const struct ps_layout *layout,
		   unsigned int nr_counters, bool is_filter)
{
	unsigned int depth = 0;
	bool ended = true;
	u32 i;

	if (program->count > PROBESTAT_MAX_FETCH)
		return -EINVAL;

	for (i = 0; i < program->count; i++) {
		const struct probestat_fetch *insn = &program->code[i];

		if (insn->op >= PROBESTAT_NR_FETCH_OPS || insn->reserved)
			return -EINVAL;
		if (is_filter ? signatures[insn->op].needs_target :
				insn->op == PROBESTAT_FETCH_KEEP)
			return -EINVAL;
		if (!are_operands_valid(insn, layout, is_filter ? nr_counters : 0, depth))
			return -EINVAL;
		if (depth < signatures[insn->op].pops)
			return -EINVAL;

		depth += signatures[insn->op].pushes - signatures[insn->op].pops;
		ended = ends_expression(insn);
		if (depth > PROBESTAT_MAX_FETCH_STACK || (ended && depth))
			return -EINVAL;
	}
	return ended ? 0 : -EINVAL;
}

/* Sets *@a to *@a @op @b.  Returns false on division by zero. */
static __always_inline bool apply_binary_op(unsigned int op, u64 *a, u64 b)
{
	switch (op) {
	case PROBESTAT_FETCH_ADD:
		*a += b;
		break;
	case PROBESTAT_FETCH_SUB:
		*a -= b;
		break;
	case PROBESTAT_FETCH_MUL:
		*a *= b;
		break;
	case PROBESTAT_FETCH_DIV:
		if (!b)
			return false;
		/* S64_MIN / -1 raises an exception on x86. */
		*a = (s64)b == -1 ? -*a : (u64)div64_s64(*a, b);
		break;
	case PROBESTAT_FETCH_MOD:
		if (!b)
			return false;
		div64_u64_rem(*a, b, a);
		break;
	case PROBESTAT_FETCH_AND:
		*a &= b;
		break;
	case PROBESTAT_FETCH_OR:
		*a |= b;
		break;
	case PROBESTAT_FETCH_XOR:
		*a ^= b;
		break;
	case PROBESTAT_FETCH_SHL:
		*a = b < 64 ? *a << b : 0;
		break;
	case PROBESTAT_FETCH_SHR:
		*a = b < 64 ? *a >> b : 0;
		break;
	case PROBESTAT_FETCH_SAR:
		*a = (s64)*a >> (b < 64 ? b : 63);
		break;
	case PROBESTAT_FETCH_EQ:
		*a = *a == b;
		break;
	case PROBESTAT_FETCH_LT:
		*a = (s64)*a < (s64)b;
		break;
	case PROBESTAT_FETCH_LTU:
		*a = *a < b;
		break;
	}
	return true;
}

static bool load_value(enum ps_memory memory, u64 *value, u64 address, size_t size)
{
	__le64 bytes = 0;

	if (!ps_memory_read(memory, &bytes, address, size))
		return false;
	*value = le64_to_cpu(bytes);
	return true;
}

static u64 *get_state_words(const struct ps_fetch_state *state, unsigned int index)
{
	return &state->words[state->layout->word[index]];
}

static bool is_valid(const struct ps_fetch_state *state, unsigned int index)
{
	return (state->valid >> index) & 1;
}

static void store_string(const struct probestat_fetch *insn, struct ps_fetch_state *state,
			 u64 address, u64 limit)
{
	size_t length = insn->imm ?: state->layout->string_size[insn->arg];
	char *to = (char *)get_state_words(state, insn->arg);

	if (limit < length)
		length = limit;
	if (!length || ps_memory_read_string(state->memory, to, address, length))
		state->valid |= BIT(insn->arg);
}

/*
 * Runs @insn on the stack whose first free slot is @top.  Returns the new first free slot, or NULL
 * if the expression has failed.  *@limit is the operand of the expression's LIMIT.
 */
static __always_inline u64 *run_instruction(const struct probestat_fetch *insn,
					    struct ps_fetch_state *state, u64 *top, u64 *limit)
{
	unsigned int op = insn->op, arg = insn->arg;

	/* With retpolines a switch is a tree of comparisons, so the frequent cases come first. */
	if (op == PROBESTAT_FETCH_CONST) {
		*top = insn->imm;
		return top + 1;
	}
	if (op >= PROBESTAT_FETCH_ADD && op <= PROBESTAT_FETCH_LTU)
		return apply_binary_op(op, &top[-2], top[-1]) ? top - 1 : NULL;

	switch (op) {
	case PROBESTAT_FETCH_REG:
		*top = ps_get_reg(state->regs, arg);
		return top + 1;
	case PROBESTAT_FETCH_IP:
		*top = (unsigned long)(instruction_pointer(state->regs) + insn->imm);
		return top + 1;
	case PROBESTAT_FETCH_TLS:
		*top = (unsigned long)(ps_get_thread_pointer() + insn->imm);
		return top + 1;
	case PROBESTAT_FETCH_VAR:
		*top = *get_state_words(state, arg);
		return is_valid(state, arg) ? top + 1 : NULL;
	case PROBESTAT_FETCH_VALID:
		*top = is_valid(state, arg);
		return top + 1;
	case PROBESTAT_FETCH_WORD:
		*top = is_valid(state, arg) ? get_state_words(state, arg)[insn->imm] : 0;
		return top + 1;
	case PROBESTAT_FETCH_COUNTER:
		if (!state->counters)
			return NULL;
		*top = state->counters[arg];
		return top + 1;
	case PROBESTAT_FETCH_PICK:
		*top = *(top - 1 - arg);
		return top + 1;
	case PROBESTAT_FETCH_SWAP:
		swap(top[-1], top[-2]);
		return top;
	case PROBESTAT_FETCH_ROT:
		swap(top[-1], top[-2]);
		swap(top[-2], top[-3]);
		return top;
	case PROBESTAT_FETCH_LOAD:
		return load_value(state->memory, &top[-1], top[-1] + insn->imm, arg) ? top : NULL;
	case PROBESTAT_FETCH_ZEXT:
		top[-1] &= ~0ULL >> (64 - arg);
		return top;
	case PROBESTAT_FETCH_SEXT:
		top[-1] = sign_extend64(top[-1], arg - 1);
		return top;
	case PROBESTAT_FETCH_LOG2:
		top[-1] = top[-1] ? 1ULL << (fls64(top[-1]) - 1) : 0;
		return top;
	case PROBESTAT_FETCH_LIMIT:
		*limit = top[-1];
		return top - 1;
	case PROBESTAT_FETCH_STORE:
		*get_state_words(state, arg) = top[-1];
		state->valid |= BIT(arg);
		break;
	case PROBESTAT_FETCH_STRING:
		store_string(insn, state, top[-1], *limit);
		break;
	case PROBESTAT_FETCH_KEEP:
		if (!top[-1])
			return NULL;
		break;
	case PROBESTAT_FETCH_DROP:
		return top - 1;
	}
	*limit = ~0ULL;
	return top - 1;
}

/* Runs @program, which has passed ps_fetch_check().  Returns false if a KEEP rejected the hit. */
bool ps_fetch_run(const struct ps_program *program, struct ps_fetch_state *state)
{
	const struct probestat_fetch *insn = program->code, *end = insn + program->count;
	u64 stack[PROBESTAT_MAX_FETCH_STACK] __uninitialized;
	u64 *top = stack, limit = ~0ULL;

	for (; insn != end; insn++) {
		top = run_instruction(insn, state, top, &limit);
		if (likely(top))
			continue;

		while (!ends_expression(insn))
			insn++;
		if (insn->op == PROBESTAT_FETCH_KEEP)
			return false;
		top = stack;
		limit = ~0ULL;
	}
	return true;
}
