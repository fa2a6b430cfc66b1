/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the callee of a call or a tail call, where the instruction determines it. */
#pragma once

#include "host/arch/arch.h"

struct binary;
struct function;

/* At most one member is set. */
struct callee {
	const struct function *function; /* in the same binary */
	const char *import_name; /* it goes through the PLT or the GOT */
};

/* @target is that of @insn, or 0 if @insn is indirect. */
struct callee callee_find(struct binary *binary, const struct insn *insn, u64 target);

/* Decodes the call that returns to @address, if it is direct or through the GOT. */
bool callee_decode_call(struct binary *binary, u64 address, struct insn *call);
