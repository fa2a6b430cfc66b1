/* SPDX-License-Identifier: GPL-2.0 */
/* Recovers the targets of indirect jumps from jump tables. */
#pragma once

#include "host/cfg/disassembler.h"

/* Whether @insn is an indirect jump that might stay in its function. */
bool jump_may_be_local(const struct insn *insn);
/* Appends the tables that the current graph reveals to @disasm->tables.  Returns true if any. */
bool jump_tables_find(struct disassembler *disasm);
void jump_tables_read(struct disassembler *disasm);
/*
 * Reads entries past an inexact count if they target unreachable blocks.  Returns true if any do.
 */
bool jump_tables_extend(struct disassembler *disasm);
