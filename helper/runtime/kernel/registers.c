// SPDX-License-Identifier: GPL-2.0
#include "runtime/arch/native.h"
#include "runtime/kernel/registers.h"

static void add_insn(struct register_fetch *fetch, enum probestat_fetch_op op, u16 arg)
{
	fetch->insns[fetch->count++] = (struct probestat_fetch){ .op = op, .arg = arg };
}

const char *compile_register_fetch(const struct expr *expr, const char *function,
				   struct register_fetch *fetch)
{
	static const u8 formats[] = {
		[CAST_SIGNED] = VAR_SIGNED,
		[CAST_HEX] = VAR_POINTER,
		[CAST_STRING] = VAR_STRING,
	};
	static const u8 argument_regs[] = { ARGUMENT_REGS };
	const struct expr_path *path = expr->path;
	const char *dot = strchr(function, '.');
	bool is_signed = expr->cast == CAST_SIGNED;

	*fetch = (struct register_fetch){ .format = expr->log2 ? VAR_LOG2 : formats[expr->cast] };
	if (path->kind == PATH_RETVAL)
		add_insn(fetch, PROBESTAT_FETCH_REG, RESULT_REG);
	else if (path->kind == PATH_ARGUMENT && path->number <= (s64)ARRAY_SIZE(argument_regs))
		add_insn(fetch, PROBESTAT_FETCH_REG, argument_regs[path->number - 1]);
	else
		return "only $retval and a $argN that is in a register need no debug information;\n"
		       "give -k the vmlinux or the .ko";

	if (expr->cast == CAST_STRING)
		fetch->length = expr->cast_size;
	else if (expr->cast && expr->cast_size < sizeof(u64))
		add_insn(fetch, is_signed ? PROBESTAT_FETCH_SEXT : PROBESTAT_FETCH_ZEXT,
			 8 * expr->cast_size);
	/* A negative number has no bucket: it is divided by zero, and any other by one. */
	if (expr->log2 && is_signed) {
		add_insn(fetch, PROBESTAT_FETCH_CONST, 0);
		fetch->insns[fetch->count - 1].imm = -1;
		add_insn(fetch, PROBESTAT_FETCH_PICK, 1);
		add_insn(fetch, PROBESTAT_FETCH_LT, 0);
		add_insn(fetch, PROBESTAT_FETCH_DIV, 0);
	}
	if (expr->log2)
		add_insn(fetch, PROBESTAT_FETCH_LOG2, 0);
	/* LLVM's suffix only makes a static name unique. */
	if (dot && strncmp(dot, ".llvm.", strlen(".llvm.")))
		fetch->count = 0;
	return NULL;
}
