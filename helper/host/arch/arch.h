/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The instruction model, and the properties of each architecture.  The architecture is that of the
 * probed binary, which may differ from the helper's own.  Registers have their DWARF numbers.
 */
#pragma once

#include "lib/util.h"

#define NR_REGS 32 /* above the number of every general register */
#define NO_REG 0xff
#define OTHER_REG 0xfe /* a register that is not a general one, or one that is not decoded */
#define REG_BIT(reg) ((reg) < NR_REGS ? 1U << (reg) : 0)

#define THUMB_REFUSAL "it is Thumb code, which a uprobe would corrupt; build it with -marm"

enum branch_kind : u8 {
	BRANCH_NONE,
	BRANCH_CALL,
	BRANCH_JUMP,
	BRANCH_RETURN,
	BRANCH_TRAP, /* raises an exception and has no successor: ud2, brk */
};

/* How a uprobe executes the probed instruction, from best to worst. */
enum insn_probe : u8 {
	PROBE_EMULATED, /* the kernel or the module emulates it */
	PROBE_STEPPED, /* the CPU single-steps it out of line */
	PROBE_REFUSED, /* some supported kernel rejects the uprobe */
	PROBE_UNSAFE, /* some supported kernel accepts the uprobe and executes it incorrectly */
};

/* Data movement and address computation: the value that an instruction writes to insn.dst. */
enum insn_op : u8 {
	OP_NONE, /* none of these */
	OP_SUM, /* the value of insn.operand: mov, lea, add, sub, adrp */
	OP_LOAD, /* the memory at insn.operand */
	OP_STORE, /* none: insn.dst is stored at insn.operand */
	OP_MASK, /* insn.immediate & insn.operand.base, or & insn.dst if there is no base */
};

/*
 * Other arithmetic that computes pointers and array indexes, for an instruction with OP_NONE.  Each
 * gives the value of insn.dst.  NO_REG in insn.src reads as 0.  32-bit arithmetic is assumed not to
 * wrap, so extending a 32-bit register preserves its value.
 */
enum insn_alu : u8 {
	ALU_NONE,
	ALU_ADD_CONSTANT, /* src[0] + immediate */
	ALU_ADD_SCALED, /* src[0] + src[1] * immediate */
	ALU_ADD_PRODUCT, /* src[0] + src[1] * src[2] * immediate */
	ALU_ADD_LOADED, /* dst + the memory at insn.operand */
	ALU_SELECT, /* src[0] or src[1] */
	ALU_MULTIPLE, /* an unknown multiple of immediate */
	ALU_INSERT, /* dst, with the 16 bits at insert_shift replaced by immediate */
};

#define INSN_CONDITIONAL BIT(0)
#define INSN_INDIRECT BIT(1) /* the target is the operand, or with INSN_LOADS is stored there */
#define INSN_LOADS BIT(2) /* through any operand, explicit or implicit */
#define INSN_STORES BIT(3) /* likewise */
#define INSN_SIGNED BIT(4) /* the load sign-extends */
#define INSN_EFFECTS BIT(5) /* it may fault, enter the kernel or repeat, even without memory */
#define INSN_PADDING BIT(6) /* assemblers use it for alignment: nop, int3 */
#define INSN_ABOVE BIT(7) /* the condition is unsigned "greater than", or its inverse */
#define INSN_BELOW BIT(8) /* the condition is unsigned "less than", or its inverse */
#define INSN_LOCAL BIT(9) /* an indirect jump that is known to stay in its function */
#define INSN_EXCLUSIVE BIT(10) /* a trap between such a load and its store makes the store fail */
#define INSN_PREDICATED BIT(11) /* a uprobe on it fires only when its condition holds */
#define INSN_COMPARES BIT(12) /* it sets the flags by subtracting insn.immediate */
#define INSN_SPILL BIT(13) /* it stores at a fixed offset in the frame: frame_mark_spills() */
#define INSN_RETPOLINE BIT(14) /* an indirect jump through a retpoline: stub_fold_retpoline() */
#define INSN_NARROW BIT(15) /* a register operand has fewer than 32 bits */

