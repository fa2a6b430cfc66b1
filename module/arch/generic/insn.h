/* SPDX-License-Identifier: GPL-2.0 */
/* The decoder and emulator interface.  The includer defines struct ps_operation first. */
#ifndef PROBESTAT_ARCH_GENERIC_INSN_H
#define PROBESTAT_ARCH_GENERIC_INSN_H

#include <linux/ptrace.h>
#include <linux/types.h>

#include "probestat.h"

#define PS_INSN_MAX_BYTES 15

/**
 * struct ps_insn - a probed instruction, decoded once before its site is armed
 * @step: what executes it.  PROBESTAT_STEP_MODULE means that ps_insn_emulate() supports it; that
 *	includes instructions that only some kernels emulate.
 * @fallback: the step whose calibrated cost applies if ps_insn_emulate() is not called, or fails
 * @is_branch: the PMU counts it as a branch
 * @is_conditional: it is a conditional branch, so ps_insn_is_taken() applies
 * @is_call: it is a call; see ps_can_probe_calls()
 * @is_nop: it is a NOP that only later kernels emulate, so a trial overrides @fallback
 * @op: the architecture-specific operands
 */
struct ps_insn {
	enum probestat_step step;
	enum probestat_step fallback;
	bool is_branch;
	bool is_conditional;
	bool is_call;
	bool is_nop;
	struct ps_operation op;
};

/*
 * Decodes the instruction in the @size untrusted bytes at @code into @insn.  Returns 0, or
 * -EOPNOTSUPP if a uprobe would execute it wrongly or the uprobe core is known to reject it.
 */
int ps_insn_decode(struct ps_insn *insn, const u8 *code, size_t size);

/*
 * Emulates @insn, whose step is PROBESTAT_STEP_MODULE, on @regs and current's memory, and advances
 * the instruction pointer.  Returns false with @regs unchanged if the CPU must execute it this
 * time: an access would fault, a shadow stack is enabled, or current is ptraced.
 */
bool ps_insn_emulate(const struct ps_insn *insn, struct pt_regs *regs);

/* Whether the conditional branch @insn is taken with @regs. */
bool ps_insn_is_taken(const struct ps_insn *insn, struct pt_regs *regs);

/* Returns the target address of the branch @insn with @regs, or 0 if it is unknown. */
unsigned long ps_insn_get_target(const struct ps_insn *insn, struct pt_regs *regs);

#endif
