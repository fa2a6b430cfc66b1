/* SPDX-License-Identifier: GPL-2.0 */
/* Recognizes the code that linkers and mitigations add: PLT entries, veneers and retpolines. */
#pragma once

#include "host/arch/arch.h"

struct binary;

bool binary_decode_insn(struct binary *binary, u64 address, struct insn *insn);

/* If @address is a PLT entry, returns the address of its GOT slot; otherwise 0. */
u64 stub_get_got_slot(struct binary *binary, u64 address);

/* If @jump targets a veneer of one instruction and a jump back, returns its size; otherwise 0. */
u32 stub_get_trampoline_size(struct binary *binary, const struct insn *jump);

/* Whether the code at @address is a retpoline: a call and a return that jump to a register. */
bool stub_is_retpoline(struct binary *binary, u64 address);

/* If @insn jumps to a retpoline or starts an inline one, rewrites it as an indirect jump. */
void stub_fold_retpoline(struct binary *binary, struct insn *insn);

/* The PLT entry of the first imported function whose name matches, or 0. */
u64 stub_find_by_name(struct binary *binary, const char *pattern);

/* Whether @call goes to one of the runtime's functions that throw or abort. */
bool call_never_returns(struct binary *binary, const struct insn *call);
