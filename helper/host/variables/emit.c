// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "host/variables/emit.h"

static int get_stack_effect(enum probestat_fetch_op op)
{
	if (op <= PROBESTAT_FETCH_PICK)
		return 1;
	return op == PROBESTAT_FETCH_DROP || op >= PROBESTAT_FETCH_ADD ? -1 : 0;
}

void emit_insn(struct fetch_code *code, enum probestat_fetch_op op, u16 arg, u64 imm)
{
	*vec_add(&code->insns) = (struct probestat_fetch){ .op = op, .arg = arg, .imm = imm };
	code->depth += get_stack_effect(op);
	code->max_depth = MAX(code->max_depth, code->depth);
}

static struct probestat_fetch *match_last_insn(struct fetch_code *code, size_t back,
					       enum probestat_fetch_op op)
{
	if (code->insns.nr <= back || code->insns.items[code->insns.nr - 1 - back].op != op)
		return NULL;
	return &code->insns.items[code->insns.nr - 1 - back];
}

/* Takes back a constant that was just added to the top, and returns it. */
static u64 pop_constant_add(struct fetch_code *code)
{
	struct probestat_fetch *constant = match_last_insn(code, 1, PROBESTAT_FETCH_CONST);

	if (!constant || !match_last_insn(code, 0, PROBESTAT_FETCH_ADD))
		return 0;
	code->insns.nr -= 2;
	return constant->imm;
}

void emit_add(struct fetch_code *code, u64 offset)
{
	offset += pop_constant_add(code);
	if (offset)
		emit_with(code, ADD, offset);
}

void emit_load(struct fetch_code *code, u64 offset, unsigned int size)
{
	offset += pop_constant_add(code);
	emit_insn(code, PROBESTAT_FETCH_LOAD, size, offset);
}

void emit_extend(struct fetch_code *code, unsigned int bits, bool is_signed)
{
	const struct probestat_fetch *load = match_last_insn(code, 0, PROBESTAT_FETCH_LOAD);

	if (bits >= 64 || (!is_signed && load && 8U * load->arg <= bits))
		return;
	emit_insn(code, is_signed ? PROBESTAT_FETCH_SEXT : PROBESTAT_FETCH_ZEXT, bits, 0);
}

bool code_fits(const struct fetch_code *code, size_t more)
{
	return code->max_depth <= PROBESTAT_MAX_FETCH_STACK &&
	       code->insns.nr + more <= PROBESTAT_MAX_FETCH;
}

void code_append(struct fetch_code *code, const struct fetch_code *more)
{
	vec_for_each(insn, &more->insns)
		emit_insn(code, insn->op, insn->arg, insn->imm);
}

bool code_equal(const struct fetch_code *a, const struct fetch_code *b)
{
	return a->insns.nr == b->insns.nr &&
	       (!a->insns.nr ||
		!memcmp(a->insns.items, b->insns.items, a->insns.nr * sizeof(*a->insns.items)));
}

void code_clear(struct fetch_code *code)
{
	free(code->insns.items);
	*code = (struct fetch_code){};
}