/* The access to the memory at insn.operand.  Only decoded if arch.has_data_flow is set. */
#define ACCESS_LOAD BIT(0)
#define ACCESS_STORE BIT(1)
#define ACCESS_STACK BIT(2) /* the implicit stack operand of a push, pop, call or return */
#define ACCESS_THREAD BIT(3) /* relative to the thread pointer */
#define ACCESS_REPEATED BIT(4) /* a string instruction with a rep prefix */
#define ACCESS_SEVERAL BIT(5) /* insn.operand is not the only address, or is not decoded */
#define ACCESS_PAIR BIT(6) /* two registers, each of half of insn.operand.size */
#define ACCESS_NO_SPILL BIT(7) /* an atomic, ordered or structure access, which no spill uses */

/* base + (index << shift) + offset */
struct insn_operand {
	s64 offset;
	u8 base; /* or NO_REG */
	u8 index; /* or NO_REG */
	u8 shift;
	u8 size; /* bytes of memory; for OP_SUM, bytes of @index if it is sign-extended */
	int16_t writeback; /* added to @base after the access; for sp, see insn.stack */
	bool pc_relative; /* @offset includes the instruction's address */
};

struct insn {
	u64 address;
	u64 target; /* of a direct call or jump */
	struct insn_operand operand;
	s64 immediate;
	s32 stack; /* added to the stack pointer as a side effect: push, pop, writeback */
	u32 writes; /* REG_BIT() of the general registers that it changes, excluding @stack */
	u16 flags; /* INSN_* */
	u8 access; /* ACCESS_* */
	u8 length;
	enum branch_kind branch;
	enum insn_probe probe;
	enum insn_op op;
	enum insn_alu alu;
	u8 dst;
	u8 src[3]; /* of @alu */
	u8 moved[2]; /* the general registers that are loaded or stored unchanged, or NO_REG */
	u8 insert_shift;
	bool is_prefix; /* it makes the next instruction depend on its own address: pacm */
};

/* A general register, or a part of one: @bits bits from bit @shift up. */
struct register_part {
	u8 reg; /* or NO_REG */
	u8 bits;
	u8 shift;
};

struct arch {
	u32 machine; /* EM_* */
	u8 alignment; /* of instructions, in bytes */
	u8 nr_regs; /* general registers */
	u8 sp;
	u8 fp;
	u8 link; /* NO_REG if @call_pushes_return_address */

	/* The C calling convention and the ELF ABI. */
	u8 entry_cfa; /* the canonical frame address (CFA) minus sp, at function entry and return */
	u8 red_zone; /* bytes below sp that signal delivery preserves */
	u8 tls_gap; /* from the thread pointer up to the executable's TLS block; 0 if it is below */
	u8 nr_argument_regs;
	u8 argument_regs[8];
	u8 result_regs[2]; /* the low and the high word of an integer return value */
	u32 results; /* REG_BIT() of @result_regs */
	u32 call_clobbers; /* REG_BIT() of the caller-saved registers */
	u32 got_relocation; /* R_*_GLOB_DAT */

	bool call_pushes_return_address; /* otherwise a call writes it to @link */
	bool return_pops_frame; /* a return instruction may also restore registers: pop {r4, pc} */
	bool link_identifies_return; /* the module tells a return from a jump by @link */
	bool has_thumb; /* bit 0 of a function's address selects Thumb, which is not decoded */
	bool has_page_addresses; /* adrp computes a 4 KiB page; a later instruction adds the rest */
	bool has_shadow_stack_note; /* GNU_PROPERTY_X86_FEATURE_1_AND can enable a shadow stack */
	bool has_literal_pools; /* code sections contain constants, marked by mapping symbols */
	bool has_inline_tables; /* compilers put jump tables and other data inside functions */
	bool has_exidx; /* landing pads are in .ARM.extab, which is not parsed */
	bool has_case_relative_tables; /* jump table entries are offsets from one of the cases */
	bool has_erratum_veneers; /* the linker moves single instructions out of line */
	bool has_att_syntax; /* the arguments of USDT markers are in AT&T syntax */
	bool has_data_flow; /* @decode sets insn.access and insn.alu */

