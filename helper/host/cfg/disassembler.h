/* SPDX-License-Identifier: GPL-2.0 */
/* The recursive-descent disassembler that cfg_build() uses.  Private to this directory. */
#pragma once

#include "host/cfg/cfg.h"
#include "host/elf/binary.h"

/* A contiguous address range that contains part of the function's code. */
struct region {
	u64 start;
	u64 end;
	const u8 *bytes;
	u32 *slots; /* the SLOT_* classification of each byte; see disassembler.c */
	bool is_foreign; /* it belongs to another function, which this one jumps into */
	bool jumps; /* it has an indirect jump */
};

/* An indirect jump that goes to base + (entry << shift), for each entry of a table. */
struct jump_table {
	u64 jump;
	u64 address; /* 0 if there is no table, and the entries are 0, 1, 2... */
	u64 base;
	u32 count; /* from the bounds check before the jump; 0 if there is none */
	u32 done; /* entries that were read */
	bool has_exact_count; /* the bounds check is known to compare the index */
	u8 size;
	u8 shift;
	bool is_signed;
	bool read; /* its targets are in disassembler.cases */
};

struct jump_case {
	u64 jump;
	u64 target;
};

struct disassembler {
	struct cfg *cfg;
	VEC(struct region) regions;
	VEC(struct insn) insns; /* in the order found */
	size_t nr_followed; /* how many of @insns were found before the linear sweep */
	VEC(u64) work; /* reachable addresses that are not decoded yet */
	VEC(u64) taken; /* addresses in the regions that the code computes */
	range_vec data; /* in the regions */
	VEC(struct jump_table) tables;
	VEC(struct jump_case) cases;
	bool stale; /* bytes that were decoded turned out to be data: restart */
	const char *error;
};

/* Resets all but @disasm->data, then decodes the code reachable by direct branches. */
void disasm_start(struct disassembler *disasm);
/* Decodes the gaps between those instructions, if an indirect branch may reach them. */
void disasm_linear_sweep(struct disassembler *disasm);
/* Whether debug information shows that the function is not assembly. */
bool is_compiled(const struct cfg *cfg);
bool has_hidden_entries(const struct cfg *cfg);
/* Sets @disasm->error if the linear sweep decoded bytes that may be data. */
void disasm_validate_sweep(struct disassembler *disasm);
void disasm_discard_insn(struct disassembler *disasm, const struct insn *insn);
/* Whether a jump table's target @address is an instruction.  If @trusted, it may add a region. */
bool disasm_accept_target(struct disassembler *disasm, u64 address, bool trusted);
void disasm_mark_data(struct disassembler *disasm, u64 address, u64 size);
struct region *disasm_find_region(const struct disassembler *disasm, u64 address);
/* Fills cfg.insns. */
void disasm_collect_insns(struct disassembler *disasm);
/* Frees the memory that only a large function needs. */
void disasm_trim(struct disassembler *disasm);
/* The address after any padding at @address. */
u64 skip_padding(const struct cfg *cfg, u64 address);
