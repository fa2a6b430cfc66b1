/* SPDX-License-Identifier: GPL-2.0 */
/* Builds a fetch program, the bytecode that the module runs to read variables. */
#pragma once

#include "probestat.h"
#include "lib/util.h"

struct fetch_code {
	VEC(struct probestat_fetch) insns;
	int depth; /* of the stack */
	int max_depth;
};

void emit_insn(struct fetch_code *code, enum probestat_fetch_op op, u16 arg, u64 imm);

#define emit(code, op) emit_insn(code, PROBESTAT_FETCH_##op, 0, 0)
#define emit_arg(code, op, arg) emit_insn(code, PROBESTAT_FETCH_##op, arg, 0)
#define emit_imm(code, op, imm) emit_insn(code, PROBESTAT_FETCH_##op, 0, imm)
/* top = top OP constant */
#define emit_with(code, op, constant) (emit_imm(code, CONST, constant), emit(code, op))

/* These act on the top of the stack. */
void emit_add(struct fetch_code *code, u64 offset);
void emit_load(struct fetch_code *code, u64 offset, unsigned int size);
void emit_extend(struct fetch_code *code, unsigned int bits, bool is_signed);

/* Whether @code, with @more instructions appended, is within the module's limits. */
bool code_fits(const struct fetch_code *code, size_t more);
void code_append(struct fetch_code *code, const struct fetch_code *more);
bool code_equal(const struct fetch_code *a, const struct fetch_code *b);
void code_clear(struct fetch_code *code);