	/* Parses a register's name in assembly. */
	struct register_part (*parse_register)(const char *name);
	/*
	 * Returns the length of the direct or GOT-indirect call that the @size bytes at @code could
	 * start, or 0 if they cannot start one.  It is a fast filter: confirm with @decode.
	 */
	size_t (*guess_call_size)(const u8 *code, size_t size, u64 address);
	/* Returns false if the @size bytes at @code do not start with an instruction. */
	bool (*decode)(struct insn *insn, const u8 *code, size_t size, u64 address);
};

extern const struct arch arch_x86_64, arch_arm64, arch_arm;

/* Returns NULL if the EM_* value @machine is not supported. */
const struct arch *arch_find(u32 machine);

static inline u64 insn_get_end(const struct insn *insn)
{
	return insn->address + insn->length;
}

/* Whether the instruction after @insn is a successor of it.  Calls are assumed to return. */
static inline bool insn_falls_through(const struct insn *insn)
{
	return insn->branch <= BRANCH_CALL || insn->flags & INSN_CONDITIONAL;
}

/* Whether @insn is a store of a form that compilers use to spill registers. */
static inline bool insn_may_spill(const struct insn *insn)
{
	return insn->flags & INSN_STORES && !(insn->access & ACCESS_NO_SPILL);
}

/* Spills are excluded because they correspond to nothing in the source. */
static inline bool insn_is_non_spill_store(const struct insn *insn)
{
	return (insn->flags & (INSN_STORES | INSN_SPILL)) == INSN_STORES;
}

/* Whether @insn has a side effect, so that it executes exactly as often as the source specifies. */
static inline bool insn_has_effect(const struct insn *insn)
{
	return insn->branch != BRANCH_NONE || insn_is_non_spill_store(insn);
}

/* The bytes that @insn accesses for each register that it transfers. */
static inline u8 insn_get_element_size(const struct insn *insn)
{
	return insn->operand.size >> !!(insn->access & ACCESS_PAIR);
}

static inline s64 sign_extend(u64 value, unsigned int width)
{
	return (s64)(value << (64 - width)) >> (64 - width);
}

/* The rest is for the decoders. */

/* Returns @width bits of @word, from bit @low up. */
static inline u32 extract_bits(u32 word, unsigned int low, unsigned int width)
{
	return word >> low & ((1U << width) - 1);
}

/* A class of 4-byte instructions: those with (word & @mask) == @value. */
struct encoding {
	u32 mask;
	u32 value;
	void (*decode)(struct insn *insn, u32 word); /* or NULL */
	enum insn_probe probe;
	u16 flags; /* INSN_* */
};

/* Decodes a little-endian word by the first matching row of @table.  The last row must match. */
bool decode_word(struct insn *insn, const u8 *code, size_t size, u64 address,
		 const struct encoding *table);
/* An encoding.decode that sets BRANCH_TRAP. */
void decode_trap(struct insn *insn, u32 word);
/* An encoding.decode that makes decode_word() fail, for a class whose successors are unknown. */
void decode_unknown(struct insn *insn, u32 word);
/* arch.guess_call_size for 4-byte instructions: any aligned word could be a call. */
size_t guess_word_call_size(const u8 *code, size_t size, u64 address);

/*
 * Parses @name as @prefix and a number below @limit, or as one of the NULL-terminated @aliases,
 * which name consecutive registers from @first_alias.  Returns the number, or NO_REG.
 */
u8 parse_register_number(const char *name, char prefix, u8 limit, const char *const *aliases,
			 u8 first_alias);

/* Initializes @insn as an instruction with no operands and no effects. */
void insn_init(struct insn *insn, u64 address, u8 length);

static inline void insn_set_alu(struct insn *insn, enum insn_alu alu, u8 src0, u8 src1,
				s64 immediate)
{
	insn->alu = alu;
	insn->src[0] = src0;
	insn->src[1] = src1;
	insn->immediate = immediate;
}
