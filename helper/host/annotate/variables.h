/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF variable locations, indexed for the data-flow pass. */
#pragma once

#include "host/annotate/layout.h"
#include "host/cfg/cfg.h"

struct global {
	u64 address;
	Dwarf_Die die;
	struct type_layout *layout; /* computed on demand */
};

struct got_entry {
	u64 key; /* the address of the GOT slot */
	u64 target; /* 0 unless it points to a variable */
};

/* A binary with debug information. */
struct program {
	struct binary *binary;
	struct layouts layouts;
	TABLE(struct got_entry) got;
	bool indexed;
	VEC(struct global) globals; /* sorted by address; valid if @indexed */
};

/* @offset plus each register times its factor.  The terms in use come first; the rest have 0. */
struct sum {
	struct {
		u8 reg;
		s64 factor;
	} terms[2];
	s64 offset;
};

/* Appends a term, unless @reg is not a general register. */
static inline void sum_add(struct sum *sum, u8 reg, s64 factor)
{
	if (reg < NR_REGS)
		sum->terms[!!sum->terms[0].factor] = (typeof(*sum->terms)){ reg, factor };
}

static inline struct sum sum_from_operand(const struct insn_operand *operand)
{
	struct sum sum = { .offset = operand->offset };

	sum_add(&sum, operand->base, 1);
	sum_add(&sum, operand->index, 1ULL << operand->shift);
	return sum;
}

/* A pseudo-register for the canonical frame address. */
#define REG_CFA 0xfe

/* States that @reg + @offset is the address of an object of type @layout. */
struct binding {
	struct type_layout *layout;
	s64 offset;
	struct sum computed; /* replaces @reg + @offset if @reg is NO_REG */
	u8 reg;
	bool storage; /* the object is the variable itself, not a pointer variable's pointee */
	bool spilled; /* a scalar that is in memory for only part of its scope */
};

struct insn_locals {
	struct {
		u32 *items; /* in locals.indexes */
		size_t nr;
	} bindings; /* indexes in locals.bindings of those live here, outermost first */
	struct type_layout *result; /* of a direct call, if DWARF describes the callee */
	bool never_returns;
};

struct locals {
	VEC(struct binding) bindings;
	u32 *indexes;
	struct insn_locals *insns; /* parallel to cfg.insns */
};
